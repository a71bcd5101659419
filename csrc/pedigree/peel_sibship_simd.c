/* A sibship's turn in peeling along a chromosome. Its offspring often show that one parent is
 * heterozygous without showing which, so the two parents' genotypes are weighed together. */
#include "pedigree/peel_linked.h"

/* Interpolates between a parent's alleles 0 and 1, for each of its ordered genotypes. */
ANTLOCI_INLINE void by_genotype(f32x8 if_0, f32x8 if_1, f32x8 first, f32x8 *values, int stride)
{
    f32x8 second = 1.0f - first;
    values[0] = if_0;
    values[stride] = first * if_0 + second * if_1;
    values[2 * stride] = first * if_1 + second * if_0;
    values[3 * stride] = if_1;
}

/* An offspring's evidence, by 4 x the sire's ordered genotype + the dam's. */
ANTLOCI_INLINE void likelihood_of(const linked_job *job, int32_t member, int32_t k,
                                  f32x8 likelihood[16])
{
    const f32x8 *evidence = job->evidence[member][k];
    f32x8 by_dam[2][4];
    for (int allele = 0; allele < 2; allele++)
        by_genotype(evidence[2 * allele], evidence[2 * allele + 1],
                    gametes_of(job, 2 * member + 1)[k].first, by_dam[allele], 1);
    for (int dam = 0; dam < 4; dam++)
        by_genotype(by_dam[0][dam], by_dam[1][dam], gametes_of(job, 2 * member)[k].first,
                    likelihood + dam, 4);
}

static void join_parents(const linked_job *job, const sibship *family, pair_step *pair)
{
    for (int32_t k = 0; k < job->length; k++)
        for (int g = 0; g < 16; g++) {
            f32x8 both =
                family->steps[k].from[PATERNAL][g / 4] * family->steps[k].from[MATERNAL][g % 4];
            pair[k].product[g] = scaled_times(scaled_one(), both);
        }
    for (int32_t i = 0; i < family->size; i++)
        for (int32_t k = 0; k < job->length; k++) {
            f32x8 likelihood[16];
            likelihood_of(job, family->offspring[i], k, likelihood);
            for (int g = 0; g < 16; g++)
                pair[k].product[g] = scaled_times(pair[k].product[g], likelihood[g]);
        }
    for (int32_t k = 0; k < job->length; k++)
        unscale(pair[k].product, 16, 70, pair[k].joint);
}

/* Fills in what the parents' haplotypes carry, and how well each pair of them fits the offspring,
 * without that offspring's own word on the parents. */
ANTLOCI_INLINE void compare_haplotypes(const linked_job *job, int32_t member, int32_t k,
                                       pair_step *pair)
{
    /* The ordered genotypes in which each haplotype has each allele. */
    static const int with[2][2][2] = {{{0, 1}, {2, 3}}, {{0, 2}, {1, 3}}};
    const f32x8 *evidence = job->evidence[member][k];
    f32x8 without[16], alleles[2][2][4]; /* by sire's haplotype, dam's, and the pair of alleles */
    likelihood_of(job, member, k, without);
    for (int g = 0; g < 16; g++)
        without[g] = pair->joint[g] / without[g];
    for (int h = 0; h < 4; h++) {
        f32x8 *chances = alleles[h / 2][h % 2];
        pair->fits[h / 2][h % 2] = f32x8_all(0);
        for (int a = 0; a < 4; a++) {
            const int *sire = with[h / 2][a / 2], *dam = with[h % 2][a % 2];
            chances[a] = (without[4 * sire[0] + dam[0]] + without[4 * sire[1] + dam[0]]) +
                         (without[4 * sire[0] + dam[1]] + without[4 * sire[1] + dam[1]]);
            pair->fits[h / 2][h % 2] += chances[a] * evidence[a];
        }
    }
    f32x8 scale =
        1.0f / (alleles[0][0][0] + alleles[0][0][1] + alleles[0][0][2] + alleles[0][0][3]);
    for (int h = 0; h < 2; h++) {
        pair->carries[PATERNAL][h] = (alleles[h][0][2] + alleles[h][0][3]) * scale;
        pair->carries[MATERNAL][h] = (alleles[0][h][1] + alleles[0][h][3]) * scale;
    }
}

static void answer_sib(const linked_job *job, const workspace *w, int32_t member)
{
    for (int32_t k = 0; k < job->length; k++)
        compare_haplotypes(job, member, k, w->pair + k);
    for (int side = PATERNAL; side <= MATERNAL; side++) {
        const gamete *other = gametes_of(job, 2 * member + !side);
        for (int32_t k = 0; k < job->length; k++) {
            const pair_step *pair = w->pair + k;
            f32x8 fit[2];
            for (int h = 0; h < 2; h++) {
                fit[h] = other[k].first * (side ? pair->fits[0][h] : pair->fits[h][0]) +
                         (1.0f - other[k].first) * (side ? pair->fits[1][h] : pair->fits[h][1]);
                w->carries[k][h] = pair->carries[side][h];
            }
            w->chain[k].evidence = fit[0] / (fit[0] + fit[1]);
        }
        ANTLOCI_KERNEL(antloci_follow_gamete)(job, w, 2 * member + side);
    }
}

void ANTLOCI_KERNEL(antloci_visit_sibship)(const linked_job *job, const workspace *w,
                                           const sibship *family)
{
    join_parents(job, family, w->pair);
    for (int32_t i = 0; i < family->size; i++)
        answer_sib(job, w, family->offspring[i]);
    join_parents(job, family, w->pair);
    for (int32_t k = 0; k < job->length; k++)
        for (int side = PATERNAL; side <= MATERNAL; side++) {
            int own = side == PATERNAL ? 4 : 1, mate = 5 - own;
            f32x8 message[4], *to = family->steps[k].to[side];
            for (int g = 0; g < 4; g++) {
                const f32x8 *row = w->pair[k].joint + own * g;
                message[g] = (row[0] + row[mate] + row[2 * mate] + row[3 * mate]) /
                             family->steps[k].from[side][g];
            }
            normalise(message, 4, ALLELE_FLOOR);
            for (int g = 0; g < 4; g++)
                to[g] = job->step * message[g] + (1 - job->step) * to[g];
        }
}
