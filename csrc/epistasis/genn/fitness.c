#include <math.h>

#include "epistasis/genn/cohort.h"

/* In the time that one input takes on one block of samples. */
static const double COUNTING_A_CELL = 0.12, SIGMOID = 4;

antloci_status antloci_fitness_init(const antloci_context *context, antloci_fitness *fitness,
                                    antloci_arena *arena, const int32_t *status)
{
    static const uint8_t code_of_cell[4] = {3, 2, 0, 1};
    fitness->kernels = (antloci_context){.baseline_only = context && context->baseline_only};
    for (int class = 0; class < 2; class++) {
        fitness->class_sizes[class] = 0;
        for (int32_t sample = 0; sample < fitness->cohort.n_samples; sample++)
            fitness->class_sizes[class] += status[sample] == class;
        if (!fitness->class_sizes[class])
            return ANTLOCI_BAD_ARGUMENT;
    }
    memset(fitness->cell_codes, 0, sizeof fitness->cell_codes);
    for (int radix = 3; radix <= 4; radix++)
        for (int cell = 0; cell < ANTLOCI_BLOCK; cell++)
            for (int snp = 0, rest = cell; snp < ANTLOCI_CELL_SNPS; snp++, rest /= radix)
                fitness->cell_codes[radix - 3][snp][cell / 4] |=
                    (uint8_t)(code_of_cell[rest % radix] << 2 * (cell % 4));
    fitness->masks = antloci_group_masks(&fitness->cohort, arena, status, 2, 0);
    fitness->woven_masks = antloci_group_masks(&fitness->cohort, arena, status, 2, 1);
    return arena->failed ? ANTLOCI_NO_MEMORY : ANTLOCI_OK;
}

/* The distinct SNPs that a network reads. */
typedef struct reading {
    int32_t snps[ANTLOCI_MAX_INPUTS];
    int32_t place[ANTLOCI_MAX_INPUTS]; /* for each input that is a SNP: which of those */
    int n_snps, radix, has_covariate;
} reading;

static void find_inputs(const antloci_cohort *cohort, const antloci_network *network,
                        antloci_network_inputs *inputs, reading *read)
{
    read->n_snps = read->has_covariate = 0;
    read->radix = 3;
    for (int32_t input = 0; input < network->first_input[network->n_nodes]; input++) {
        int32_t variable = network->sources[input], snp = variable / 2, place = 0;
        if (variable < 0)
            continue;
        if (snp >= cohort->n_snps) {
            size_t covariate = (size_t)(variable - 2 * cohort->n_snps);
            inputs->columns[input] =
                cohort->covariates + covariate * cohort->blocks * ANTLOCI_BLOCK;
            inputs->values[input] = NULL;
            read->has_covariate = 1;
            continue;
        }
        inputs->columns[input] = antloci_cohort_row(cohort, snp);
        inputs->values[input] = cohort->values + 4 * (size_t)variable;
        for (read->snps[read->n_snps] = snp; read->snps[place] != snp;)
            place++;
        read->place[input] = place;
        read->n_snps += place == read->n_snps;
        read->radix = cohort->incomplete[snp] ? 4 : read->radix;
    }
}

/* The number of genotype cells, if counting and classifying them beats classifying the samples. */
static int cells_worth_using(const antloci_cohort *cohort, const antloci_network *network,
                             const reading *read)
{
    if (read->has_covariate || read->n_snps > ANTLOCI_CELL_SNPS)
        return 0;
    int cells = 1;
    for (int i = 0; i < read->n_snps; i++)
        cells *= read->radix;
    double pass = network->first_input[network->n_nodes] + SIGMOID * (network->n_nodes - 1) + 1;
    double by_cell = cells * (COUNTING_A_CELL * (cohort->blocks + 1) + pass / ANTLOCI_BLOCK);
    return cells <= ANTLOCI_BLOCK && by_cell < pass * cohort->blocks ? cells : 0;
}

static int classify_cells(const antloci_fitness *fitness, const antloci_network *network,
                          antloci_network_inputs *inputs, const reading *read, int cells,
                          int32_t called[2])
{
    uint8_t is_case[ANTLOCI_BLOCK / 8];
    int32_t counts[2 * ANTLOCI_BLOCK];
    for (int32_t input = 0; input < network->first_input[network->n_nodes]; input++)
        if (network->sources[input] >= 0)
            inputs->columns[input] =
                fitness->cell_codes[read->radix - 3][read->n_snps - 1 - read->place[input]];
    if (!ANTLOCI_DISPATCH(&fitness->kernels, antloci_classify_block)(network, inputs, 0, cells,
                                                                     is_case))
        return 0;
    ANTLOCI_DISPATCH(&fitness->kernels, antloci_count_cohort_cells)(
        &fitness->cohort, read->snps, read->n_snps, read->radix, fitness->woven_masks, counts);
    called[0] = called[1] = 0;
    for (int cell = 0; cell < cells; cell++) {
        int chosen = is_case[cell / 8] >> cell % 8 & 1;
        called[0] += chosen * counts[2 * cell];
        called[1] += chosen * counts[2 * cell + 1];
    }
    return 1;
}

double antloci_network_fitness(void *data, const int32_t *terminals, int32_t length, int32_t thread)
{
    (void)thread;
    const antloci_fitness *fitness = data;
    const antloci_cohort *cohort = &fitness->cohort;
    antloci_compiled compiled;
    if (!antloci_compile_network(&fitness->vocabulary, terminals, length, &compiled))
        return NAN;
    const antloci_network *network = &compiled.network;
    antloci_network_inputs inputs;
    reading read;
    find_inputs(cohort, network, &inputs, &read);

    int32_t called[2];
    int cells = cells_worth_using(cohort, network, &read);
    if (!(cells ? classify_cells(fitness, network, &inputs, &read, cells, called)
                : ANTLOCI_DISPATCH(&fitness->kernels, antloci_classify_samples)(
                      network, &inputs, cohort->blocks, fitness->masks, called)))
        return NAN;
    double controls = fitness->class_sizes[0], cases = fitness->class_sizes[1];
    double accuracy = fitness->balanced ? ((controls - called[0]) * cases + called[1] * controls) /
                                              (2 * cases * controls)
                                        : (controls - called[0] + called[1]) / (controls + cases);
    return accuracy - fitness->snp_cost * read.n_snps -
           fitness->input_cost * network->first_input[network->n_nodes];
}
