/* The parts of grammatical evolution. */
#ifndef ANTLOCI_GRAMMAR_H
#define ANTLOCI_GRAMMAR_H

#include "antloci/evolution.h"
#include "base/arena.h"
#include "base/random.h"

enum { ANTLOCI_MAX_WRAPS = 100 };

/* The least that finishing a rule or a production takes. */
typedef struct antloci_need {
    int32_t depth, codons;
    int is_bounded; /* no derivation from here recurses */
} antloci_need;

typedef struct antloci_rule {
    uint32_t choices;
    int32_t width; /* the codons that a choice reads */
    int32_t first; /* production, or terminal for a list */
    int is_list;
    antloci_need need;
} antloci_rule;

typedef struct antloci_production {
    const int32_t *symbols, *end;
    antloci_need need;
} antloci_production;

typedef struct antloci_rules {
    antloci_rule *rules;
    antloci_production *productions;
} antloci_rules;

/* Checks a grammar, and works out what mapping and initialisation need to know. */
antloci_status antloci_rules_init(antloci_rules *rules, antloci_arena *arena,
                                  const antloci_grammar *grammar);

/* The symbols that remain of a production that is being expanded. */
typedef struct antloci_pending {
    const int32_t *next, *end;
} antloci_pending;

typedef struct antloci_genome {
    uint8_t *codons;
    int32_t size;
} antloci_genome;

/* In both, `stack` has room for ANTLOCI_MAX_SYMBOLS. */
void antloci_map(const antloci_rules *rules, antloci_genome genome, int32_t wraps,
                 antloci_pending *stack, antloci_sentence *sentence);
/* `favoured` is null, or a row of the options' table. */
void antloci_initialise(const antloci_rules *rules, const antloci_evolution_options *options,
                        const int32_t *favoured, antloci_random *random, antloci_pending *stack,
                        antloci_genome *genome);

/* The weights by which parents are drawn, unless by tournament; invalid genomes score -infinity.
 * `work` holds `count`. */
void antloci_selection_weights(int32_t selection, const double *scores, int32_t count,
                               double *weights, double *work);
void antloci_cross(const antloci_evolution_options *options, antloci_genome mother,
                   antloci_genome father, antloci_random *random, antloci_genome *child);
void antloci_mutate(antloci_genome genome, double rate, antloci_random *random);

#endif
