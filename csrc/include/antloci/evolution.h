/* Grammatical evolution: a genetic algorithm whose genomes spell sentences of a grammar. */
#ifndef ANTLOCI_EVOLUTION_H
#define ANTLOCI_EVOLUTION_H

#include "antloci/base.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    ANTLOCI_MAX_CODONS = 16384,    /* in a genome */
    ANTLOCI_MAX_SYMBOLS = 65536,   /* rules and terminals in one derivation; more is invalid */
    ANTLOCI_MAX_CHOICES = 1 << 24, /* in one rule */
};

/* Rule 0 is the start. A rule either has productions, or is a list: a run of terminals, of which
 * it picks one. Every rule must be able to end.
 *
 * Mapping expands the leftmost rule. A rule with one choice reads nothing, and one with up to 16
 * productions reads one codon. Any other reads, as one big-endian number, the fewest codons that
 * have 256 values for each choice, so that no choice is favoured by more than 0.4%. The choice is
 * that number modulo the count of choices. */
typedef struct antloci_grammar {
    int32_t n_rules, n_terminals;
    const int32_t *first_production; /* n_rules + 1, rising from 0 */
    const int32_t *first_symbol;     /* productions + 1, rising from 0 */
    const int32_t *symbols;          /* a terminal's number, or -1 - a rule's */
    const int32_t *lists;            /* n_rules x 2: first terminal and count; or 0, 0 */
} antloci_grammar;

typedef struct antloci_sentence {
    int32_t *terminals; /* room for ANTLOCI_MAX_SYMBOLS */
    int32_t length;     /* -1 if the genome ran out */
    int32_t codons;     /* how many were read, counting each pass */
} antloci_sentence;

/* Translates a genome, which is read again from its start at most `wraps` times (0 to 100). */
ANTLOCI_API antloci_status antloci_grammar_map(const antloci_grammar *grammar,
                                               const uint8_t *genome, int32_t size, int32_t wraps,
                                               antloci_sentence *sentence);

typedef enum antloci_selection {
    ANTLOCI_SELECT_TOURNAMENT, /* the fittest of `tournament` genomes */
    ANTLOCI_SELECT_RANK,       /* in proportion to rank; equal scores share one */
    ANTLOCI_SELECT_ROULETTE,   /* in proportion to the lead over the worst valid genome */
    ANTLOCI_SELECT_UNIFORM     /* any valid genome */
} antloci_selection;

typedef struct antloci_evolution_options {
    uint64_t seed;
    int32_t population;  /* on each island; its best always survives */
    int32_t generations; /* after the first, which is initialised sensibly */
    int32_t islands;
    int32_t migration; /* generations between copies of each island's best to all the others */
    double crossover;  /* the chance that a child has two parents */
    double mutation;   /* the chance that a bit flips */
    int32_t selection; /* an antloci_selection */
    int32_t tournament;
    int32_t min_size, max_size; /* codons */
    int32_t wraps;
    int32_t depth;         /* of the deepest initial derivation, in rules */
    int32_t full_trees;    /* nonzero: all go that deep; zero: ramped half-and-half */
    int32_t random_search; /* nonzero: initialise every generation afresh */
    /* Optional, n_favoured x favoured_width terminals, padded with -1. An initial genome for each
     * row takes only these from any list that holds one of them. Rows are dealt to the islands. */
    const int32_t *favoured;
    int32_t n_favoured, favoured_width;
} antloci_evolution_options;

/* Larger is better; anything but a finite number marks the sentence invalid. It must depend only
 * on the sentence, since scores are remembered. Calls with different `thread`, which is below the
 * context's thread count, may run at once. */
typedef double antloci_sentence_score(void *data, const int32_t *terminals, int32_t length,
                                      int32_t thread);

/* The columns of the history. Means are over the valid genomes, apart from the total size. */
enum {
    ANTLOCI_HISTORY_BEST, /* so far */
    ANTLOCI_HISTORY_MEAN,
    ANTLOCI_HISTORY_TOTAL_SIZE,
    ANTLOCI_HISTORY_EFFECTIVE_SIZE,
    ANTLOCI_HISTORY_VALID, /* a share */
    ANTLOCI_HISTORY_COLUMNS
};

typedef struct antloci_evolution_result {
    uint8_t *genome;      /* room for max_size: the best of all generations */
    double *history;      /* optional, (generations + 1) x ANTLOCI_HISTORY_COLUMNS */
    int32_t *occurrences; /* optional, (generations + 1) x n_terminals: uses in valid genomes */
    double score;
    int64_t evaluations; /* calls of the score */
    int32_t size;        /* of the genome; 0 if none was ever valid */
} antloci_evolution_result;

ANTLOCI_API void antloci_evolution_defaults(antloci_evolution_options *options);

ANTLOCI_API antloci_status antloci_evolve(const antloci_context *context,
                                          const antloci_grammar *grammar,
                                          const antloci_evolution_options *options,
                                          antloci_sentence_score *score, void *data,
                                          antloci_evolution_result *result);

#ifdef __cplusplus
}
#endif
#endif
