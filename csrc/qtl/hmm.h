/* The hidden Markov model of one chromosome, run on a block of individuals at a time. */
#ifndef ANTLOCI_QTL_HMM_H
#define ANTLOCI_QTL_HMM_H

#include "antloci/qtl.h"
#include "base/simd.h"

enum {
    HMM_BLOCK = 32, /* individuals that advance together, one to a vector lane */
    HMM_STATES = 3,
    HMM_CALLS = 6, /* a call's code plus one */
    HMM_GROUPS = 4
};

typedef struct antloci_hmm {
    const antloci_chromosome *chromosome;
    int states;
    double start[HMM_STATES];
    /* The chance of a call in each state; the row is group x HMM_CALLS + call + 1. */
    double emission[HMM_GROUPS * HMM_CALLS][HMM_STATES];
    double (*steps)[HMM_STATES][HMM_STATES]; /* from each position to the next */
    double *probabilities, *transitions;
} antloci_hmm;

/* `forward` holds positions x states x HMM_BLOCK numbers, and `rows` markers x HMM_BLOCK. */
ANTLOCI_DECLARE_KERNEL(void, antloci_hmm_block,
                       (const antloci_hmm *hmm, int32_t first, double *forward, uint8_t *rows));

#endif
