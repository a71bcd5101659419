/* The library's one parallel loop. */
#ifndef ANTLOCI_PARALLEL_H
#define ANTLOCI_PARALLEL_H

#include "antloci/base.h"

/* `thread` is below antloci_threads(context), and picks the body's scratch memory. */
typedef antloci_status antloci_loop_body(void *data, int64_t index, int thread);

/* How many threads a loop may use: at least one. */
int antloci_threads(const antloci_context *context);

/* Runs `body` for each index, handed out in order, and polls between bodies; so keep one body to
 * a fraction of a second. The first failure ends the loop and is returned. */
antloci_status antloci_parallel_for(const antloci_context *context, int64_t count,
                                    antloci_loop_body *body, void *data);

/* The same, for a loop that is the share of a larger job between `from` and `to`. */
antloci_status antloci_parallel_span(const antloci_context *context, int64_t count,
                                     antloci_loop_body *body, void *data, double from, double to);

/* Only the thread that called the library (thread 0 in a loop) may poll. */
antloci_status antloci_poll(const antloci_context *context, double done);

/* A copy of `context` for work inside a loop's body: serial, and polling only on thread 0. */
antloci_context antloci_inner_context(const antloci_context *context, int thread);

/* A monotonic clock. It may decide how work is spread, never what the result is. */
double antloci_seconds(void);

#endif
