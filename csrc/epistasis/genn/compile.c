/* From a sentence of the grammar to a flat program. */
#include <float.h>
#include <math.h>

#include "epistasis/genn/network.h"

enum { END = -1, MAX_NESTING = 64 };

typedef struct parser {
    const antloci_vocabulary *vocabulary;
    const int32_t *next, *end;
    antloci_network *network;
    int32_t n_inputs, n_waiting; /* read so far, and of those, how many belong to open nodes */
    int32_t waiting_sources[ANTLOCI_MAX_INPUTS];
    double waiting_weights[ANTLOCI_MAX_INPUTS];
} parser;

static int peek(const parser *text)
{
    if (text->next == text->end)
        return END;
    const antloci_vocabulary *words = text->vocabulary;
    return *text->next < words->n_words ? words->meanings[*text->next] : ANTLOCI_WORD_VARIABLE;
}

static int accept(parser *text, int meaning)
{
    int found = peek(text) == meaning;
    text->next += found;
    return found;
}

/* NaN if the text is no weight. */
static double read_weight(parser *text, int nesting)
{
    double sign = 1;
    while (accept(text, ANTLOCI_WORD_SIGNS + ANTLOCI_SUBTRACT))
        sign = -sign;
    if (accept(text, ANTLOCI_WORD_NUMBER))
        return sign * text->vocabulary->numbers[text->next[-1]];
    if (nesting > MAX_NESTING || !accept(text, ANTLOCI_WORD_OPEN))
        return NAN;
    double left = read_weight(text, nesting + 1);
    int operation = peek(text) - ANTLOCI_WORD_SIGNS;
    if (isnan(left) || operation < ANTLOCI_ADD || operation > ANTLOCI_DIVIDE)
        return NAN;
    text->next++;
    double right = read_weight(text, nesting + 1);
    double results[] = {left + right, left - right, left * right, right != 0 ? left / right : 1};
    return accept(text, ANTLOCI_WORD_CLOSE) ? sign * results[operation] : NAN;
}

static int read_node(parser *text, int nesting)
{
    antloci_network *network = text->network;
    int32_t operation = peek(text), first = text->n_waiting;
    if (operation < ANTLOCI_ADD || operation > ANTLOCI_DIVIDE || nesting > MAX_NESTING)
        return 0;
    text->next++;
    if (!accept(text, ANTLOCI_WORD_OPEN))
        return 0;
    do {
        double weight = read_weight(text, 0);
        int32_t source;
        if (!(fabs(weight) <= FLT_MAX / 4) || ++text->n_inputs > ANTLOCI_MAX_INPUTS)
            return 0;
        if (accept(text, ANTLOCI_WORD_VARIABLE))
            source = text->next[-1] - text->vocabulary->n_words;
        else if (read_node(text, nesting + 1))
            source = -network->n_nodes;
        else
            return 0;
        text->waiting_sources[text->n_waiting] = source;
        text->waiting_weights[text->n_waiting++] = weight;
    } while (!accept(text, ANTLOCI_WORD_CLOSE));
    if (network->n_nodes == ANTLOCI_MAX_NODES)
        return 0;

    int32_t input = network->first_input[network->n_nodes];
    for (int32_t waiting = first; waiting < text->n_waiting; waiting++, input++) {
        network->sources[input] = text->waiting_sources[waiting];
        network->weights[input] = text->waiting_weights[waiting];
    }
    text->n_waiting = first;
    network->operations[network->n_nodes++] = operation;
    network->first_input[network->n_nodes] = input;
    return 1;
}

int antloci_compile_network(const antloci_vocabulary *vocabulary, const int32_t *terminals,
                            int32_t length, antloci_compiled *compiled)
{
    compiled->first_input[0] = 0;
    compiled->network = (antloci_network){.operations = compiled->operations,
                                          .first_input = compiled->first_input,
                                          .sources = compiled->sources,
                                          .weights = compiled->weights,
                                          .bias = ANTLOCI_EVOLVED_BIAS};
    parser text; /* Its arrays are left unset: clearing them would cost more than the parse. */
    text.vocabulary = vocabulary;
    text.next = terminals;
    text.end = terminals + length;
    text.network = &compiled->network;
    text.n_inputs = text.n_waiting = 0;
    return read_node(&text, 0) && text.next == text.end;
}
