/* Genotype probabilities: how each kind of cross recombines, and what its calls can mean. */
#include <math.h>

#include "base/arena.h"
#include "qtl/hmm.h"
#include "qtl/small_jobs.h"

/* Without these floors, calls that contradict each other would leave no possible state. */
static const double LEAST_RECOMBINATION = 1e-14;
/* So small that a regression takes a state which only an error could give for absent. */
static const double LEAST_ERROR = 1e-120;

int32_t antloci_cross_states(int32_t kind, int32_t is_x)
{
    return kind == ANTLOCI_F2 && !is_x ? 3 : 2;
}

double antloci_recombinant_share(int32_t kind, int32_t is_x, int32_t map_function, double distance)
{
    double r =
        map_function == ANTLOCI_KOSAMBI ? tanh(distance / 50) / 2 : -expm1(-distance / 50) / 2;
    r = fmax(r, LEAST_RECOMBINATION);
    /* Haldane and Waddington's results for repeated selfing and sib mating. */
    if (kind == ANTLOCI_RIL_SELF)
        return 2 * r / (1 + 2 * r);
    if (kind == ANTLOCI_RIL_SIB)
        return is_x ? 8 * r / 3 / (1 + 4 * r) : 4 * r / (1 + 6 * r);
    return r;
}

static void set_step(double step[HMM_STATES][HMM_STATES], int states, double r)
{
    double s = 1 - r;
    double one_gamete[HMM_STATES][HMM_STATES] = {{s, r}, {r, s}};
    double two_gametes[HMM_STATES][HMM_STATES] = {
        {s * s, 2 * r * s, r * r}, {r * s, s * s + r * r, r * s}, {r * r, 2 * r * s, s * s}};
    memcpy(step, states == 2 ? one_gamete : two_gametes, sizeof one_gamete);
}

static int call_allows(int call, int genotype)
{
    return call == genotype || (call == ANTLOCI_CALL_NOT_BB && genotype != ANTLOCI_CALL_BB) ||
           (call == ANTLOCI_CALL_NOT_AA && genotype != ANTLOCI_CALL_AA);
}

/* The genotype that each state stands for, or null if the individual's calls mean nothing. */
static const int *state_genotypes(const antloci_chromosome *chromosome, int group)
{
    static const int ALL[] = {ANTLOCI_CALL_AA, ANTLOCI_CALL_AB, ANTLOCI_CALL_BB};
    static const int HOMOZYGOTES[] = {ANTLOCI_CALL_AA, ANTLOCI_CALL_BB};
    if (chromosome->kind != ANTLOCI_BACKCROSS && chromosome->kind != ANTLOCI_F2)
        return HOMOZYGOTES;
    const int *by_group[HMM_GROUPS] = {ALL, ALL + 1, HOMOZYGOTES, NULL};
    return chromosome->is_x ? by_group[group] : ALL;
}

static void set_emission(double *chances, int states, const int *genotypes, int call, double error)
{
    int allowed = 0;
    for (int s = 0; genotypes && s < states; s++)
        allowed += call_allows(call, genotypes[s]);
    /* An error gives each of the other genotypes alike. */
    double each_other = error / (states - 1);
    for (int s = 0; s < states; s++)
        if (allowed == 0 || allowed == states)
            chances[s] = 1;
        else if (call_allows(call, genotypes[s]))
            chances[s] = 1 - error + (allowed - 1) * each_other;
        else
            chances[s] = allowed * each_other;
}

static int within(const int8_t *codes, size_t count, int8_t low, int8_t high)
{
    int8_t outside = 0;
    for (size_t i = 0; i < count; i++)
        outside |= (codes[i] < low) | (codes[i] > high);
    return !outside;
}

static int is_valid(const antloci_chromosome *c)
{
    if (!c || !c->calls || !c->positions || !c->marker_at || c->kind < 0 ||
        c->kind > ANTLOCI_DOUBLED_HAPLOID || c->map_function < 0 ||
        c->map_function > ANTLOCI_KOSAMBI || c->n_individuals < 1 || c->n_markers < 1 ||
        c->n_positions < 1 || !(c->error_rate >= 0 && c->error_rate < 1))
        return 0;
    for (int32_t at = 0; at < c->n_positions; at++)
        if (c->marker_at[at] < -1 || c->marker_at[at] >= c->n_markers ||
            !isfinite(c->positions[at]) || (at && c->positions[at] < c->positions[at - 1]))
            return 0;
    size_t individuals = (size_t)c->n_individuals;
    return within(c->calls, individuals * (size_t)c->n_markers, -1, ANTLOCI_CALL_NOT_AA) &&
           (!c->x_groups || within(c->x_groups, individuals, 0, ANTLOCI_X_UNKNOWN));
}

typedef struct job {
    const antloci_context *context;
    antloci_hmm hmm;
    double *forward; /* each thread's */
    uint8_t *rows;
    size_t forward_size, rows_size;
} job;

static antloci_status run_block(void *data, int64_t index, int thread)
{
    job *work = data;
    ANTLOCI_DISPATCH(work->context, antloci_hmm_block)(&work->hmm, (int32_t)index * HMM_BLOCK,
                                                       work->forward + thread * work->forward_size,
                                                       work->rows + thread * work->rows_size);
    return ANTLOCI_OK;
}

antloci_status antloci_genotype_probabilities(const antloci_context *context,
                                              const antloci_chromosome *chromosome,
                                              double *probabilities, double *transitions)
{
    if (!is_valid(chromosome) || !probabilities)
        return ANTLOCI_BAD_ARGUMENT;
    int states = antloci_cross_states(chromosome->kind, chromosome->is_x);
    size_t positions = (size_t)chromosome->n_positions;
    antloci_context sized =
        context_for_work(context, 20.0 * chromosome->n_individuals * (double)positions);
    job work = {.context = &sized,
                .hmm = {.chromosome = chromosome,
                        .states = states,
                        .start = {1, states - 1, 1},
                        .probabilities = probabilities,
                        .transitions = transitions},
                .forward_size = positions * states * HMM_BLOCK,
                .rows_size = (size_t)chromosome->n_markers * HMM_BLOCK};
    antloci_arena arena = {0};
    size_t threads = (size_t)antloci_threads(&sized);
    work.hmm.steps = antloci_arena_take(&arena, positions, sizeof *work.hmm.steps);
    work.forward = ANTLOCI_TAKE(&arena, double, threads *work.forward_size);
    work.rows = ANTLOCI_TAKE(&arena, uint8_t, threads *work.rows_size);
    antloci_status status = ANTLOCI_NO_MEMORY;
    if (!arena.failed) {
        for (size_t at = 0; at + 1 < positions; at++)
            set_step(work.hmm.steps[at], states,
                     antloci_recombinant_share(
                         chromosome->kind, chromosome->is_x, chromosome->map_function,
                         chromosome->positions[at + 1] - chromosome->positions[at]));
        for (int row = 0; row < HMM_GROUPS * HMM_CALLS; row++)
            set_emission(work.hmm.emission[row], states,
                         state_genotypes(chromosome, row / HMM_CALLS), row % HMM_CALLS - 1,
                         fmax(chromosome->error_rate, LEAST_ERROR));
        int64_t blocks = ((int64_t)chromosome->n_individuals + HMM_BLOCK - 1) / HMM_BLOCK;
        status = antloci_parallel_for(&sized, blocks, run_block, &work);
    }
    antloci_arena_free(&arena);
    return status;
}
