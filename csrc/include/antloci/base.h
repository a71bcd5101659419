/* Status codes and the execution context.
 *
 * Rules for the whole library:
 * - The caller owns every array. The library keeps no pointer after a call returns, except in a
 *   handle made by a `_create` function, which its `_free` function releases.
 * - Matrices are row-major and dense, and indices start at 0.
 * - A function that can fail returns an antloci_status. After a failure its outputs are undefined,
 *   its inputs are untouched and nothing has leaked.
 * - There is no global state: any function may run on several threads at once, provided that the
 *   calls do not share outputs. Nothing prints or exits.
 * - One seed gives one result, whatever the thread count and the instruction set.
 */
#ifndef ANTLOCI_BASE_H
#define ANTLOCI_BASE_H

#include <stddef.h>
#include <stdint.h>

#ifndef ANTLOCI_API
#if defined(__GNUC__)
#define ANTLOCI_API __attribute__((visibility("default")))
#else
#define ANTLOCI_API
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum antloci_status {
    ANTLOCI_OK = 0,
    ANTLOCI_BAD_ARGUMENT = 1, /* a null pointer, or a size, index or value out of range */
    ANTLOCI_NO_MEMORY = 2,
    ANTLOCI_CANCELLED = 3, /* a callback asked to stop */
    ANTLOCI_BAD_SCORE = 4  /* a score was NaN, or outside what the deposit rule accepts */
} antloci_status;

/* The Fortran BLAS signatures. */
typedef void antloci_dgemm_fn(char *, char *, int *, int *, int *, double *, double *, int *,
                              double *, int *, double *, double *, int *);
typedef void antloci_sgemm_fn(char *, char *, int *, int *, int *, float *, float *, int *, float *,
                              int *, float *, float *, int *);

/* How a call runs. A null or zeroed context means one thread, the best kernels, no polling. */
typedef struct antloci_context {
    int32_t threads;       /* the most threads to use */
    int32_t baseline_only; /* nonzero: leave AVX2 unused */
    /* Called often, on the calling thread, with the share of the work that is done (negative if
     * unknown). A nonzero return ends the call with ANTLOCI_CANCELLED. */
    int (*poll)(void *data, double done);
    void *poll_data;
    antloci_dgemm_fn *dgemm; /* null selects the built-in; a BLAS must be held to one thread */
    antloci_sgemm_fn *sgemm;
} antloci_context;

/* These three return static text. */
ANTLOCI_API const char *antloci_version(void);
ANTLOCI_API const char *antloci_status_message(antloci_status status);
/* "avx2" or "baseline": the kernels that calls with this context run. */
ANTLOCI_API const char *antloci_instruction_set(const antloci_context *context);

/* Nonzero if the library was built with OpenMP. */
ANTLOCI_API int antloci_has_openmp(void);

/* Ends the calling thread's idle workers. Call it before fork(), or a child that starts threads
 * may hang. */
ANTLOCI_API void antloci_release_threads(void);

#ifdef __cplusplus
}
#endif
#endif
