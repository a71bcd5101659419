#include "search/grammar/grammar.h"

void antloci_map(const antloci_rules *rules, antloci_genome genome, int32_t wraps,
                 antloci_pending *stack, antloci_sentence *sentence)
{
    static const int32_t start = ~0;
    antloci_pending here = {&start, &start + 1}, *top = stack;
    int32_t *terminals = sentence->terminals;
    int32_t length = 0, place = 0, read = 0, readable = genome.size * (wraps + 1);
    sentence->length = -1;
    sentence->codons = 0;
    for (int32_t symbols = 0; symbols < ANTLOCI_MAX_SYMBOLS; symbols++) {
        int32_t symbol = *here.next++;
        if (symbol >= 0) {
            terminals[length++] = symbol;
        } else {
            const antloci_rule *rule = &rules->rules[~symbol];
            if ((read += rule->width) > readable)
                return;
            uint32_t number = 0;
            for (int32_t i = 0; i < rule->width; i++) {
                number = number << 8 | genome.codons[place];
                place = place + 1 < genome.size ? place + 1 : 0;
            }
            int32_t chosen = rule->first + (int32_t)(number % rule->choices);
            if (rule->is_list) {
                terminals[length++] = chosen;
            } else {
                *top = here;
                top += here.next < here.end;
                here.next = rules->productions[chosen].symbols;
                here.end = rules->productions[chosen].end;
            }
        }
        if (here.next < here.end)
            continue;
        if (top == stack) {
            sentence->length = length;
            sentence->codons = read;
            return;
        }
        here = *--top;
    }
}

antloci_status antloci_grammar_map(const antloci_grammar *grammar, const uint8_t *genome,
                                   int32_t size, int32_t wraps, antloci_sentence *sentence)
{
    if ((size && !genome) || size < 0 || size > ANTLOCI_MAX_CODONS || wraps < 0 ||
        wraps > ANTLOCI_MAX_WRAPS || !sentence || !sentence->terminals)
        return ANTLOCI_BAD_ARGUMENT;
    antloci_arena arena = {0};
    antloci_rules rules;
    antloci_pending *stack = ANTLOCI_TAKE(&arena, antloci_pending, ANTLOCI_MAX_SYMBOLS);
    antloci_status status = antloci_rules_init(&rules, &arena, grammar);
    if (!status)
        antloci_map(&rules, (antloci_genome){(uint8_t *)genome, size}, wraps, stack, sentence);
    antloci_arena_free(&arena);
    return status;
}
