#include "search/grammar/grammar.h"

enum { ONE_CODON_CHOICES = 16, ENDLESS = 1 << 29 };

static int32_t codons_for(uint32_t choices, int is_list)
{
    if (choices == 1 || (!is_list && choices <= ONE_CODON_CHOICES))
        return choices > 1;
    return choices <= 1 << 8 ? 2 : choices <= 1 << 16 ? 3 : 4;
}

static int read_rule(const antloci_grammar *grammar, size_t index, antloci_rule *rule)
{
    int64_t first = grammar->first_production[index];
    int64_t written = grammar->first_production[index + 1] - first;
    int64_t start = grammar->lists[2 * index], listed = grammar->lists[2 * index + 1];
    if (written < 0 || listed < 0 || !written == !listed || start < 0 ||
        start + listed > grammar->n_terminals || written + listed > ANTLOCI_MAX_CHOICES)
        return 0;
    rule->choices = (uint32_t)(written + listed);
    rule->is_list = listed > 0;
    rule->first = (int32_t)(listed ? start : first);
    rule->width = codons_for(rule->choices, rule->is_list);
    rule->need = listed ? (antloci_need){1, rule->width, 1} : (antloci_need){ENDLESS, ENDLESS, 0};
    return 1;
}

static int read_production(const antloci_grammar *grammar, int32_t index,
                           antloci_production *production)
{
    int32_t first = grammar->first_symbol[index], end = grammar->first_symbol[index + 1];
    for (int32_t i = first; i < end; i++)
        if (grammar->symbols[i] < -grammar->n_rules || grammar->symbols[i] >= grammar->n_terminals)
            return 0;
    if (end < first)
        return 0;
    *production =
        (antloci_production){.symbols = grammar->symbols + first, .end = grammar->symbols + end};
    return 1;
}

static int32_t least(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

/* Brings a rule's needs up to date with those of the rules that it uses; true if they changed. */
static int update_needs(const antloci_rules *rules, antloci_rule *rule)
{
    antloci_need before = rule->need;
    rule->need.is_bounded = 1;
    for (uint32_t choice = 0; choice < rule->choices; choice++) {
        antloci_production *production = &rules->productions[rule->first + (int32_t)choice];
        antloci_need need = {1, rule->width, 1};
        for (const int32_t *symbol = production->symbols; symbol < production->end; symbol++) {
            if (*symbol >= 0)
                continue;
            antloci_need part =
                ~*symbol == rule - rules->rules ? before : rules->rules[~*symbol].need;
            need.depth = part.depth + 1 > need.depth ? part.depth + 1 : need.depth;
            need.codons = least(need.codons + part.codons, ENDLESS);
            need.is_bounded &= part.is_bounded;
        }
        production->need = need;
        rule->need.depth = least(rule->need.depth, need.depth);
        rule->need.codons = least(rule->need.codons, need.codons);
        rule->need.is_bounded &= need.is_bounded;
    }
    return before.depth != rule->need.depth || before.codons != rule->need.codons ||
           before.is_bounded != rule->need.is_bounded;
}

antloci_status antloci_rules_init(antloci_rules *rules, antloci_arena *arena,
                                  const antloci_grammar *grammar)
{
    if (!grammar || grammar->n_rules < 1 || grammar->n_terminals < 0 || !grammar->lists ||
        !grammar->first_production || !grammar->first_symbol || !grammar->symbols ||
        grammar->first_production[0] || grammar->first_symbol[0] ||
        grammar->first_production[grammar->n_rules] < 0)
        return ANTLOCI_BAD_ARGUMENT;
    int32_t n_rules = grammar->n_rules, n_productions = grammar->first_production[n_rules];
    rules->rules = ANTLOCI_TAKE(arena, antloci_rule, n_rules);
    rules->productions = ANTLOCI_TAKE(arena, antloci_production, n_productions);
    if (arena->failed)
        return ANTLOCI_NO_MEMORY;
    for (int32_t i = 0; i < n_rules; i++)
        if (!read_rule(grammar, (size_t)i, &rules->rules[i]))
            return ANTLOCI_BAD_ARGUMENT;
    for (int32_t i = 0; i < n_productions; i++)
        if (!read_production(grammar, i, &rules->productions[i]))
            return ANTLOCI_BAD_ARGUMENT;

    /* Rules mostly use those that follow them, so going backwards settles in a few rounds. */
    for (int changed = 1; changed;) {
        changed = 0;
        for (int32_t i = n_rules - 1; i >= 0; i--)
            changed |= !rules->rules[i].is_list && update_needs(rules, &rules->rules[i]);
    }
    for (int32_t i = 0; i < n_rules; i++)
        if (rules->rules[i].need.depth >= ENDLESS)
            return ANTLOCI_BAD_ARGUMENT;
    return ANTLOCI_OK;
}
