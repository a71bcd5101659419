#include "epistasis/association/haplotypes.h"

#include <string.h>

#include "base/parallel.h"
#include "base/random.h"

enum { MAX_PAIRS = 1 << 24, MAX_ROUNDS = 5000, ROUNDS_BEFORE_TRIM = 40, SPARE_PAIRS = 4096 };
static const double NEGLIGIBLE = 1e-6; /* the chance of a pair that is dropped */

/* What a call allows, as a bit for each (first allele, second allele): 00, 01, 10 and 11. */
enum { NONE, SECOND_ONLY, FIRST_ONLY, BOTH, EITHER, UNKNOWN, KINDS };
static const uint8_t ALLOWED[KINDS] = {1, 2, 4, 8, 6, 15};

static int kind_of_call(const antloci_calls *calls, const uint8_t *row, int32_t snp, int32_t sample)
{
    static const uint8_t unphased[4] = {UNKNOWN, NONE, EITHER, BOTH};
    int kind = unphased[antloci_call(row, sample) + 1];
    if (!calls->phase)
        return kind;
    int phased = SECOND_ONLY + antloci_first_allele(calls, snp, sample);
    return kind == EITHER ? phased : kind;
}

static int32_t n_pairs(const antloci_haplotypes *state)
{
    return state->first_pair[state->n_patterns];
}

/* Updates the frequencies from the pairs' chances, and returns the largest move. */
static double count_copies(antloci_haplotypes *state, double *copies)
{
    memset(copies, 0, state->count * sizeof *copies);
    for (int32_t pattern = 0; pattern < state->n_patterns; pattern++) {
        double share = state->pattern_size[pattern] / (2.0 * state->n_samples);
        for (int32_t i = state->first_pair[pattern]; i < state->first_pair[pattern + 1]; i++) {
            copies[state->pairs[i].first] += share * state->pairs[i].chance;
            copies[state->pairs[i].second] += share * state->pairs[i].chance;
        }
    }
    double move = 0;
    for (int32_t h = 0; h < state->count; h++) {
        double change = fabs(copies[h] - state->frequency[h]);
        move = change > move ? change : move;
        state->frequency[h] = copies[h] > 1e-100 ? copies[h] : 1e-100; /* never denormal */
    }
    return move;
}

/* Updates the chances from the frequencies; with `scored`, the log-likelihood too. */
static void weigh_pairs(antloci_haplotypes *state, int scored)
{
    state->log_likelihood = 0;
    for (int32_t pattern = 0; pattern < state->n_patterns; pattern++) {
        antloci_haplotype_pair *first = state->pairs + state->first_pair[pattern],
                               *end = state->pairs + state->first_pair[pattern + 1];
        double total = 0;
        for (antloci_haplotype_pair *pair = first; pair < end; pair++)
            total += pair->chance = state->frequency[pair->first] * state->frequency[pair->second] *
                                    (1 + (pair->first != pair->second));
        double scale = 1 / total;
        for (antloci_haplotype_pair *pair = first; pair < end; pair++)
            pair->chance *= scale;
        if (scored)
            state->log_likelihood += state->pattern_size[pattern] * log(total);
    }
}

static antloci_status run_em(const antloci_context *context, antloci_haplotypes *state, int rounds,
                             double tolerance)
{
    double *copies = ANTLOCI_TAKE(&state->arena, double, state->count);
    if (!copies)
        return ANTLOCI_NO_MEMORY;
    int is_certain = n_pairs(state) == state->n_patterns;
    state->converged = 0;
    for (int round = 0; round < rounds && !state->converged; round++) {
        state->converged = count_copies(state, copies) < tolerance || is_certain;
        weigh_pairs(state, state->converged || round == rounds - 1);
        if (n_pairs(state) > SPARE_PAIRS && antloci_poll(context, -1))
            return ANTLOCI_CANCELLED;
    }
    return ANTLOCI_OK;
}

static void drop_unlikely_pairs(antloci_haplotypes *state)
{
    int32_t kept = 0;
    for (int32_t pattern = 0, i = 0; pattern < state->n_patterns; pattern++) {
        int32_t end = state->first_pair[pattern + 1];
        double least = fmin(NEGLIGIBLE, 0.5 / (end - i));
        for (; i < end; i++)
            if (state->pairs[i].chance >= least)
                state->pairs[kept++] = state->pairs[i];
        state->first_pair[pattern + 1] = kept;
    }
}

/* The number of an old haplotype with one more allele; it is listed on first use. */
static int32_t extended(const antloci_haplotypes *old, antloci_haplotypes *next, int32_t *numbers,
                        int32_t haplotype, int allele)
{
    int32_t *number = numbers + 2 * (size_t)haplotype + allele;
    if (!*number) {
        uint8_t *alleles = next->alleles + (size_t)next->count * next->length;
        memcpy(alleles, old->alleles + (size_t)haplotype * old->length, old->length);
        alleles[old->length] = (uint8_t)allele;
        *number = ++next->count;
    }
    return *number - 1;
}

static antloci_status extend_pairs(const antloci_haplotypes *old, antloci_haplotypes *next,
                                   const size_t *origin)
{
    int64_t room = 0;
    for (int32_t pattern = 0; pattern < next->n_patterns; pattern++) {
        const int32_t *span = old->first_pair + origin[pattern] / KINDS;
        room += (int64_t)(span[1] - span[0]) * __builtin_popcount(ALLOWED[origin[pattern] % KINDS]);
    }
    if (room > MAX_PAIRS)
        return ANTLOCI_BAD_ARGUMENT;
    size_t most = 2 * (size_t)old->count;
    int32_t *numbers = ANTLOCI_TAKE(&next->arena, int32_t, most), filled = 0;
    next->alleles = ANTLOCI_TAKE(&next->arena, uint8_t, most * next->length);
    next->frequency = ANTLOCI_TAKE(&next->arena, double, most);
    next->first_pair = ANTLOCI_TAKE(&next->arena, int32_t, (size_t)next->n_patterns + 1);
    next->pairs = ANTLOCI_TAKE(&next->arena, antloci_haplotype_pair, room);
    if (next->arena.failed)
        return ANTLOCI_NO_MEMORY;
    for (int32_t pattern = 0; pattern < next->n_patterns; pattern++) {
        const int32_t *span = old->first_pair + origin[pattern] / KINDS;
        for (int32_t i = span[0]; i < span[1]; i++) {
            antloci_haplotype_pair pair = old->pairs[i];
            int allowed = ALLOWED[origin[pattern] % KINDS];
            if (pair.first == pair.second && (allowed & 6) == 6)
                allowed &= ~4; /* the two orders are one and the same pair */
            for (int alleles = 0; alleles < 4; alleles++)
                if (allowed >> alleles & 1) {
                    antloci_haplotype_pair *longer = next->pairs + filled++;
                    longer->first = extended(old, next, numbers, pair.first, alleles / 2);
                    longer->second = extended(old, next, numbers, pair.second, alleles % 2);
                    longer->chance = pair.chance / __builtin_popcount(allowed);
                }
        }
        next->first_pair[pattern + 1] = filled;
    }
    return ANTLOCI_OK;
}

static antloci_status add_snp(const antloci_calls *calls, int32_t snp, antloci_haplotypes *state)
{
    antloci_haplotypes next = {.length = state->length + 1, .n_samples = state->n_samples};
    size_t most = (size_t)state->n_patterns * KINDS;
    int32_t *numbers = ANTLOCI_TAKE(&next.arena, int32_t, most);
    size_t *origin = ANTLOCI_TAKE(&next.arena, size_t, most);
    next.pattern_size = ANTLOCI_TAKE(&next.arena, int32_t, most);
    next.pattern_of = ANTLOCI_TAKE(&next.arena, int32_t, calls->n_samples);
    const uint8_t *row = antloci_packed_row(calls, snp);
    for (int32_t sample = 0; !next.arena.failed && sample < calls->n_samples; sample++) {
        next.pattern_of[sample] = -1;
        if (state->pattern_of[sample] < 0)
            continue;
        size_t key =
            (size_t)state->pattern_of[sample] * KINDS + kind_of_call(calls, row, snp, sample);
        if (!numbers[key]) {
            origin[next.n_patterns] = key;
            numbers[key] = ++next.n_patterns;
        }
        next.pattern_size[next.pattern_of[sample] = numbers[key] - 1]++;
    }
    antloci_status status =
        next.arena.failed ? ANTLOCI_NO_MEMORY : extend_pairs(state, &next, origin);
    antloci_arena_free(&state->arena);
    *state = next;
    return status;
}

/* With no SNP yet, there is one pattern, and it holds the empty haplotype twice. */
static antloci_status begin(const antloci_calls *calls, const int32_t *snps, int32_t length,
                            int32_t most_missing, antloci_haplotypes *state)
{
    int32_t *missing = state->pattern_of = ANTLOCI_TAKE(&state->arena, int32_t, calls->n_samples);
    state->first_pair = ANTLOCI_TAKE(&state->arena, int32_t, 2);
    state->pairs = ANTLOCI_TAKE(&state->arena, antloci_haplotype_pair, 1);
    state->alleles = ANTLOCI_TAKE(&state->arena, uint8_t, 1);
    if (state->arena.failed)
        return ANTLOCI_NO_MEMORY;
    for (int32_t i = 0; i < length; i++) {
        if (snps[i] < 0 || snps[i] >= calls->n_snps)
            return ANTLOCI_BAD_ARGUMENT;
        const uint8_t *row = antloci_packed_row(calls, snps[i]);
        for (uint32_t byte = 0; 4 * byte < (uint32_t)calls->n_samples; byte++)
            for (uint32_t bits = row[byte] & ~(row[byte] >> 1) & 0x55; bits; bits &= bits - 1) {
                uint32_t sample = 4 * byte + __builtin_ctz(bits) / 2;
                if (sample < (uint32_t)calls->n_samples)
                    missing[sample]++;
            }
    }
    for (int32_t sample = 0; sample < calls->n_samples; sample++) {
        state->n_samples += missing[sample] <= most_missing;
        state->pattern_of[sample] = missing[sample] <= most_missing ? 0 : -1;
    }
    state->count = state->n_patterns = state->first_pair[1] = 1;
    state->pairs[0].chance = 1;
    return ANTLOCI_OK;
}

static antloci_status try_other_starts(const antloci_context *context,
                                       const antloci_phasing *options, antloci_haplotypes *state)
{
    size_t bytes = state->count * sizeof(double);
    double *best = ANTLOCI_TAKE(&state->arena, double, state->count);
    if (!best)
        return ANTLOCI_NO_MEMORY;
    antloci_haplotypes leader = *state;
    memcpy(best, state->frequency, bytes);
    for (int32_t start = 0; start < options->restarts; start++) {
        antloci_random random = antloci_stream(0, (uint64_t)start);
        for (int32_t h = 0; h < state->count; h++)
            state->frequency[h] = exp(antloci_random_normal(&random));
        weigh_pairs(state, 0);
        antloci_status status = run_em(context, state, MAX_ROUNDS, options->tolerance);
        if (status)
            return status;
        if (state->log_likelihood > leader.log_likelihood + 1e-6) {
            leader = *state;
            memcpy(best, state->frequency, bytes);
        }
    }
    memcpy(state->frequency, best, bytes);
    state->converged = leader.converged;
    weigh_pairs(state, 1);
    return ANTLOCI_OK;
}

antloci_status antloci_find_haplotypes(const antloci_context *context, const antloci_calls *calls,
                                       const int32_t *snps, int32_t length,
                                       const antloci_phasing *options, antloci_haplotypes *found)
{
    *found = (antloci_haplotypes){0};
    if (length < 1)
        return ANTLOCI_BAD_ARGUMENT;
    antloci_status status = begin(calls, snps, length, options->most_missing, found);
    for (int32_t i = 0; !status && i < length; i++) {
        if (n_pairs(found) > SPARE_PAIRS + 16 * (int64_t)found->n_patterns) {
            status = run_em(context, found, ROUNDS_BEFORE_TRIM, options->tolerance);
            drop_unlikely_pairs(found);
        }
        if (!status)
            status = add_snp(calls, snps[i], found);
    }
    if (!status)
        status = run_em(context, found, MAX_ROUNDS, options->tolerance);
    if (!status && options->restarts && n_pairs(found) > found->n_patterns)
        status = try_other_starts(context, options, found);
    return status;
}

void antloci_add_case_copies(const antloci_haplotypes *found, const int8_t *status,
                             int32_t n_samples, double *copies)
{
    for (int32_t sample = 0; sample < n_samples; sample++) {
        int32_t pattern = found->pattern_of[sample];
        if (pattern < 0 || status[sample] != 1)
            continue;
        for (int32_t i = found->first_pair[pattern]; i < found->first_pair[pattern + 1]; i++) {
            copies[found->pairs[i].first] += found->pairs[i].chance;
            copies[found->pairs[i].second] += found->pairs[i].chance;
        }
    }
}
