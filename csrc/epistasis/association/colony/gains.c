#include "epistasis/association/colony/gains.h"

#include <stdlib.h>

#include "antloci/colony.h"
#include "base/parallel.h"
#include "base/random.h"
#include "epistasis/association/colony/evidence.h"

enum { ANTS = 32, FEWEST_ANTS = 32, SETUP_COST = 256 /* of an ant, in sets */, REDRAWS = 4 };

/* These two share the family-wise error among single SNPs and larger sets. Permutations keep it
 * exact whatever they are; they decide only where the power goes. */
static const double PARTNER_DISCOUNT = 2.5; /* off the log of the number of choices, a partner */
static const double LEAST_CHARGE = 1.5;     /* for a set, against a SNP alone */

static const double FIRST_PHEROMONE = 0.1; /* of a SNP that shows nothing alone */

/* Pearson's statistic picks the sets that are weighed; it can fall this far below the deviance. */
static const double SCREEN_SLACK = 0.75;

typedef struct ranked {
    double score;
    int32_t snp;
} ranked;

typedef struct search {
    const antloci_context *context;
    antloci_gains *gains;
    int32_t n_snps, size;           /* the size of the sets in hand */
    double charge[ANTLOCI_MAX_SET]; /* for choosing this many partners */
    antloci_crossing crossing;
    antloci_grouping grouping;
    int in_turn;
    int32_t next[ANTLOCI_MAX_SET]; /* in turn: the next partners */
    ranked *order;                 /* otherwise: SNPs by score, and how many have led an ant */
    int64_t n_led, n_tried;
    uint64_t *tried; /* a hash table of partners */
    size_t slots;
    double best, credit[ANTLOCI_MAX_SET]; /* of the ant in hand */
} search;

static double log_choose(double items, int size)
{
    double sum = 0;
    for (int i = 0; i < size; i++)
        sum += log((items - i) / (i + 1));
    return sum;
}

/* What a member adds: the set's evidence, less that of whichever part of the rest explains most of
 * it, and a charge for having searched for the others. So a strong SNP lends its partner nothing,
 * and a partner that stands out alone costs almost nothing to find. */
static double gain_of(const search *s, const double *evidence, int member)
{
    int all = (1 << s->size) - 1, rest = all & ~(1 << member);
    double explained = s->charge[s->size - 1];
    for (int part = rest; part; part = (part - 1) & rest)
        explained = fmax(explained, evidence[part] + s->charge[__builtin_popcount(rest & ~part)]);
    return evidence[all] - explained;
}

/* Weighs the partners with one SNP of the tile in hand, and credits every member. */
static void weigh(search *s, int32_t *set, int32_t snp, int32_t *leader)
{
    double evidence[1 << ANTLOCI_MAX_SET], gains[ANTLOCI_MAX_SET];
    ANTLOCI_DISPATCH(s->context, antloci_weigh_set)(&s->grouping, &s->crossing, snp % ANTLOCI_TILE,
                                                    evidence);
    set[s->size - 1] = snp;
    for (int member = 0; member < s->size; member++) {
        gains[member] = gain_of(s, evidence, member);
        if (gains[member] <= s->gains->score[set[member]])
            continue;
        s->gains->score[set[member]] = gains[member];
        int32_t *partners = s->gains->partners + (size_t)set[member] * ANTLOCI_MAX_SET;
        for (int i = 0; i < s->size - 1; i++)
            partners[i] = set[i + (i >= member)];
    }
    if (gains[s->size - 1] > s->best) {
        s->best = gains[s->size - 1];
        memcpy(s->credit, gains, sizeof gains);
        *leader = snp;
    }
}

/* The least screen with which a set could give a SNP a score that matters. */
static float least_screen(const search *s)
{
    const antloci_crossing *crossing = &s->crossing;
    double partners_gain = 0, df = 0;
    for (int32_t cell = 0; cell < crossing->n_cells; cell++) {
        const int32_t *totals = crossing->totals[cell];
        double samples = totals[ANTLOCI_CONTROLS] + totals[ANTLOCI_CASES];
        double expected = crossing->outcome->lowest * samples +
                          crossing->outcome->step * totals[ANTLOCI_GRADE_SUM];
        df += (crossing->tiles->levels - 1) * (totals[ANTLOCI_CONTROLS] && totals[ANTLOCI_CASES]);
        partners_gain += antloci_group_gain(f64x4_all(samples), f64x4_all(totals[ANTLOCI_CASES]),
                                            f64x4_all(expected))[0];
    }
    /* The cheaper model is the corner, and the other cells add some of their df by chance. */
    double corner_cost = s->size * log(2 * crossing->tiles->levels - 2) + 1;
    double needed =
        log(s->n_snps) - 1 + fmax(s->charge[s->size - 1] + corner_cost - partners_gain, 0);
    return (float)(SCREEN_SLACK * (2 * needed + df));
}

static int holds(const int32_t *snps, int count, int32_t snp)
{
    while (count && snps[count - 1] != snp)
        count--;
    return count > 0;
}

/* Tries each SNP from `first` on in the set's last place, and returns the best, or -1. */
static int32_t complete(search *s, int32_t *set, int32_t first)
{
    int32_t leader = -1;
    float screen[ANTLOCI_TILE];
    antloci_choose_partners(&s->crossing, set, s->size - 1);
    float least = s->size > 1 ? least_screen(s) : -INFINITY;
    s->best = -INFINITY;
    for (int32_t tile = first / ANTLOCI_TILE; tile <= (s->n_snps - 1) / ANTLOCI_TILE; tile++) {
        ANTLOCI_DISPATCH(s->context, antloci_cross_tile)(&s->crossing, tile, first, screen);
        int any = 0;
        for (int lane = 0; lane < ANTLOCI_TILE; lane++)
            any |= screen[lane] >= least;
        for (int lane = 0; any && lane < ANTLOCI_TILE; lane++) {
            int32_t snp = tile * ANTLOCI_TILE + lane;
            if (screen[lane] >= least && snp >= first && snp < s->n_snps &&
                !holds(set, s->size - 1, snp))
                weigh(s, set, snp, &leader);
        }
    }
    return leader;
}

/* Takes partners in rising order, so that each set is met once. Returns 0 when all are taken. */
static int take_turn(search *s, int32_t *partners)
{
    int count = s->size - 1, slot = count - 1;
    if (s->next[slot] >= s->n_snps - 1)
        return 0;
    memcpy(partners, s->next, count * sizeof *partners);
    while (slot > 0 && s->next[slot] + count - slot >= s->n_snps - 1)
        slot--;
    for (s->next[slot]++; ++slot < count;)
        s->next[slot] = s->next[slot - 1] + 1;
    return 1;
}

/* Notes the partners, and returns whether they are new. */
static int is_new(search *s, const int32_t *partners)
{
    uint64_t key = 0;
    for (int i = 0; i < s->size - 1; i++)
        key += antloci_mix((uint64_t)partners[i]);
    size_t slot = key % s->slots;
    for (key |= 1; s->tried[slot]; slot = (slot + 1) % s->slots)
        if (s->tried[slot] == key)
            return 0;
    s->tried[slot] = key;
    s->n_tried++;
    return 1;
}

/* Every second ant starts from the next best SNP and its best set; the others, and any place that
 * is left, go by pheromone. Returns 0 if it found no partners that are new. */
static int draw_partners(search *s, antloci_ant *ant, const antloci_subset *subset)
{
    for (int tries = 0; tries < REDRAWS; tries++) {
        int32_t *partners = subset->items, count = 0;
        if ((subset->ant + tries) % 2 == 0) {
            int32_t snp = s->order[s->n_led++ % s->n_snps].snp;
            const int32_t *known = s->gains->partners + (size_t)snp * ANTLOCI_MAX_SET;
            for (; snp >= 0 && count < s->size - 1; snp = known[count++])
                antloci_ant_exclude(ant, partners[count] = snp);
        }
        for (; count < s->size - 1; count++)
            if ((partners[count] = antloci_ant_draw(ant)) < 0)
                return 0;
        if (is_new(s, partners))
            return 1;
    }
    return 0;
}

static antloci_status build(void *data, antloci_ant *ant, antloci_subset *subset)
{
    search *s = data;
    if (s->in_turn ? take_turn(s, subset->items) : draw_partners(s, ant, subset)) {
        int32_t last = complete(s, subset->items, s->in_turn ? subset->items[s->size - 2] + 1 : 0);
        subset->items[s->size - 1] = last;
        subset->length = last < 0 ? 0 : s->size;
    }
    return antloci_poll(s->context, -1);
}

static double score(void *data, const antloci_subset *subset)
{
    const search *s = data;
    for (int member = 0; member < s->size; member++)
        subset->credit[member] = fmax(s->credit[member], 0);
    return s->best;
}

static int compare_best_first(const void *a, const void *b)
{
    const ranked *x = a, *y = b;
    return x->score != y->score ? (x->score < y->score) - (x->score > y->score) : x->snp - y->snp;
}

static antloci_status send_ants(search *s, const antloci_gain_options *options,
                                antloci_arena *arena)
{
    double sets = exp(log_choose(s->n_snps, s->size)), budget = (double)options->evaluations;
    double turns = round(exp(log_choose(s->n_snps - 1, s->size - 1)));
    s->in_turn = fmax(sets, turns * SETUP_COST) <= budget || turns <= FEWEST_ANTS;
    double ants = s->in_turn ? turns : fmax(budget / fmax(s->n_snps, SETUP_COST), FEWEST_ANTS);
    s->n_led = s->n_tried = 0;
    for (int i = 0; i < s->size - 1; i++)
        s->next[i] = i;
    if (!s->in_turn) {
        s->slots = 2 * (size_t)(ants + ANTS);
        if (!(s->tried = ANTLOCI_TAKE(arena, uint64_t, s->slots)))
            return ANTLOCI_NO_MEMORY;
        for (int32_t snp = 0; snp < s->n_snps; snp++)
            s->order[snp] = (ranked){s->gains->score[snp], snp};
        qsort(s->order, s->n_snps, sizeof *s->order, compare_best_first);
    }

    antloci_colony_options colony;
    antloci_colony_defaults(&colony, s->n_snps, s->size);
    colony.ants = ANTS;
    colony.iterations = (int32_t)ceil(ants / ANTS);
    colony.seed = antloci_child_seed(options->seed, (uint64_t)s->size);
    colony.deposit = ANTLOCI_DEPOSIT_SCORE;
    colony.evaporation = s->in_turn ? 0 : 0.02;
    colony.pheromone = s->gains->pheromone;
    int32_t best[ANTLOCI_MAX_SET];
    antloci_colony_result result = {.best = best, .pheromone = s->gains->pheromone};
    antloci_colony_problem problem = {s, .score = score, .build = build, .member_credit = 1};
    antloci_status status = antloci_colony_run(s->context, &colony, &problem, &result);
    /* Partners are a share of all that there are, and a set has `size` ways to be met. */
    double share = (double)s->n_tried / exp(log_choose(s->n_snps, s->size - 1));
    s->gains->covered = s->in_turn ? 1 : 1 - pow(fmax(1 - share, 0), s->size);
    return status;
}

antloci_status antloci_find_gains(const antloci_context *context, const antloci_tiles *tiles,
                                  const antloci_outcome *outcome,
                                  const antloci_gain_options *options, antloci_gains *gains)
{
    int32_t n_snps = tiles->calls.n_snps;
    if (options->size < 1 || options->size > ANTLOCI_MAX_SET || options->size > n_snps ||
        options->evaluations > INT64_C(1) << 40 ||
        !antloci_outcome_is_valid(outcome, tiles->calls.n_samples))
        return ANTLOCI_BAD_ARGUMENT;
    antloci_context serial = antloci_inner_context(context, 0);
    antloci_arena arena = {0};
    search s = {.context = &serial, .gains = gains, .n_snps = n_snps};
    s.order = ANTLOCI_TAKE(&arena, ranked, n_snps);
    antloci_crossing_init(&s.crossing, &arena, tiles, outcome, options->size - 1);
    for (int count = 1; count < options->size; count++)
        s.charge[count] = fmax(log_choose(n_snps, count) - count * PARTNER_DISCOUNT, LEAST_CHARGE);
    memset(gains->score, 0, n_snps * sizeof *gains->score);
    memset(gains->partners, -1, (size_t)n_snps * ANTLOCI_MAX_SET * sizeof *gains->partners);
    gains->covered = 1;

    antloci_status status = ANTLOCI_OK;
    for (s.size = 1; !status && s.size <= options->size; s.size++) {
        antloci_grouping_init(&s.grouping, &arena, tiles->levels, s.size);
        if (arena.failed) {
            status = ANTLOCI_NO_MEMORY;
        } else if (s.size > 1) {
            status = send_ants(&s, options, &arena);
        } else {
            complete(&s, s.next, 0);
            for (int32_t snp = 0; snp < n_snps; snp++)
                gains->pheromone[snp] = FIRST_PHEROMONE + gains->score[snp];
        }
    }
    antloci_arena_free(&arena);
    return status;
}
