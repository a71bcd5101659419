/* The state of one colony, shared by its loop, its rules, its pheromone and its local search. */
#ifndef ANTLOCI_SEARCH_COLONY_H
#define ANTLOCI_SEARCH_COLONY_H

#include "search/roulette.h"

/* Subsets that are built and scored together. Short rows are padded with -1. */
typedef struct antloci_batch {
    int32_t count, capacity;
    int32_t *items, *lengths;
    double *scores, *credit;
} antloci_batch;

typedef struct antloci_colony antloci_colony;
typedef antloci_status antloci_subset_maker(antloci_colony *, antloci_ant *, antloci_subset *,
                                            int32_t row);

struct antloci_colony {
    const antloci_context *context;
    const antloci_colony_options *options;
    const antloci_colony_problem *problem;
    antloci_wheel wheel;
    antloci_ant *walkers; /* one for each thread */
    uint8_t *marks;       /* threads x n_items, zero between uses */
    antloci_batch ants, trials;
    int32_t iteration, leader; /* the leader is the iteration's best ant */
    int64_t evaluations, first_swap;
    double seconds_per_subset, cheapest, done;
    int32_t *polished; /* the last subset for which every swap was tried */
    double *pheromone, *attraction, *weights, *score_sums, *rewards, *sorted;
    int64_t *visits;
};

/* Makes `count` subsets with `make` and scores them, on several threads where that pays. */
antloci_status antloci_colony_evaluate(antloci_colony *colony, antloci_batch *batch, int32_t count,
                                       antloci_subset_maker *make);
antloci_subset antloci_batch_subset(const antloci_colony *colony, const antloci_batch *batch,
                                    int32_t row);
int antloci_compare_items(const void *a, const void *b);

/* rules.c */
int antloci_colony_options_valid(const antloci_colony_options *options);
antloci_subset_maker antloci_colony_build;
/* Checks and pads a subset that the caller's code supplied. */
antloci_status antloci_colony_accept(antloci_colony *colony, antloci_subset *subset);
int antloci_colony_allows_swap(const antloci_colony *colony, const antloci_subset *subset,
                               int32_t slot, int32_t item);

/* pheromone.c */
antloci_status antloci_colony_load_wheel(antloci_colony *colony);
antloci_status antloci_colony_deposit(antloci_colony *colony);

/* swaps.c */
antloci_status antloci_colony_climb(antloci_colony *colony);

#endif
