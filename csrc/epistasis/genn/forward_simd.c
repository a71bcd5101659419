/* The forward pass of evolution: single precision, straight from packed genotypes. */
#include <math.h>

#include "base/popcount.h"
#include "epistasis/genn/cohort.h"

typedef uint32_t u32_lanes ANTLOCI_VECTOR(uint32_t);

enum { VECTORS = ANTLOCI_BLOCK / 8, FIRST = -1 };

/* The entries of `table` for samples 0 to 7 of a word of codes, or if `upper`, for 8 to 15. */
ANTLOCI_INLINE f32x8 look_up(f32x8 table, int32_t codes, int upper)
{
    i32x8 shifted = ((i32x8){0} + codes) >> ((i32x8){0, 2, 4, 6, 8, 10, 12, 14} + 16 * upper);
#ifdef __AVX2__
    return (f32x8)_mm256_permutevar_ps((__m256)table, (__m256i)shifted);
#else
    f32x8 found;
    for (int lane = 0; lane < 8; lane++)
        found[lane] = table[shifted[lane] & 3];
    return found;
#endif
}

ANTLOCI_INLINE uint8_t bits_of(i32x8 comparison)
{
#ifdef __AVX2__
    return (uint8_t)_mm256_movemask_ps((__m256)comparison);
#else
    int bits = 0;
    for (int lane = 0; lane < 8; lane++)
        bits |= comparison[lane] & 1 << lane;
    return (uint8_t)bits;
#endif
}

ANTLOCI_INLINE void join(int operation, f32x8 *total, f32x8 term)
{
    if (operation == ANTLOCI_DIVIDE)
        *total = f32x8_select(term == 0, f32x8_all(1), *total / term);
    else if (operation == ANTLOCI_MULTIPLY)
        *total *= term;
    else if (operation == ANTLOCI_ADD)
        *total += term;
    else
        *total = term;
}

ANTLOCI_INLINE f32x8 within(f32x8 x, float least, float most)
{
    return f32x8_min(f32x8_max(x, f32x8_all(least)), f32x8_all(most));
}

/* exp(-total), for totals within +-87. Most of evolution's time is spent here, so it takes fewer
 * steps than f32x8_exp; its relative error is under 2e-7 near zero, and grows with the total. */
ANTLOCI_INLINE f32x8 odds_against(f32x8 total)
{
    /* Adding 1.5 x 2^23 rounds to an integer and leaves it in the low bits. */
    f32x8 twos = total * -1.44269504f, shifted = twos + 12582912.0f;
    f32x8 r = twos - (shifted - 12582912.0f), z = r * r;
    f32x8 tail = (0.240222373f + r * 0.0555089347f) + z * (0.00967174403f + r * 0.00132186978f);
    f32x8 power = (1.0f + r * 0.693146855f) + z * tail;
    return (f32x8)((u32_lanes)power + ((u32_lanes)shifted << 23));
}

ANTLOCI_INLINE f32x8 table_of(const float *values, float weight)
{
    return weight * (f32x8){values[0], values[1], values[2], values[3],
                            values[0], values[1], values[2], values[3]};
}

ANTLOCI_INLINE void join_codes(int operation, f32x8 *totals, int vectors, f32x8 table,
                               const uint8_t *column)
{
    for (int v = 0; v < vectors; v += 2) {
        int32_t codes;
        memcpy(&codes, column + 2 * v, sizeof codes);
        join(operation, &totals[v], look_up(table, codes, 0));
        join(operation, &totals[v + 1], look_up(table, codes, 1));
    }
}

/* `column` holds codes if there are `values` for them, and otherwise floats. */
ANTLOCI_INLINE void join_input(int operation, f32x8 *totals, int vectors, float weight,
                               const void *column, const float *values)
{
    if (values)
        join_codes(operation, totals, vectors, table_of(values, weight), column);
    else
        for (int v = 0; v < vectors; v++)
            join(operation, &totals[v], weight * ((const f32x8 *)column)[v]);
}

/* Whether a node is a sum of SNPs, small enough that its odds cannot overflow. */
static int is_modest_sum(const antloci_network *network, const antloci_network_inputs *inputs,
                         int32_t node)
{
    double reach = 0;
    for (int32_t input = network->first_input[node]; input < network->first_input[node + 1];
         input++) {
        if (network->sources[input] < 0 || !inputs->values[input])
            return 0;
        reach += 2 * fabs(network->weights[input]);
    }
    return network->operations[node] <= ANTLOCI_SUBTRACT && reach <= 80;
}

/* The odds of a sum are the product of its terms' odds, and a SNP's term has only four values; so
 * no sample needs an exponential of its own. */
ANTLOCI_INLINE void run_modest_sum(const antloci_network *network,
                                   const antloci_network_inputs *inputs, int32_t node, size_t block,
                                   int vectors, f32x8 *odds)
{
    int32_t first = network->first_input[node];
    float sign = network->operations[node] == ANTLOCI_SUBTRACT ? -1 : 1;
    for (int32_t input = first; input < network->first_input[node + 1]; input++) {
        float weight = (input == first ? 1 : sign) * (float)network->weights[input];
        f32x8 table = odds_against(table_of(inputs->values[input], weight));
        const uint8_t *column =
            (const uint8_t *)inputs->columns[input] + block * ANTLOCI_BLOCK_BYTES;
        if (input == first)
            join_codes(FIRST, odds, vectors, table, column);
        else
            join_codes(ANTLOCI_MULTIPLY, odds, vectors, table, column);
    }
    for (int v = 0; v < vectors; v++)
        odds[v] = 1 / (1 + within(odds[v], 0, (float)exp(ANTLOCI_SIGMOID_LIMIT)));
}

int ANTLOCI_KERNEL(antloci_classify_block)(const antloci_network *network,
                                           const antloci_network_inputs *inputs, int32_t block,
                                           int rows, uint8_t *is_case)
{
    _Alignas(32) f32x8 outputs[ANTLOCI_MAX_NODES][VECTORS];
    f32x8 broken = {0};
    int vectors = (rows + 15) / 16 * 2;
    for (int32_t node = 0; node < network->n_nodes; node++) {
        f32x8 *totals = outputs[node];
        if (node < network->n_nodes - 1 && is_modest_sum(network, inputs, node)) {
            run_modest_sum(network, inputs, node, (size_t)block, vectors, totals);
            continue;
        }
        int32_t operation = network->operations[node], first = network->first_input[node];
        for (int32_t input = first; input < network->first_input[node + 1]; input++) {
            const float *values = NULL;
            const void *column;
            if (network->sources[input] < 0) {
                column = outputs[~network->sources[input]];
            } else {
                values = inputs->values[input];
                size_t bytes = values ? ANTLOCI_BLOCK_BYTES : ANTLOCI_BLOCK * sizeof(float);
                column = (const uint8_t *)inputs->columns[input] + block * bytes;
            }
            float weight = (float)network->weights[input];
            if (input == first)
                join_input(FIRST, totals, vectors, weight, column, values);
            else if (operation == ANTLOCI_DIVIDE)
                join_input(ANTLOCI_DIVIDE, totals, vectors, weight, column, values);
            else if (operation == ANTLOCI_MULTIPLY)
                join_input(ANTLOCI_MULTIPLY, totals, vectors, weight, column, values);
            else
                join_input(ANTLOCI_ADD, totals, vectors,
                           operation == ANTLOCI_SUBTRACT ? -weight : weight, column, values);
        }
        /* Zero times anything but a finite number is NaN. */
        if (node < network->n_nodes - 1) {
            for (int v = 0; v < vectors; v++) {
                broken = (f32x8)((i32x8)broken | (i32x8)(totals[v] * 0));
                totals[v] = 1 / (1 + odds_against(within(totals[v], -ANTLOCI_SIGMOID_LIMIT,
                                                         ANTLOCI_SIGMOID_LIMIT)));
            }
        } else {
            for (int v = 0; v < vectors; v++) {
                broken = (f32x8)((i32x8)broken | (i32x8)(totals[v] * 0));
                is_case[v] = bits_of(totals[v] > (float)-network->bias);
            }
        }
    }
    return !bits_of(broken != 0);
}

int ANTLOCI_KERNEL(antloci_classify_samples)(const antloci_network *network,
                                             const antloci_network_inputs *inputs, int32_t blocks,
                                             const u64x4 *masks, int32_t called[2])
{
    called[0] = called[1] = 0;
    for (int32_t block = 0; block < blocks; block++) {
        uint64_t is_case[ANTLOCI_BLOCK / 64];
        if (!ANTLOCI_KERNEL(antloci_classify_block)(network, inputs, block, ANTLOCI_BLOCK,
                                                    (uint8_t *)is_case))
            return 0;
        for (int group = 0; group < 2; group++)
            called[group] += antloci_popcount_both(
                is_case, (const uint64_t *)&masks[group * blocks + block], ANTLOCI_BLOCK / 64);
    }
    return 1;
}
