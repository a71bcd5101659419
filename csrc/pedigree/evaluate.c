/* What a plan buys: simulate loci, reveal them in the genotyped animals, and score the rest. */
#include "base/parallel.h"
#include "base/random.h"
#include "base/stop.h"
#include "pedigree/deduction.h"

enum { LOCI = 16 }; /* in one task */

typedef struct workspace {
    uint8_t *truth, *possible;
    int8_t *calls;
    float *probabilities, *alleles;
} workspace;

typedef struct evaluation {
    const antloci_pedigree *pedigree;
    const uint8_t *genotyped, *targets;
    int32_t *animals, n_genotyped, n_loci, draws;
    double frequency[LOCI];
    uint64_t seed;
    workspace *workspaces;
    antloci_locus_tally *tallies;
    shared_stop stop;
} evaluation;

static int copies_in(uint8_t genotype)
{
    return (genotype >> 1) + (genotype & 1);
}

static void tally_alleles(const evaluation *job, const workspace *w, int width,
                          antloci_locus_tally *tallies)
{
    int known_of[ANY_GENOTYPE + 1];
    for (int possible = 0; possible <= ANY_GENOTYPE; possible++)
        known_of[possible] = alleles_known(possible);
    for (size_t i = 0; i < (size_t)job->pedigree->n_animals; i++)
        for (int l = 0; l < width && (!job->targets || job->targets[i]); l++) {
            size_t cell = i * width + l;
            int known = known_of[w->possible[cell]], truth = w->truth[cell];
            tallies[l].both_known += known == 2;
            tallies[l].one_known += known == 1;
            if (!job->draws)
                continue;
            float right = w->probabilities[3 * cell + copies_in(truth)];
            float paternal = fabsf((float)(truth >> 1 ^ 1) - w->alleles[2 * cell]);
            float maternal = fabsf((float)(~truth & 1) - w->alleles[2 * cell + 1]);
            /* With one allele known, the other is right exactly when the genotype is. */
            tallies[l].benefit += known ? 1 + right : paternal + maternal;
            tallies[l].true_genotype += right;
        }
}

static void tally_dosages(const evaluation *job, const workspace *w, int width,
                          antloci_locus_tally *tallies)
{
    for (size_t i = 0; i < (size_t)job->pedigree->n_animals; i++) {
        if ((job->targets && !job->targets[i]) || (job->genotyped && job->genotyped[i]))
            continue;
        for (int l = 0; l < width; l++) {
            const float *chances = w->probabilities + 3 * (i * width + l);
            double truth = copies_in(w->truth[i * width + l]), peeled = chances[1] + 2 * chances[2];
            tallies[l].truth += truth;
            tallies[l].peeled += peeled;
            tallies[l].truth_squared += truth * truth;
            tallies[l].peeled_squared += peeled * peeled;
            tallies[l].product += truth * peeled;
        }
    }
}

static antloci_status evaluate_loci(void *data, int64_t task, int thread)
{
    evaluation *job = data;
    const antloci_pedigree *pedigree = job->pedigree;
    const workspace *w = job->workspaces + thread;
    antloci_context inner = stoppable_context(&job->stop, thread);
    int width = at_most(job->n_loci - task * LOCI, LOCI);
    uint64_t seed = antloci_child_seed(job->seed, (uint64_t)task);
    antloci_status status =
        antloci_drop_genes(&inner, pedigree, width, job->frequency, NULL, 0, seed, w->truth);
    for (size_t sample = 0; !status && sample < (size_t)job->n_genotyped; sample++)
        for (int l = 0; l < width; l++)
            w->calls[sample * width + l] =
                (int8_t)copies_in(w->truth[(size_t)job->animals[sample] * width + l]);

    antloci_calls calls = {job->n_genotyped, width, job->animals, w->calls, 0};
    if (status || (status = antloci_deduce_alleles(&inner, pedigree, &calls, w->possible, NULL)))
        return status;
    if (job->draws &&
        (status = antloci_forward_sample(&inner, pedigree, &calls, job->frequency, job->draws,
                                         ~seed, w->probabilities, w->alleles)))
        return status;
    antloci_locus_tally tallies[LOCI] = {0};
    tally_alleles(job, w, width, tallies);

    antloci_peel_options options = {
        .frequency = job->frequency, .error_rate = 1e-4, .tolerance = 1e-3};
    antloci_peel_result result = {.probabilities = w->probabilities};
    if ((status = antloci_peel(&inner, pedigree, &calls, &options, &result)))
        return status;
    tally_dosages(job, w, width, tallies);
    memcpy(job->tallies + task * LOCI, tallies, width * sizeof *tallies);
    return ANTLOCI_OK;
}

antloci_status antloci_evaluate_plan(const antloci_context *context,
                                     const antloci_pedigree *pedigree, const uint8_t *genotyped,
                                     const uint8_t *targets, double frequency, int32_t n_loci,
                                     int32_t draws, uint64_t seed, antloci_locus_tally *tallies)
{
    if (!antloci_pedigree_valid(pedigree) || n_loci < 1 || draws < 0 || !tallies)
        return ANTLOCI_BAD_ARGUMENT;
    evaluation job = {pedigree,       genotyped,    targets,           .n_loci = n_loci,
                      .draws = draws, .seed = seed, .tallies = tallies};
    for (int l = 0; l < LOCI; l++)
        job.frequency[l] = frequency;
    int32_t tasks = (n_loci - 1) / LOCI + 1, threads = at_most(tasks, antloci_threads(context));
    size_t cells = (size_t)pedigree->n_animals * LOCI;
    antloci_arena arena = {0};
    job.stop.outer = context;
    job.animals = ANTLOCI_TAKE(&arena, int32_t, pedigree->n_animals);
    job.workspaces = ANTLOCI_TAKE(&arena, workspace, threads);
    for (int thread = 0; !arena.failed && thread < threads; thread++) {
        workspace *w = job.workspaces + thread;
        w->truth = ANTLOCI_TAKE(&arena, uint8_t, cells);
        w->possible = ANTLOCI_TAKE(&arena, uint8_t, cells);
        w->calls = ANTLOCI_TAKE(&arena, int8_t, cells);
        w->probabilities = ANTLOCI_TAKE(&arena, float, 3 * cells);
        w->alleles = ANTLOCI_TAKE(&arena, float, draws ? 2 * cells : 0);
    }
    for (int32_t i = 0; genotyped && !arena.failed && i < pedigree->n_animals; i++)
        if (genotyped[i])
            job.animals[job.n_genotyped++] = i;
    antloci_status status = arena.failed
                                ? ANTLOCI_NO_MEMORY
                                : antloci_parallel_for(context, tasks, evaluate_loci, &job);
    antloci_arena_free(&arena);
    return status;
}
