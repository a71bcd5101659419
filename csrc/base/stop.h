/* Only thread 0 may poll. Where one body of a loop is long, this passes its answer to the others.
 */
#ifndef ANTLOCI_STOP_H
#define ANTLOCI_STOP_H

#include <stdatomic.h>

#include "base/parallel.h"

typedef struct shared_stop {
    const antloci_context *outer;
    atomic_int asked;
} shared_stop;

static inline int stop_was_asked(void *stop, double done)
{
    (void)done;
    return atomic_load(&((shared_stop *)stop)->asked);
}

static inline int ask_whether_to_stop(void *stop, double done)
{
    if (antloci_poll(((shared_stop *)stop)->outer, -1))
        atomic_store(&((shared_stop *)stop)->asked, 1);
    return stop_was_asked(stop, done);
}

/* As antloci_inner_context, but every thread's poll hears of a stop. */
static inline antloci_context stoppable_context(shared_stop *stop, int thread)
{
    antloci_context inner = antloci_inner_context(stop->outer, thread);
    inner.poll = thread == 0 ? ask_whether_to_stop : stop_was_asked;
    inner.poll_data = stop;
    return inner;
}

#endif
