#include "epistasis/genn/cohort.h"

#include <math.h>

#include "base/parallel.h"

enum { BLOCKS_PER_TASK = 1 << 15 };

u64x4 *antloci_group_masks(const antloci_cohort *cohort, antloci_arena *arena,
                           const int32_t *groups, int32_t n_groups, int woven)
{
    u64x4 *masks = ANTLOCI_TAKE(arena, u64x4, (size_t)n_groups * cohort->blocks);
    for (int32_t sample = 0; masks && sample < cohort->n_samples; sample++) {
        if (groups[sample] < 0 || groups[sample] >= n_groups)
            continue;
        int place = sample % ANTLOCI_BLOCK, half = ANTLOCI_BLOCK / 2;
        int bit = woven ? 2 * (place % half) + place / half : place;
        size_t block = (size_t)groups[sample] * cohort->blocks + sample / ANTLOCI_BLOCK;
        ((uint8_t *)&masks[block])[bit / 8] |= (uint8_t)(1 << bit % 8);
    }
    return masks;
}

typedef struct testing {
    const antloci_context *context;
    const antloci_cohort *cohort;
    const u64x4 *masks;
    const double *n_log_n;
    int64_t n_strata, snps_per_task;
    double *statistics;
} testing;

static double likelihood_ratio(const int32_t counts[3][2], const double *n_log_n)
{
    int32_t controls = 0, cases = 0;
    double sum = 0;
    for (int copies = 0; copies < 3; copies++) {
        const int32_t *cell = counts[copies];
        sum += n_log_n[cell[0]] + n_log_n[cell[1]] - n_log_n[cell[0] + cell[1]];
        controls += cell[0];
        cases += cell[1];
    }
    return 2 * (sum - n_log_n[controls] - n_log_n[cases] + n_log_n[controls + cases]);
}

static antloci_status test_snps(void *data, int64_t task, int thread)
{
    (void)thread;
    const testing *job = data;
    const antloci_cohort *cohort = job->cohort;
    void (*count)(const antloci_cohort *, const int32_t *, int, int, const u64x4 *, int32_t *) =
        ANTLOCI_DISPATCH(job->context, antloci_count_cohort_cells);
    int64_t end = (task + 1) * job->snps_per_task;
    for (int32_t snp = (int32_t)(task * job->snps_per_task); snp < end && snp < cohort->n_snps;
         snp++) {
        double statistic = 0;
        for (int64_t stratum = 0; stratum < job->n_strata; stratum++) {
            int32_t counts[3][2];
            count(cohort, &snp, 1, 3, job->masks + 2 * stratum * cohort->blocks, (int32_t *)counts);
            statistic += likelihood_ratio((const int32_t (*)[2])counts, job->n_log_n);
        }
        job->statistics[snp] = statistic;
    }
    return ANTLOCI_OK;
}

antloci_status antloci_conditional_statistics(const antloci_context *context,
                                              const antloci_cohort *cohort, const int32_t *groups,
                                              int32_t n_strata, double *statistics)
{
    if (n_strata < 1 || n_strata > INT32_MAX / 2)
        return ANTLOCI_BAD_ARGUMENT;
    antloci_arena arena = {0};
    double *n_log_n = ANTLOCI_TAKE(&arena, double, (size_t)cohort->n_samples + 1);
    testing job = {
        context,   cohort,   antloci_group_masks(cohort, &arena, groups, 2 * n_strata, 1),
        n_log_n,   n_strata, BLOCKS_PER_TASK / cohort->blocks / n_strata + 1,
        statistics};
    antloci_status status = ANTLOCI_NO_MEMORY;
    if (!arena.failed) {
        for (int32_t n = cohort->n_samples; n > 1; n--)
            n_log_n[n] = n * log(n);
        status = antloci_parallel_span(context, (cohort->n_snps - 1) / job.snps_per_task + 1,
                                       test_snps, &job, -1, -1);
    }
    antloci_arena_free(&arena);
    return status;
}
