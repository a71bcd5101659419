/* A host of libantloci, for c_library.py. `c_library JOB` reads the job's arrays from standard
 * input, each after its size in bytes, and prints its CPU seconds and one number of its answer. */
#include <antloci.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_ARRAYS = 8, TEAM = 20, PERMUTATIONS = 1000 };

typedef struct array {
    void *data;
    int64_t bytes;
} array;

#define LENGTH(a, type) ((int32_t)((a).bytes / (int64_t)sizeof(type)))

static void check(antloci_status status)
{
    if (status) {
        fprintf(stderr, "c_library: %s\n", antloci_status_message(status));
        exit(1);
    }
}

/* Freed when the program ends. */
static void *take(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    check(memory ? ANTLOCI_OK : ANTLOCI_NO_MEMORY);
    return memory;
}

static double mean(const double *values, int32_t count)
{
    double sum = 0;
    for (int32_t i = 0; i < count; i++)
        sum += values[i];
    return sum / count;
}

static double total_merit(void *merit, const antloci_subset *team)
{
    double sum = 0;
    for (int32_t i = 0; i < team->length; i++)
        sum += ((const double *)merit)[team->items[i]];
    return sum;
}

/* Merit by item. */
static double colony(const array *in)
{
    antloci_colony_options options;
    antloci_colony_defaults(&options, LENGTH(in[0], double), TEAM);
    options.iterations = 500, options.seed = 1;
    antloci_colony_problem problem = {.data = in[0].data, .score = total_merit};
    antloci_colony_result result = {.best = take(TEAM, sizeof(int32_t))};
    check(antloci_colony_run(NULL, &options, &problem, &result));
    return result.score;
}

/* The pedigree jobs start with sires and dams. */
static antloci_pedigree pedigree_of(const array *in)
{
    return (antloci_pedigree){LENGTH(in[0], int32_t), in[0].data, in[1].data, NULL};
}

static double inbreeding(const array *in)
{
    antloci_pedigree pedigree = pedigree_of(in);
    double *coefficients = take(pedigree.n_animals, sizeof(double));
    check(antloci_inbreeding(NULL, &pedigree, coefficients));
    return mean(coefficients, pedigree.n_animals);
}

static double plan(const array *in)
{
    antloci_pedigree pedigree = pedigree_of(in);
    int32_t picks = pedigree.n_animals / 20;
    antloci_plan_request request = {.budget = picks};
    antloci_plan chosen = {take(picks, sizeof(int32_t)), take(picks, sizeof(double)),
                           .capacity = picks};
    check(antloci_plan_variance(NULL, &pedigree, &request, &chosen));
    return mean(chosen.gains, chosen.length);
}

/* Then the genotyped animals, their calls, and any positions. */
static double peel(const array *in)
{
    antloci_pedigree pedigree = pedigree_of(in);
    int32_t samples = LENGTH(in[2], int32_t), loci = (int32_t)(in[3].bytes / samples);
    antloci_calls calls = {samples, loci, in[2].data, in[3].data, 0};
    antloci_peel_options options;
    antloci_peel_defaults(&options);
    options.position = in[4].data;
    antloci_peel_result result = {take((size_t)pedigree.n_animals * loci, 3 * sizeof(float)),
                                  .frequency = take(loci, sizeof(double))};
    check(antloci_peel(NULL, &pedigree, &calls, &options, &result));
    return mean(result.frequency, loci);
}

/* Packed calls, and status. */
static double pairs(const array *in)
{
    int32_t samples = LENGTH(in[1], int8_t), snps = (int32_t)(in[0].bytes / ((samples + 3) / 4));
    antloci_study *study;
    check(antloci_study_create(NULL, in[0].data, snps, samples, in[1].data, NULL, &study));
    antloci_hit hits[10];
    int32_t count;
    check(antloci_scan_sets(NULL, study, &(antloci_scan_options){.order = 2, .top = 10}, hits,
                            &count));
    antloci_study_free(study);
    return hits->statistic;
}

/* An F2's calls, their positions on one chromosome, and a trait. */
static double qtl(const array *in)
{
    int32_t markers = LENGTH(in[1], double), individuals = LENGTH(in[2], double);
    int32_t *marker_at = take(markers, sizeof *marker_at);
    for (int32_t marker = 0; marker < markers; marker++)
        marker_at[marker] = marker;
    antloci_chromosome chromosome = {.kind = ANTLOCI_F2,
                                     .n_individuals = individuals,
                                     .n_markers = markers,
                                     .n_positions = markers,
                                     .error_rate = 1e-4,
                                     .calls = in[0].data,
                                     .positions = in[1].data,
                                     .marker_at = marker_at};
    double *probabilities = take((size_t)markers * individuals, 3 * sizeof(double));
    check(antloci_genotype_probabilities(NULL, &chromosome, probabilities, NULL));
    antloci_qtl_model model = {.n_individuals = individuals,
                               .n_positions = markers,
                               .n_states = 3,
                               .probabilities = probabilities};
    double *lod = take(markers, sizeof *lod), *maxima = take(PERMUTATIONS, sizeof *maxima);
    antloci_qtl_permutations permutations = {.seed = 1, .count = PERMUTATIONS};
    check(antloci_qtl_scan(NULL, &model, in[2].data, 1, &permutations, lod, maxima));
    double highest = 0;
    for (int32_t marker = 0; marker < markers; marker++)
        highest = fmax(highest, lod[marker]);
    return highest;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        double (*run)(const array *);
    } jobs[] = {{"colony", colony}, {"inbreeding", inbreeding}, {"plan", plan},
                {"peel", peel},     {"pairs", pairs},           {"qtl", qtl}};
    array in[MOST_ARRAYS] = {0};
    for (array *a = in; a < in + MOST_ARRAYS && fread(&a->bytes, sizeof a->bytes, 1, stdin); a++)
        if (!fread(a->data = take(a->bytes, 1), a->bytes, 1, stdin))
            check(ANTLOCI_BAD_ARGUMENT);
    for (size_t job = 0; argc == 2 && job < sizeof jobs / sizeof *jobs; job++)
        if (!strcmp(argv[1], jobs[job].name)) {
            clock_t started = clock();
            double answer = jobs[job].run(in);
            printf("%.6f %.17g\n", (double)(clock() - started) / CLOCKS_PER_SEC, answer);
            return 0;
        }
    check(ANTLOCI_BAD_ARGUMENT);
}
