/* A neural network as a flat program.
 *
 * A node multiplies each of its inputs by a weight, joins them from left to right by its
 * operation, and passes the total through a sigmoid. A division by zero gives 1. */
#ifndef ANTLOCI_NETWORK_H
#define ANTLOCI_NETWORK_H

#include "base/simd.h"

enum { ANTLOCI_ADD, ANTLOCI_SUBTRACT, ANTLOCI_MULTIPLY, ANTLOCI_DIVIDE };

/* A sigmoid's argument is held within this, so that dividing by a node cannot overflow. */
#define ANTLOCI_SIGMOID_LIMIT 30

/* The bias of an evolved network. Totals of zero are common, and without it rounding would
 * decide their class. */
#define ANTLOCI_EVOLVED_BIAS (-1e-4)

typedef struct antloci_network {
    int32_t n_nodes;      /* each follows those that feed it, so the output node is last */
    int32_t *operations;  /* n_nodes */
    int32_t *first_input; /* n_nodes + 1 */
    int32_t *sources;     /* for each input: a variable's number, or -1 - a node's */
    double *weights;      /* for each input */
    double bias;          /* added to the output node's total */
} antloci_network;

/* What a terminal of the grammar means. The operations above come first, as the names of nodes;
 * the signs of arithmetic follow in the same order. */
enum {
    ANTLOCI_WORD_SIGNS = ANTLOCI_DIVIDE + 1,
    ANTLOCI_WORD_OPEN = ANTLOCI_WORD_SIGNS + ANTLOCI_DIVIDE + 1,
    ANTLOCI_WORD_CLOSE,
    ANTLOCI_WORD_NUMBER,
    ANTLOCI_WORD_VARIABLE
};

/* Terminal n_words + v is the variable v. */
typedef struct antloci_vocabulary {
    int32_t n_words;
    const int32_t *meanings;
    const double *numbers;
} antloci_vocabulary;

enum { ANTLOCI_MAX_NODES = 64, ANTLOCI_MAX_INPUTS = 256 };

typedef struct antloci_compiled {
    antloci_network network; /* points into the arrays below */
    int32_t operations[ANTLOCI_MAX_NODES], first_input[ANTLOCI_MAX_NODES + 1];
    int32_t sources[ANTLOCI_MAX_INPUTS];
    double weights[ANTLOCI_MAX_INPUTS];
} antloci_compiled;

/* Returns zero unless the sentence is one node, of a size within the limits:
 *   node   = operation "(" weight source { weight source } ")"
 *   source = variable | node
 *   weight = number | "-" weight | "(" weight sign weight ")" */
int antloci_compile_network(const antloci_vocabulary *vocabulary, const int32_t *terminals,
                            int32_t length, antloci_compiled *compiled);

/* Distinct combinations of the variables, with how many samples have each. */
typedef struct antloci_network_rows {
    int64_t count;         /* a multiple of four; pad with rows of no samples */
    const double *columns; /* variables x count */
    const double *cases, *samples;
} antloci_network_rows;

typedef struct antloci_tuning {
    double ridge;           /* the loss is the deviance plus this times the squared free weights */
    const uint8_t *is_free; /* for each input; the bias is always free */
    double *variances;      /* out, for each input: of its weight, or 0 if that is not free */
    double loss;            /* out: infinite if the network overflows */
} antloci_tuning;

/* The output node's total for each row, in double precision; `cases` and `samples` are unused. */
ANTLOCI_DECLARE_KERNEL(antloci_status, antloci_network_totals,
                       (const antloci_network *, const antloci_network_rows *, double *totals));

/* Moves the free weights and the bias to a minimum of the loss. */
ANTLOCI_DECLARE_KERNEL(antloci_status, antloci_tune_network,
                       (const antloci_context *, antloci_network *, const antloci_network_rows *,
                        antloci_tuning *));

#endif
