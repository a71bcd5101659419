#include "base/parallel.h"

#include <stdatomic.h>
#include <time.h>
#ifdef _OPENMP
#include <omp.h>
#endif

enum { MAX_THREADS = 1024 };

int antloci_has_openmp(void)
{
#ifdef _OPENMP
    return 1;
#else
    return 0;
#endif
}

void antloci_release_threads(void)
{
#ifdef _OPENMP
    omp_pause_resource_all(omp_pause_soft);
#endif
}

int antloci_threads(const antloci_context *context)
{
    if (!antloci_has_openmp() || !context || context->threads < 1)
        return 1;
    return context->threads < MAX_THREADS ? context->threads : MAX_THREADS;
}

antloci_status antloci_poll(const antloci_context *context, double done)
{
    int stop = context && context->poll && context->poll(context->poll_data, done);
    return stop ? ANTLOCI_CANCELLED : ANTLOCI_OK;
}

static int poll_without_progress(void *outer, double done)
{
    (void)done;
    return antloci_poll(outer, -1);
}

antloci_context antloci_inner_context(const antloci_context *context, int thread)
{
    antloci_context inner = context ? *context : (antloci_context){0};
    inner.threads = 1;
    inner.poll = thread == 0 ? poll_without_progress : NULL;
    inner.poll_data = (void *)context;
    return inner;
}

double antloci_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

antloci_status antloci_parallel_span(const antloci_context *context, int64_t count,
                                     antloci_loop_body *body, void *data, double from, double to)
{
    double step = (to - from) / (double)(count > 0 ? count : 1);
#ifdef _OPENMP
    int threads = antloci_threads(context) < count ? antloci_threads(context) : (int)count;
    if (threads > 1) {
        _Atomic int64_t next = 0;
        atomic_int failure = ANTLOCI_OK;
#pragma omp parallel num_threads(threads)
        {
            int thread = omp_get_thread_num(), none = ANTLOCI_OK;
            for (int64_t index; !atomic_load(&failure) && (index = next++) < count;) {
                antloci_status status = body(data, index, thread);
                if (!status && thread == 0)
                    status = antloci_poll(context, from + step * (double)(index + 1));
                if (status)
                    atomic_compare_exchange_strong(&failure, &none, (int)status);
            }
        }
        return (antloci_status)atomic_load(&failure);
    }
#endif
    antloci_status status = ANTLOCI_OK;
    for (int64_t index = 0; index < count && !status; index++) {
        status = body(data, index, 0);
        if (!status)
            status = antloci_poll(context, from + step * (double)(index + 1));
    }
    return status;
}

antloci_status antloci_parallel_for(const antloci_context *context, int64_t count,
                                    antloci_loop_body *body, void *data)
{
    return antloci_parallel_span(context, count, body, data, 0, 1);
}
