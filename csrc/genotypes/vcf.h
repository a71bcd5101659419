/* The GT fields of VCF and BCF files, as calls. */
#ifndef ANTLOCI_VCF_H
#define ANTLOCI_VCF_H

#include "antloci/base.h"

/* What a GT field says besides its copies of the ALT allele. */
enum antloci_gt_mark {
    ANTLOCI_GT_FIRST = 1,    /* the first haplotype has ALT */
    ANTLOCI_GT_HAPLOID = 2,  /* one allele, which is counted twice */
    ANTLOCI_GT_UNPHASED = 4, /* a heterozygote without phase */
    ANTLOCI_GT_LATER = 8,    /* an allele after the first of ALT; the call is missing */
    ANTLOCI_GT_POLYPLOID = 16,
    ANTLOCI_GT_INVALID = 32
};

enum { ANTLOCI_VCF_FIELDS = 9 }; /* from CHROM to FORMAT */

/* The caller provides the arrays. Text of n bytes has at most n / (n_samples + 9) + 1 sites,
 * the last of which may be begun and not kept. */
typedef struct antloci_vcf_sites {
    char *fields;   /* each line without its samples and quotes: room for n + 1 bytes */
    int8_t *calls;  /* sites x samples; -1 where either allele is missing */
    uint8_t *marks; /* sites x samples */
    int64_t n_bytes, n_sites, n_lines;
    int64_t wrong_width; /* if not 0, reading stopped after n_lines, at a line of so many cells */
} antloci_vcf_sites;

/* Reads whole lines from below the header. They end with LF, CRLF or CR, and may be empty. */
void antloci_read_vcf_lines(const char *text, int64_t size, int64_t n_samples,
                            antloci_vcf_sites *sites);

/* Reads one site from samples x (ploidy alleles, then whether phased), where an allele is -1 if
 * it is missing and -2 if the sample has fewer. */
void antloci_read_bcf_site(const int16_t *alleles, int64_t n_samples, int64_t ploidy, int8_t *calls,
                           uint8_t *marks);

#endif
