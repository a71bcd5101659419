/* Waking threads costs more than a small job takes. */
#ifndef ANTLOCI_QTL_SMALL_JOBS_H
#define ANTLOCI_QTL_SMALL_JOBS_H

#include "base/parallel.h"

/* A copy of `context` with a thread for each millisecond or so of `cycles` of work. */
static inline antloci_context context_for_work(const antloci_context *context, double cycles)
{
    antloci_context sized = context ? *context : (antloci_context){0};
    if (cycles / 2e6 < sized.threads)
        sized.threads = (int32_t)(cycles / 2e6);
    return sized;
}

#endif
