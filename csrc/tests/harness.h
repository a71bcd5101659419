/* What the C tests share. */
#ifndef ANTLOCI_TEST_HARNESS_H
#define ANTLOCI_TEST_HARNESS_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "antloci/base.h"

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition);                \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

#define CHECK_NEAR(value, expected, tolerance) CHECK(fabs((value) - (expected)) <= (tolerance))

/* Runs `call` with its first allocation failing, then its second, and so on until it succeeds.
 * Every earlier run must return ANTLOCI_NO_MEMORY; the leak sanitizer checks the clean-up. */
void check_survives_failed_allocations(antloci_status (*call)(void));

#endif
