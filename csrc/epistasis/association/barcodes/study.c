#include <math.h>

#include "base/parallel.h"
#include "epistasis/association/barcodes/barcodes.h"
#include "epistasis/chi_square.h"

/* The chance that any SNP with no effect is allowed to join a given barcode. */
static const double PADDING_RATE = 0.02;

static void view_init(antloci_barcode_study *study, antloci_barcode_view *view,
                      const antloci_outcome *outcome, int32_t n_groups)
{
    const antloci_planes *planes = &study->planes;
    int32_t words = planes->first_word[n_groups];
    *view = (antloci_barcode_view){n_groups, words, outcome->lowest, outcome->step, .total = {0}};
    view->grade_bits = ANTLOCI_TAKE(&study->arena, uint64_t, ANTLOCI_GRADE_BITS *(size_t)words);
    int64_t grade_sum = 0;
    for (int32_t word = 0; view->grade_bits && word < words; word++)
        for (int32_t first = planes->first_place[word], i = first;
             i < planes->first_place[word + 1]; i++) {
            uint64_t grade = outcome->grades[planes->sample_at[i]];
            for (size_t bit = 0; bit < ANTLOCI_GRADE_BITS; bit++)
                view->grade_bits[bit * words + word] |= (grade >> bit & 1) << (i - first);
            grade_sum += (int64_t)grade;
            view->total.samples++;
            view->total.cases += outcome->status[planes->sample_at[i]];
        }
    view->total.expected = view->lowest * view->total.samples + view->step * (double)grade_sum;
}

antloci_status antloci_barcode_study_init(const antloci_context *context,
                                          antloci_barcode_study *study, const uint8_t *packed,
                                          int32_t n_snps, int32_t n_samples,
                                          const antloci_outcome *open, const antloci_outcome *all,
                                          int32_t max_length)
{
    *study = (antloci_barcode_study){
        .max_length = max_length, .fewest_cases = 1, .most_controls = n_samples};
    if (max_length < 1 || max_length > ANTLOCI_MAX_BARCODE || max_length > n_snps ||
        n_snps > INT32_MAX / 3 || !antloci_outcome_is_valid(open, n_samples) ||
        !antloci_outcome_is_valid(all, n_samples))
        return ANTLOCI_BAD_ARGUMENT;
    int32_t *groups = ANTLOCI_TAKE(&study->arena, int32_t, n_samples);
    if (!groups)
        return ANTLOCI_NO_MEMORY;
    for (int32_t i = 0; i < n_samples; i++)
        groups[i] = all->status[i] < 0 ? -1 : 2 * (open->status[i] < 0) + !all->status[i];
    antloci_status status = antloci_planes_init(context, &study->planes, &study->arena, packed,
                                                n_snps, n_samples, groups, 4);
    if (status)
        return status;
    view_init(study, &study->open, open, 2);
    view_init(study, &study->all, all, 4);
    if (study->arena.failed)
        return ANTLOCI_NO_MEMORY;
    for (int length = 1; length <= max_length; length++)
        study->penalty[length] =
            study->penalty[length - 1] + log(3.0 * (n_snps - length + 1) / length);
    /* The test is one-sided, which halves the chi-square's tail. */
    study->least_gain = antloci_chi_square_critical(log(1.5 * n_snps / PADDING_RATE), 1) / 2;
    antloci_tally total = study->open.total;
    return total.cases > 0 && total.cases < total.samples ? ANTLOCI_OK : ANTLOCI_BAD_ARGUMENT;
}

void antloci_keep_better(antloci_barcode *best, const antloci_barcode *other)
{
    int same = 0;
    while (same < other->length - 1 && other->items[same] == best->items[same])
        same++;
    if (other->score != best->score     ? other->score > best->score
        : other->length != best->length ? other->length < best->length
                                        : other->items[same] < best->items[same])
        *best = *other;
}

typedef struct tallying {
    const antloci_context *context;
    const antloci_barcode_study *study;
    const int32_t *items;
    int64_t count, per_task;
    int32_t width;
    antloci_barcode_counts *counts;
} tallying;

static antloci_status tally_rows(void *data, int64_t task, int thread)
{
    (void)thread;
    const tallying *job = data;
    antloci_tally (*tally)(const antloci_barcode_study *, const int32_t *, int) =
        ANTLOCI_DISPATCH(job->context, antloci_tally_barcode);
    for (int64_t i = task * job->per_task; i < (task + 1) * job->per_task && i < job->count; i++) {
        const int32_t *items = job->items + i * job->width;
        int length = 0;
        for (; length < job->width && items[length] >= 0; length++)
            if (items[length] >= 3 * job->study->planes.n_snps)
                return ANTLOCI_BAD_ARGUMENT;
        if (!length)
            return ANTLOCI_BAD_ARGUMENT;
        antloci_tally found = tally(job->study, items, length);
        job->counts[i] =
            (antloci_barcode_counts){(int32_t)found.cases, (int32_t)(found.samples - found.cases),
                                     antloci_discrepancy(found, job->study->open.total)};
    }
    return ANTLOCI_OK;
}

antloci_status antloci_tally_barcodes(const antloci_context *context,
                                      const antloci_barcode_study *study, const int32_t *items,
                                      int64_t count, int32_t width, antloci_barcode_counts *counts)
{
    if (width > ANTLOCI_MAX_BARCODE)
        return ANTLOCI_BAD_ARGUMENT;
    tallying job = {context, study, items, count, (1 << 18) / (study->open.words + 16) + 1,
                    width,   counts};
    return antloci_parallel_span(context, (count + job.per_task - 1) / job.per_task, tally_rows,
                                 &job, -1, -1);
}

antloci_status antloci_best_barcode(const antloci_context *context,
                                    const antloci_barcode_study *study, int32_t depth,
                                    const antloci_barcode_ants *ants, antloci_barcode *best)
{
    *best = (antloci_barcode){.score = -INFINITY};
    antloci_status status = ANTLOCI_OK;
    /* A shallow search costs little, and what it finds prunes the deep one. */
    for (int32_t limit = 2 - depth % 2; !status && limit <= depth; limit += 2)
        status = ANTLOCI_DISPATCH(context, antloci_search_barcodes)(context, study, limit, best);
    if (!status && ants->iterations)
        status = ANTLOCI_DISPATCH(context, antloci_climb_barcodes)(context, study, ants, best);
    return status;
}

antloci_status antloci_mdmc_barcodes(const antloci_context *context,
                                     const antloci_barcode_study *study,
                                     const antloci_barcode_ants *ants, antloci_barcode *saved)
{
    return ANTLOCI_DISPATCH(context, antloci_published_barcodes)(context, study, ants, saved);
}
