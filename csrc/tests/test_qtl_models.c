#include <string.h>

#include "base/random.h"
#include "qtl/models/models.h"
#include "tests/harness.h"

enum { N = 61, MARKERS = 6, WIDTH = 2, TERMS = 21, PADDED = 24, STRIDE = WIDTH * PADDED + 8 };
enum { SIZE = 3, MARKERS_1_AND_4 = MARKERS + 4 * 3 / 2 + 1 };

static double codes[MARKERS][WIDTH][N], intercept[N], trait[N], gram[STRIDE][STRIDE];
static float columns[N][STRIDE];
static const antloci_model_data data = {N, MARKERS, 1, WIDTH, &codes[0][0][0], intercept, trait};
static const antloci_context context = {.threads = 2};
static const int32_t planted[SIZE] = {2, MARKERS_1_AND_4, -1};

static void standardise(double *values)
{
    double mean = 0, square = 0;
    for (int i = 0; i < N; i++)
        mean += values[i] / N;
    for (int i = 0; i < N; i++)
        values[i] -= mean, square += values[i] * values[i];
    for (int i = 0; i < N; i++)
        values[i] /= sqrt(square);
}

/* A trait without noise: both codes of marker 2, and the product of markers 1 and 4. */
static void simulate(void)
{
    antloci_random random = antloci_stream(1, 0);
    for (int marker = 0; marker < MARKERS; marker++)
        for (int code = 0; code < WIDTH; code++) {
            for (int i = 0; i < N; i++)
                codes[marker][code][i] = antloci_random_normal(&random);
            standardise(codes[marker][code]);
        }
    for (int i = 0; i < N; i++) {
        intercept[i] = 1 / sqrt(N);
        trait[i] = codes[2][0][i] - codes[2][1][i] / 2 + 12 * codes[1][0][i] * codes[4][0][i];
    }
    standardise(trait);
}

static void make_pool(void)
{
    static double rows[STRIDE][N], term[WIDTH][N];
    for (int32_t t = 0; t < TERMS; t++) {
        CHECK(antloci_term_columns(&data, NULL, &t, 1, 1, &term[0][0]) == ANTLOCI_OK);
        for (int code = 0; code < WIDTH; code++)
            memcpy(rows[code * PADDED + t], term[code], sizeof trait);
    }
    memcpy(rows[WIDTH * PADDED], trait, sizeof trait);
    for (int a = 0; a < STRIDE; a++)
        for (int i = 0; i < N; i++) {
            columns[i][a] = (float)rows[a][i];
            for (int b = 0; b < STRIDE; b++)
                gram[a][b] += rows[a][i] * rows[b][i];
        }
}

static antloci_status fit_recovers_the_effects(void)
{
    double unexplained, effects[SIZE * WIDTH];
    int32_t rank;
    antloci_status status =
        antloci_fit_models(&data, &context, planted, 1, SIZE, 0, &unexplained, &rank, effects);
    CHECK(status || (rank == 3 && unexplained < 1e-12));
    CHECK(status ||
          fabs(effects[1] / effects[0] + 0.5) + fabs(effects[2] / effects[0] - 12) < 1e-9);
    return status;
}

static antloci_status scan_finds_the_pair(void)
{
    int32_t markers[] = {0, 1, 3, 4}, terms[8];
    float single[N], explained[8];
    for (int i = 0; i < N; i++)
        single[i] = (float)trait[i];
    antloci_status status =
        antloci_best_pairs(&data, &context, markers, 4, single, 1, 8, terms, explained);
    CHECK(status || (terms[0] == MARKERS_1_AND_4 && terms[5] > 0 && terms[6] == -1));
    return status;
}

static antloci_status search(const antloci_term_pool *pool, int32_t generations)
{
    antloci_extinction_options options;
    antloci_extinction_defaults(&options, TERMS, SIZE, 2);
    options.generations = generations;
    int32_t models[SIZE + 1][SIZE];
    double unexplained[SIZE + 1];
    antloci_model_front front = {&models[0][0], unexplained, NULL, 0, SIZE, 0, 0};
    antloci_status status = antloci_search_models(&data, &context, pool, &options, &front);
    CHECK(status || !memcmp(models[2], planted, sizeof planted));
    return status;
}

static antloci_status local_search_finds_the_model(void)
{
    return search(&(antloci_term_pool){TERMS, WIDTH, N, &gram[0][0], NULL, NULL}, 2);
}

static antloci_status bootstraps_find_the_model(void)
{
    int32_t models[4][SIZE + 1][SIZE];
    antloci_term_pool pool = {TERMS, WIDTH, N, NULL, &columns[0][0], NULL};
    antloci_status status =
        antloci_bootstrap_models(&pool, &context, 1, 0, 4, SIZE, &models[0][0][0]);
    for (int replicate = 0; replicate < 4; replicate++)
        CHECK(status || !memcmp(models[replicate][2], planted, sizeof planted));
    return status;
}

int main(void)
{
    simulate();
    make_pool();
    check_survives_failed_allocations(fit_recovers_the_effects);
    check_survives_failed_allocations(scan_finds_the_pair);
    check_survives_failed_allocations(local_search_finds_the_model);
    check_survives_failed_allocations(bootstraps_find_the_model);
    CHECK(search(NULL, 50) == ANTLOCI_OK);
    CHECK(antloci_fit_models(&data, NULL, (int32_t[]){TERMS}, 1, 1, 0, trait, NULL, NULL) ==
          ANTLOCI_BAD_ARGUMENT);
    return 0;
}
