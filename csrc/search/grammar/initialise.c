/* Sensible initialisation: derive a sentence at random, and write the codons that spell it. Unless
 * all trees are to be full, depths are ramped and half of the trees recurse as long as they may. */
#include "search/grammar/grammar.h"

typedef struct derivation {
    const antloci_rules *rules;
    antloci_random *random;
    int is_full;
    int32_t spare; /* codons beyond the least that would finish the sentence */
} derivation;

/* How well a production suits a rule that has `depth` levels left; 0 if it cannot be afforded. */
static int suitability(const derivation *tree, const antloci_rule *rule, uint32_t choice,
                       int32_t depth)
{
    antloci_need need = tree->rules->productions[rule->first + (int32_t)choice].need;
    int32_t extra = need.codons - rule->need.codons;
    if (extra > tree->spare)
        return 0;
    if (need.depth > depth)
        return extra == 0;
    return 2 + (tree->is_full && !need.is_bounded);
}

static uint32_t choose_production(derivation *tree, const antloci_rule *rule, int32_t depth)
{
    if (rule->choices == 1)
        return 0;
    /* Most rules are free to take any choice, so one is tried before they are all compared. */
    uint32_t choice = antloci_random_below(tree->random, rule->choices), count = 0;
    int best = 2 + (tree->is_full && !rule->need.is_bounded);
    if (suitability(tree, rule, choice, depth) < best) {
        best = 0;
        for (uint32_t other = 0; other < rule->choices; other++) {
            int suits = suitability(tree, rule, other, depth);
            count = suits > best ? 1 : count + (suits == best);
            best = suits > best ? suits : best;
        }
        uint32_t skip = antloci_random_below(tree->random, count);
        for (choice = 0; suitability(tree, rule, choice, depth) < best || skip--;)
            choice++;
    }
    tree->spare -=
        tree->rules->productions[rule->first + (int32_t)choice].need.codons - rule->need.codons;
    return choice;
}

static uint32_t choose_listed(const antloci_rule *rule, const int32_t *favoured, int32_t count,
                              antloci_random *random)
{
    uint32_t choice = antloci_random_below(random, rule->choices), seen = 0;
    for (int32_t i = 0; favoured && i < count; i++) {
        uint32_t place = (uint32_t)favoured[i] - (uint32_t)rule->first;
        if (place < rule->choices && antloci_random_below(random, ++seen) == 0)
            choice = place;
    }
    return choice;
}

/* Appends any one of the numbers that map to `choice`. */
static void spell(const antloci_rule *rule, uint32_t choice, antloci_random *random,
                  antloci_genome *genome)
{
    if (!rule->width)
        return;
    uint32_t largest = UINT32_MAX >> (32 - 8 * rule->width);
    uint32_t spellings = (largest - choice) / rule->choices + 1;
    uint32_t number = choice + rule->choices * antloci_random_below(random, spellings);
    for (int32_t i = rule->width - 1; i >= 0; i--)
        genome->codons[genome->size++] = (uint8_t)(number >> 8 * i);
}

void antloci_initialise(const antloci_rules *rules, const antloci_evolution_options *options,
                        const int32_t *favoured, antloci_random *random, antloci_pending *stack,
                        antloci_genome *genome)
{
    static const int32_t start = ~0;
    antloci_need least = rules->rules[0].need;
    int32_t ramp = options->depth > least.depth ? options->depth - least.depth : 0;
    int32_t depth = least.depth + (int32_t)antloci_random_below(random, (uint32_t)ramp + 1);
    derivation tree = {rules, random, (int)antloci_random_below(random, 2),
                       options->max_size - least.codons};
    if (options->full_trees) {
        depth = least.depth + ramp;
        tree.is_full = 1;
    }
    genome->size = 0;
    stack[0] = (antloci_pending){&start, &start + 1};
    for (int32_t level = 0, symbols = 1; level >= 0 && symbols < ANTLOCI_MAX_SYMBOLS;) {
        if (stack[level].next == stack[level].end) {
            level--;
            continue;
        }
        int32_t symbol = *stack[level].next++;
        symbols++;
        if (symbol >= 0)
            continue;
        const antloci_rule *rule = &rules->rules[~symbol];
        uint32_t choice = rule->is_list
                              ? choose_listed(rule, favoured, options->favoured_width, random)
                              : choose_production(&tree, rule, depth - level);
        spell(rule, choice, random, genome);
        if (!rule->is_list) {
            const antloci_production *chosen = &rules->productions[rule->first + (int32_t)choice];
            stack[++level] = (antloci_pending){chosen->symbols, chosen->end};
        }
    }
    while (genome->size < options->min_size)
        genome->codons[genome->size++] = (uint8_t)antloci_random_bits(random);
}
