/* Barcodes: a genotype at each of a few SNPs. An item, 3 x SNP + copies, is one of them. */
#ifndef ANTLOCI_BARCODES_H
#define ANTLOCI_BARCODES_H

#include "antloci/colony.h"
#include "epistasis/association/outcome.h"
#include "epistasis/planes.h"

enum { ANTLOCI_MAX_BARCODE = 12 };

typedef struct antloci_barcode {
    int32_t items[ANTLOCI_MAX_BARCODE]; /* rising */
    int32_t length;
    double score; /* -INFINITY if there is none */
} antloci_barcode;

typedef struct antloci_tally {
    double samples, cases, expected;
} antloci_tally;

/* Some of the samples, with the risks that are predicted among them. */
typedef struct antloci_barcode_view {
    int32_t n_groups, words; /* the leading groups of the planes, and their words */
    double lowest, step;
    uint64_t *grade_bits; /* ANTLOCI_GRADE_BITS x words */
    antloci_tally total;
} antloci_barcode_view;

typedef struct antloci_barcode_study {
    antloci_planes planes; /* groups: open cases, open controls, covered cases, covered controls */
    antloci_barcode_view open, all; /* `open` lacks the carriers of earlier barcodes */
    int32_t max_length;
    int32_t fewest_cases;  /* among the open */
    int32_t most_controls; /* among all */
    /* By length, the log of the number of barcodes: what a search for one must pay. */
    double penalty[ANTLOCI_MAX_BARCODE + 1];
    double least_gain; /* that each SNP must bring among the carriers of the rest */
    antloci_arena arena;
} antloci_barcode_study;

/* `open->status` is -1 for a covered sample. Sets no limits on frequency. Free `arena` afterwards,
 * whatever the status. */
antloci_status antloci_barcode_study_init(const antloci_context *context,
                                          antloci_barcode_study *study, const uint8_t *packed,
                                          int32_t n_snps, int32_t n_samples,
                                          const antloci_outcome *open, const antloci_outcome *all,
                                          int32_t max_length);

static inline const uint64_t *antloci_item_plane(const antloci_barcode_study *study, int32_t item)
{
    return study->planes.bits + (size_t)item * study->planes.words;
}

/* The cases that a group has beyond those expected, given the total's. */
static inline double antloci_excess(antloci_tally group, antloci_tally total)
{
    return group.cases - group.expected -
           group.samples * (total.cases - total.expected) / total.samples;
}

/* The paper's D: the frequency in cases less that in controls, within strata and covariates. */
static inline double antloci_discrepancy(antloci_tally carriers, antloci_tally total)
{
    return antloci_excess(carriers, total) * total.samples /
           (total.cases * (total.samples - total.cases));
}

typedef struct antloci_barcode_counts {
    int32_t cases, controls;
    double discrepancy;
} antloci_barcode_counts;

/* Counts the open carriers of `count` rows of `width` items, short rows padded with -1. */
antloci_status antloci_tally_barcodes(const antloci_context *context,
                                      const antloci_barcode_study *study, const int32_t *items,
                                      int64_t count, int32_t width, antloci_barcode_counts *counts);
ANTLOCI_DECLARE_KERNEL(antloci_tally, antloci_tally_barcode,
                       (const antloci_barcode_study *study, const int32_t *items, int length));

/* Replaces `best` if this barcode is allowed and scores more. Its score is half its chi-square
 * among the open samples or all, whichever is less, minus its length's penalty. It is
 * allowed if it keeps the limits and each SNP gains `least_gain`. `work` holds three planes. */
ANTLOCI_DECLARE_KERNEL(void, antloci_offer_barcode,
                       (const antloci_barcode_study *study, const int32_t *items, int length,
                        antloci_barcode *best, uint64_t *work));
/* Equal scores go to the shorter and then the earlier barcode, so threads cannot matter. */
void antloci_keep_better(antloci_barcode *best, const antloci_barcode *other);

/* How a colony of ants is sent. */
typedef struct antloci_barcode_ants {
    int32_t ants, iterations;
    uint64_t seed;
    const double *prior; /* by SNP, or null */
} antloci_barcode_ants;

/* Tries every barcode up to `depth` long, and then sends the ants, if they have any iterations. */
antloci_status antloci_best_barcode(const antloci_context *context,
                                    const antloci_barcode_study *study, int32_t depth,
                                    const antloci_barcode_ants *ants, antloci_barcode *best);
/* These two improve `best`: by trying every barcode up to `depth` long that could beat it, and by
 * ants that each climb from their own start. */
ANTLOCI_DECLARE_KERNEL(antloci_status, antloci_search_barcodes,
                       (const antloci_context *context, const antloci_barcode_study *study,
                        int32_t depth, antloci_barcode *best));
ANTLOCI_DECLARE_KERNEL(antloci_status, antloci_climb_barcodes,
                       (const antloci_context *context, const antloci_barcode_study *study,
                        const antloci_barcode_ants *ants, antloci_barcode *best));

/* MDMC-ACO. Fills `saved` with each iteration's best barcode and its D x C. */
antloci_status antloci_mdmc_barcodes(const antloci_context *context,
                                     const antloci_barcode_study *study,
                                     const antloci_barcode_ants *ants, antloci_barcode *saved);
ANTLOCI_DECLARE_KERNEL(antloci_status, antloci_published_barcodes,
                       (const antloci_context *context, const antloci_barcode_study *study,
                        const antloci_barcode_ants *ants, antloci_barcode *saved));

#endif
