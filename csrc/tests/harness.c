#include "tests/harness.h"

#include <stdatomic.h>

void *__real_calloc(size_t count, size_t size);

static atomic_long until_failure = -1;

void *__wrap_calloc(size_t count, size_t size)
{
    return atomic_fetch_sub(&until_failure, 1) == 0 ? NULL : __real_calloc(count, size);
}

void check_survives_failed_allocations(antloci_status (*call)(void))
{
    for (long successes = 0;; successes++) {
        atomic_store(&until_failure, successes);
        antloci_status status = call();
        int one_failed = atomic_exchange(&until_failure, -1) < 0;
        CHECK(status == (one_failed ? ANTLOCI_NO_MEMORY : ANTLOCI_OK));
        if (!one_failed) {
            CHECK(successes > 0);
            return;
        }
    }
}
