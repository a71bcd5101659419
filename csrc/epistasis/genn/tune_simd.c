/* A network in double precision: its output, and its weights tuned by Levenberg and Marquardt's
 * method on the binomial deviance. */
#include <math.h>

#include "base/arena.h"
#include "base/parallel.h"
#include "base/vector_math.h"
#include "epistasis/genn/network.h"
#include "linalg/linalg.h"

enum { BATCH = 32, MAX_STEPS = 60 };  /* BATCH vectors' slopes are gathered, then multiplied */
static const double CONVERGED = 1e-3; /* the fall in deviance that a further step promises */

/* One vector of rows on its way through the network. */
typedef struct pass {
    const antloci_network *network;
    const antloci_network_rows *rows;
    f64x4 *outputs, *influence; /* by node: its sigmoid, and the last total's slope against that */
    f64x4 *values, *running;    /* by input: its value, and its node's total up to there */
} pass;

static pass new_pass(const antloci_network *network, const antloci_network_rows *rows,
                     antloci_arena *arena)
{
    size_t nodes = (size_t)network->n_nodes, inputs = (size_t)network->first_input[nodes];
    f64x4 *memory = ANTLOCI_TAKE(arena, f64x4, 2 * (nodes + inputs));
    if (!memory)
        return (pass){0};
    return (pass){
        network, rows, memory, memory + nodes, memory + 2 * nodes, memory + 2 * nodes + inputs};
}

static f64x4 held(f64x4 total)
{
    const f64x4 limit = f64x4_all(ANTLOCI_SIGMOID_LIMIT);
    return f64x4_min(f64x4_max(total, -limit), limit);
}

static f64x4 forward(const pass *at, int64_t vector)
{
    const antloci_network *network = at->network;
    f64x4 total = {0};
    for (int32_t node = 0; node < network->n_nodes; node++) {
        int32_t operation = network->operations[node], first = network->first_input[node];
        if (node)
            at->outputs[node - 1] = 1 / (1 + f64x4_exp(-held(total)));
        total = f64x4_all(0);
        for (int32_t input = first; input < network->first_input[node + 1]; input++) {
            int32_t source = network->sources[input];
            at->values[input] =
                source < 0
                    ? at->outputs[~source]
                    : ((const f64x4 *)(at->rows->columns + source * at->rows->count))[vector];
            f64x4 term = network->weights[input] * at->values[input];
            if (input == first || operation == ANTLOCI_ADD)
                total += term;
            else if (operation == ANTLOCI_SUBTRACT)
                total -= term;
            else if (operation == ANTLOCI_MULTIPLY)
                total *= term;
            else
                total = f64x4_select(term == 0, f64x4_all(1), total / term);
            at->running[input] = total;
        }
    }
    return total + network->bias;
}

/* After `forward`: stores the slope of its result against each weight, BATCH apart. */
static void backward(const pass *at, f64x4 *slopes)
{
    const antloci_network *network = at->network;
    for (int32_t node = network->n_nodes - 1; node >= 0; node--) {
        int32_t operation = network->operations[node], first = network->first_input[node];
        f64x4 of_total = f64x4_all(1);
        if (node < network->n_nodes - 1)
            of_total = at->influence[node] * at->outputs[node] * (1 - at->outputs[node]);
        for (int32_t input = network->first_input[node + 1] - 1; input >= first; input--) {
            f64x4 term = network->weights[input] * at->values[input], of_term = of_total;
            if (input > first && operation == ANTLOCI_SUBTRACT) {
                of_term = -of_total;
            } else if (input > first && operation == ANTLOCI_MULTIPLY) {
                of_term = of_total * at->running[input - 1];
                of_total *= term;
            } else if (input > first && operation == ANTLOCI_DIVIDE) {
                of_total = f64x4_select(term == 0, f64x4_all(0), of_total / term);
                of_term = -of_total * at->running[input];
            }
            slopes[(size_t)input * BATCH] = of_term * at->values[input];
            if (network->sources[input] < 0)
                at->influence[~network->sources[input]] = of_term * network->weights[input];
        }
    }
}

antloci_status ANTLOCI_KERNEL(antloci_network_totals)(const antloci_network *network,
                                                      const antloci_network_rows *rows,
                                                      double *totals)
{
    antloci_arena arena = {0};
    pass at = new_pass(network, rows, &arena);
    if (arena.failed)
        return ANTLOCI_NO_MEMORY;
    for (int64_t vector = 0; vector < rows->count / 4; vector++)
        ((f64x4 *)totals)[vector] = held(forward(&at, vector));
    antloci_arena_free(&arena);
    return ANTLOCI_OK;
}

/* Half the loss's downhill gradient and half its curvature, at some parameters. */
typedef struct surface {
    double loss, *parameters, *gradient, *curvature;
} surface;

typedef struct tuner {
    pass at;
    antloci_network *network;
    double ridge;
    size_t count;    /* of parameters: the free weights, then the bias */
    int32_t *inputs; /* for each; the bias counts as one more input, whose slope is 1 */
    f64x4 *slopes;   /* (inputs + 1) x BATCH */
} tuner;

static void add_batch(const tuner *job, int64_t first, int vectors, surface *here)
{
    const f64x4 *cases = (const f64x4 *)job->at.rows->cases + first;
    const f64x4 *samples = (const f64x4 *)job->at.rows->samples + first;
    f64x4 residuals[BATCH], variances[BATCH], scaled[BATCH], loss = {0};
    for (int v = 0; v < vectors; v++) {
        f64x4 total = forward(&job->at, first + v), odds = f64x4_exp(f64x4_min(total, -total));
        f64x4 risk = f64x4_select(total > 0, f64x4_all(1), odds) / (1 + odds);
        backward(&job->at, job->slopes + v);
        loss +=
            samples[v] * (f64x4_max(total, f64x4_all(0)) + f64x4_log(1 + odds)) - cases[v] * total;
        residuals[v] = cases[v] - samples[v] * risk;
        variances[v] = samples[v] * risk * (1 - risk);
    }
    here->loss += 2 * f64x4_sum(loss);
    for (size_t i = 0; i < job->count; i++) {
        const f64x4 *slopes = job->slopes + (size_t)job->inputs[i] * BATCH;
        here->gradient[i] += f64x4_dot(slopes, residuals, (size_t)vectors);
        for (int v = 0; v < vectors; v++)
            scaled[v] = slopes[v] * variances[v];
        for (size_t j = 0; j <= i; j++)
            here->curvature[i * job->count + j] +=
                f64x4_dot(scaled, job->slopes + (size_t)job->inputs[j] * BATCH, (size_t)vectors);
    }
}

static void set_parameters(const tuner *job, const double *parameters)
{
    for (size_t i = 0; i + 1 < job->count; i++)
        job->network->weights[job->inputs[i]] = parameters[i];
    job->network->bias = parameters[job->count - 1];
}

static void survey(const tuner *job, surface *here)
{
    set_parameters(job, here->parameters);
    memset(here->curvature, 0, job->count * job->count * sizeof(double));
    here->loss = here->gradient[job->count - 1] = 0;
    for (size_t i = 0; i + 1 < job->count; i++) {
        here->loss += job->ridge * here->parameters[i] * here->parameters[i];
        here->gradient[i] = -job->ridge * here->parameters[i];
        here->curvature[i * job->count + i] = job->ridge;
    }
    int64_t vectors = job->at.rows->count / 4;
    for (int64_t first = 0; first < vectors; first += BATCH)
        add_batch(job, first, vectors - first < BATCH ? (int)(vectors - first) : BATCH, here);
    here->loss = isfinite(here->loss) ? here->loss : INFINITY;
}

/* Sets the parameters of `next`, and returns the fall in the loss that they promise. */
static double propose(size_t count, const surface *here, double damping, surface *next)
{
    double *factor = next->curvature, *step = next->gradient, promise = 0;
    memcpy(factor, here->curvature, count * count * sizeof *factor);
    memcpy(step, here->gradient, count * sizeof *step);
    for (size_t i = 0; i < count; i++)
        factor[i * count + i] += damping;
    antloci_cholesky(factor, (int)count, 1e-13);
    antloci_cholesky_solve(factor, (int)count, step);
    for (size_t i = 0; i < count; i++) {
        next->parameters[i] = here->parameters[i] + step[i];
        promise += step[i] * here->gradient[i];
    }
    return promise;
}

static antloci_status descend(const antloci_context *context, const tuner *job, surface *here,
                              surface *next)
{
    antloci_status status = ANTLOCI_OK;
    double damping = 0;
    survey(job, here);
    for (int step = 0; step < MAX_STEPS && !status; step++) {
        if (!(propose(job->count, here, damping, next) > CONVERGED))
            break;
        survey(job, next);
        if (next->loss < here->loss) {
            surface better = *next;
            *next = *here;
            *here = better;
            damping /= 5;
        } else {
            damping = 5 * damping + 0.1;
        }
        status = antloci_poll(context, -1);
    }
    set_parameters(job, here->parameters);
    return status;
}

/* The diagonal of the curvature's inverse. */
static void store_variances(const tuner *job, surface *here, double *variances)
{
    antloci_cholesky(here->curvature, (int)job->count, 1e-13);
    for (size_t i = 0; i + 1 < job->count; i++) {
        memset(here->gradient, 0, job->count * sizeof(double));
        here->gradient[i] = 1;
        antloci_solve_lower(here->curvature, (int)job->count, here->gradient);
        for (size_t j = i; j < job->count; j++)
            variances[job->inputs[i]] += here->gradient[j] * here->gradient[j];
    }
}

antloci_status ANTLOCI_KERNEL(antloci_tune_network)(const antloci_context *context,
                                                    antloci_network *network,
                                                    const antloci_network_rows *rows,
                                                    antloci_tuning *tuning)
{
    antloci_arena arena = {0};
    int32_t n_inputs = network->first_input[network->n_nodes];
    size_t most = (size_t)n_inputs + 1;
    tuner job = {.at = new_pass(network, rows, &arena), .network = network, .ridge = tuning->ridge};
    job.inputs = ANTLOCI_TAKE(&arena, int32_t, most);
    job.slopes = ANTLOCI_TAKE(&arena, f64x4, most * BATCH);
    for (int32_t input = 0; job.inputs && input <= n_inputs; input++)
        if (input == n_inputs || tuning->is_free[input])
            job.inputs[job.count++] = input;
    surface places[2];
    for (int i = 0; i < 2; i++)
        places[i] = (surface){0, ANTLOCI_TAKE(&arena, double, job.count),
                              ANTLOCI_TAKE(&arena, double, job.count),
                              ANTLOCI_TAKE(&arena, double, job.count *job.count)};
    antloci_status status = ANTLOCI_NO_MEMORY;
    if (!arena.failed) {
        for (size_t i = 0; i < job.count; i++)
            places[0].parameters[i] =
                i + 1 < job.count ? network->weights[job.inputs[i]] : network->bias;
        for (int v = 0; v < BATCH; v++)
            job.slopes[(size_t)n_inputs * BATCH + v] = f64x4_all(1);
        status = descend(context, &job, &places[0], &places[1]);
        tuning->loss = places[0].loss;
        memset(tuning->variances, 0, (size_t)n_inputs * sizeof(double));
        store_variances(&job, &places[0], tuning->variances);
    }
    antloci_arena_free(&arena);
    return status;
}
