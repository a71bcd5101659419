/* The default ants. Each draws a few items by pheromone, grows that barcode greedily, and then
 * drops, swaps or adds an item while that gains. Every barcode on the way can become the best. */
#include "base/parallel.h"
#include "epistasis/association/barcodes/masks.h"

/* Ants that climb all reach the same few peaks, so half of their draws ignore the pheromone. */
static const double EXPLORATION = 0.5;

typedef struct climber {
    _Alignas(64) antloci_barcode best;
    double height; /* of the ant in hand */
    uint64_t *mask, *work;
} climber;

typedef struct climb {
    const antloci_barcode_study *study;
    antloci_barcode start; /* the first ant's */
    climber *climbers;
} climb;

static int holds_snp(const antloci_barcode *barcode, int32_t item)
{
    for (int i = 0; i < barcode->length; i++)
        if (barcode->items[i] / 3 == item / 3)
            return 1;
    return 0;
}

/* Scores a barcode by its open carriers alone, and offers it if it could be the best. */
static void rate(const antloci_barcode_study *study, climber *c, antloci_barcode *barcode,
                 antloci_tally carriers)
{
    double gain = barcode_gain(carriers, study->open.total);
    barcode->score = gain - study->penalty[barcode->length];
    if (gain >= needed_gain(study, &c->best, barcode->length))
        ANTLOCI_KERNEL(antloci_offer_barcode)(study, barcode->items, barcode->length, &c->best,
                                              c->work);
}

/* Rates the barcode, and returns its best extension. */
static antloci_barcode extend(const antloci_barcode_study *study, climber *c,
                              antloci_barcode *barcode)
{
    const antloci_barcode_view *view = &study->open;
    antloci_barcode trial = *barcode, leader = {.score = -INFINITY};
    mask_carriers(study, study->planes.present, barcode->items, barcode->length, -1, c->mask,
                  view->words);
    barcode->score = -INFINITY;
    if (barcode->length)
        rate(study, c, barcode, tally_mask(study, view, c->mask));
    if (trial.length++ == study->max_length)
        return leader;
    double least = 0; /* the gain with which an extension leads, or could be the best */
    for (int32_t item = 0; item < 3 * study->planes.n_snps; item++) {
        const uint64_t *plane = antloci_item_plane(study, item);
        int32_t cases = count_group(study, c->mask, plane, 0);
        if (cases < study->fewest_cases)
            continue;
        antloci_tally carriers = finish_tally(study, view, c->mask, plane, cases);
        if (pearson_gain(carriers, view->total) <= least || holds_snp(barcode, item))
            continue;
        trial.items[barcode->length] = item;
        rate(study, c, &trial, carriers);
        leader = trial.score > leader.score ? trial : leader;
        least = fmin(leader.score + study->penalty[trial.length] - 1e-6,
                     needed_gain(study, &c->best, trial.length));
    }
    return leader;
}

static antloci_barcode ascend(const antloci_barcode_study *study, climber *c, antloci_barcode step)
{
    antloci_barcode peak = step;
    peak.score = -INFINITY;
    while (step.length) {
        antloci_barcode longer = extend(study, c, &step);
        peak = step.score > peak.score ? step : peak;
        step = longer;
    }
    for (double before = -INFINITY; peak.score > before;) {
        antloci_barcode from = peak;
        before = peak.score;
        for (int dropped = 0; dropped <= from.length; dropped++) {
            antloci_barcode rest = from;
            if (dropped < from.length)
                rest.items[dropped] = rest.items[--rest.length];
            antloci_barcode longer = extend(study, c, &rest);
            peak = rest.score > peak.score ? rest : peak;
            peak = longer.score > peak.score ? longer : peak;
        }
    }
    return peak;
}

static antloci_barcode draw_start(const antloci_barcode_study *study, antloci_ant *ant)
{
    antloci_barcode start = {0};
    int wanted = 1 + (int)(antloci_ant_uniform(ant) * (study->max_length - 1));
    for (int draws = 0; start.length < wanted && draws < 2 * study->max_length; draws++) {
        int32_t item = start.items[start.length] = antloci_ant_draw(ant);
        if (item < 0)
            break;
        antloci_tally carriers =
            ANTLOCI_KERNEL(antloci_tally_barcode)(study, start.items, start.length + 1);
        start.length += !holds_snp(&start, item) && carriers.cases >= study->fewest_cases;
    }
    return start;
}

static antloci_status build(void *data, antloci_ant *ant, antloci_subset *subset)
{
    const climb *job = data;
    climber *c = job->climbers + subset->thread;
    int resumes = !subset->iteration && !subset->ant && job->start.length;
    antloci_barcode peak =
        ascend(job->study, c, resumes ? job->start : draw_start(job->study, ant));
    memcpy(subset->items, peak.items, peak.length * sizeof *peak.items);
    subset->length = peak.length;
    c->height = peak.score;
    return ANTLOCI_OK;
}

static double score(void *data, const antloci_subset *subset)
{
    return ((const climb *)data)->climbers[subset->thread].height;
}

/* An item attracts by the user's prior for its SNP, and by what it gains alone. */
static double *rate_items(const antloci_barcode_study *study, const double *prior,
                          antloci_arena *arena)
{
    double *attraction = ANTLOCI_TAKE(arena, double, 3 * (size_t)study->planes.n_snps);
    for (int32_t item = 0; attraction && item < 3 * study->planes.n_snps; item++) {
        antloci_tally alone = tally_mask(study, &study->open, antloci_item_plane(study, item));
        attraction[item] =
            (prior ? prior[item / 3] : 1) * (1 + fabs(barcode_gain(alone, study->open.total)));
    }
    return attraction;
}

antloci_status ANTLOCI_KERNEL(antloci_climb_barcodes)(const antloci_context *context,
                                                      const antloci_barcode_study *study,
                                                      const antloci_barcode_ants *ants,
                                                      antloci_barcode *best)
{
    antloci_arena arena = {0};
    antloci_colony_options options;
    antloci_colony_defaults(&options, 3 * study->planes.n_snps, study->max_length);
    options.ants = ants->ants, options.iterations = ants->iterations, options.seed = ants->seed;
    options.deposit = ANTLOCI_DEPOSIT_RANK;
    options.floor = EXPLORATION;
    options.beta = 1;
    options.prior = rate_items(study, ants->prior, &arena);
    int threads = antloci_threads(context);
    climb job = {study, *best, ANTLOCI_TAKE(&arena, climber, threads)};
    for (int thread = 0; job.climbers && thread < threads; thread++) {
        job.climbers[thread].best = *best;
        job.climbers[thread].mask = ANTLOCI_TAKE(&arena, uint64_t, study->planes.words);
        job.climbers[thread].work = ANTLOCI_TAKE(&arena, uint64_t, 3 * (size_t)study->planes.words);
    }
    int32_t items[ANTLOCI_MAX_BARCODE];
    antloci_colony_result result = {.best = items};
    antloci_colony_problem problem = {&job, .score = score, .build = build};
    antloci_status status =
        arena.failed ? ANTLOCI_NO_MEMORY : antloci_colony_run(context, &options, &problem, &result);
    for (int thread = 0; !status && thread < threads; thread++)
        antloci_keep_better(best, &job.climbers[thread].best);
    antloci_arena_free(&arena);
    return status;
}
