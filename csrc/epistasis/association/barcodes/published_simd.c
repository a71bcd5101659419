/* MDMC-ACO. Pheromone lies on SNPs. Each ant starts in its own segment and adds SNPs until too few
 * cases would carry its barcode. It returns the stage with the largest discrepancy x consistency
 * among those that keep the limit on controls. */
#include <stdlib.h>

#include "base/parallel.h"
#include "epistasis/association/barcodes/masks.h"
#include "search/colony.h"

typedef struct colony_job {
    const antloci_barcode_study *study;
    const antloci_colony_options *options;
    antloci_barcode *by_ant, *saved;
    uint64_t **masks; /* by thread: max_length + 1 planes */
} colony_job;

/* The sum of n log n over the genotype combinations of the cases in `mask`. `alone` gathers each
 * SNP's own counts, and the number of cases with every call is returned in `cases`. */
static double sum_cells(const antloci_barcode_study *study, const int32_t *items, int length,
                        uint64_t *mask, int32_t (*alone)[3], int32_t *cases)
{
    int32_t words = study->planes.first_word[1];
    double sum = 0;
    *cases = 0;
    for (int copies = 0; copies < 3; copies++) {
        const uint64_t *plane = antloci_plane(&study->planes, items[0] / 3, copies);
        int32_t count = antloci_popcount_both(mask, plane, words);
        if (count && length > 1) {
            intersect(mask + words, mask, plane, words);
            sum += sum_cells(study, items + 1, length - 1, mask + words, alone + 1, &count);
        } else if (count > 1) {
            sum += count * log(count);
        }
        alone[0][copies] += count;
        *cases += count;
    }
    return sum;
}

/* One over the relative entropy of the SNPs' joint distribution in cases, against independence.
 * That is zero for independent SNPs, so it counts as at least one over the cases. */
static double consistency(const antloci_barcode_study *study, const antloci_barcode *barcode,
                          uint64_t *masks)
{
    int32_t alone[ANTLOCI_MAX_BARCODE][3] = {0}, cases;
    memcpy(masks, study->planes.present, study->planes.first_word[1] * sizeof *masks);
    double sum = sum_cells(study, barcode->items, barcode->length, masks, alone, &cases);
    sum += (barcode->length - 1) * (cases * log(cases));
    for (int i = 0; i < barcode->length; i++)
        for (int copies = 0; copies < 3; copies++)
            sum -= alone[i][copies] ? alone[i][copies] * log(alone[i][copies]) : 0;
    return cases / fmax(sum, 1);
}

/* The genotype of a random case among the carriers so far, or -1 if that leaves too few. */
static int32_t choose_item(const antloci_barcode_study *study, antloci_ant *ant,
                           const uint64_t *carriers, int32_t snp)
{
    int32_t cases[3], total = 0;
    for (int copies = 0; copies < 3; copies++)
        total += cases[copies] =
            count_group(study, carriers, antloci_plane(&study->planes, snp, copies), 0);
    double point = antloci_ant_uniform(ant) * total;
    int copies = (point >= cases[0]) + (point >= cases[0] + cases[1]);
    return cases[copies] < study->fewest_cases ? -1 : 3 * snp + copies;
}

static antloci_status build(void *data, antloci_ant *ant, antloci_subset *subset)
{
    const colony_job *job = data;
    const antloci_barcode_study *study = job->study;
    uint64_t *carriers = job->masks[subset->thread];
    antloci_barcode barcode = {0}, best = {.score = 0};
    int64_t n_snps = study->planes.n_snps, segments = job->options->segments;
    int shortest = study->max_length > 1 ? 2 : 1; /* one SNP has no consistency to measure */
    int64_t part = subset->ant % segments;
    int32_t snp = antloci_ant_draw_between(ant, (int32_t)(part * n_snps / segments),
                                           (int32_t)((part + 1) * n_snps / segments));
    memcpy(carriers, study->planes.present, study->open.words * sizeof *carriers);
    for (; snp >= 0 && barcode.length < study->max_length; snp = antloci_ant_draw(ant)) {
        int32_t item = choose_item(study, ant, carriers, snp);
        if (item < 0)
            break;
        subset->items[barcode.length] = snp;
        barcode.items[barcode.length++] = item;
        intersect(carriers, carriers, antloci_item_plane(study, item), study->open.words);
        antloci_tally tally = tally_mask(study, &study->open, carriers);
        double discrepancy = antloci_discrepancy(tally, study->open.total);
        if (barcode.length < shortest || discrepancy <= 0 ||
            tally.samples - tally.cases > study->most_controls)
            continue;
        barcode.score = discrepancy * consistency(study, &barcode, carriers + study->planes.words);
        best = barcode.score > best.score ? barcode : best;
    }
    subset->length = best.length;
    job->by_ant[subset->ant] = best;
    return ANTLOCI_OK;
}

static double score(void *data, const antloci_subset *subset)
{
    return ((const colony_job *)data)->by_ant[subset->ant].score;
}

static antloci_status save_leader(void *data, antloci_subset *subset, double *value)
{
    (void)value;
    const colony_job *job = data;
    antloci_barcode *saved = job->saved + subset->iteration;
    *saved = job->by_ant[subset->ant];
    qsort(saved->items, saved->length, sizeof *saved->items, antloci_compare_items);
    return ANTLOCI_OK;
}

antloci_status ANTLOCI_KERNEL(antloci_published_barcodes)(const antloci_context *context,
                                                          const antloci_barcode_study *study,
                                                          const antloci_barcode_ants *ants,
                                                          antloci_barcode *saved)
{
    if (ants->ants < 1)
        return ANTLOCI_BAD_ARGUMENT;
    antloci_colony_options options;
    antloci_colony_defaults(&options, study->planes.n_snps, study->max_length);
    options.ants = ants->ants, options.iterations = ants->iterations, options.seed = ants->seed;
    options.segments = ants->ants < options.n_items ? ants->ants : options.n_items;
    options.deposit = ANTLOCI_DEPOSIT_SCORE;
    options.floor = 0;
    options.beta = 1;
    options.prior = ants->prior;
    for (int32_t iteration = 0; iteration < ants->iterations; iteration++)
        saved[iteration] = (antloci_barcode){.score = -INFINITY};
    antloci_arena arena = {0};
    int threads = antloci_threads(context);
    colony_job job = {study, &options, .saved = saved};
    job.by_ant = ANTLOCI_TAKE(&arena, antloci_barcode, ants->ants);
    job.masks = ANTLOCI_TAKE(&arena, uint64_t *, threads);
    for (int thread = 0; job.masks && thread < threads; thread++)
        job.masks[thread] =
            ANTLOCI_TAKE(&arena, uint64_t, (size_t)study->planes.words *(study->max_length + 1));
    int32_t snps[ANTLOCI_MAX_BARCODE];
    antloci_colony_result result = {.best = snps};
    antloci_colony_problem problem = {&job, .score = score, .build = build, .improve = save_leader};
    antloci_status status =
        arena.failed ? ANTLOCI_NO_MEMORY : antloci_colony_run(context, &options, &problem, &result);
    antloci_arena_free(&arena);
    return status;
}
