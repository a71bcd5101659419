/* Who is related to whom: the checks and indexes that the pedigree kernels share. */
#ifndef ANTLOCI_PEDIGREE_STRUCTURE_H
#define ANTLOCI_PEDIGREE_STRUCTURE_H

#include "antloci/pedigree.h"
#include "base/arena.h"

/* Meiosis 2i is the one in animal i's sire that made it, and 2i + 1 the one in its dam. */
enum { PATERNAL = 0, MATERNAL = 1 };

static inline int32_t parent_in(const antloci_pedigree *pedigree, int32_t meiosis)
{
    return (meiosis & 1 ? pedigree->dam : pedigree->sire)[meiosis >> 1];
}

static inline int is_call(int8_t call)
{
    return (uint8_t)call <= 2;
}

static inline int32_t at_most(int64_t value, int32_t limit)
{
    return value < limit ? (int32_t)value : limit;
}

/* The variance of an animal about its parents' mean, as a share of the founders' variance. */
static inline double mendelian_variance(const antloci_pedigree *pedigree, const double *inbreeding,
                                        int32_t animal)
{
    int32_t sire = pedigree->sire[animal], dam = pedigree->dam[animal];
    return 1 - (sire < 0 ? 0 : 1 + inbreeding[sire]) / 4 - (dam < 0 ? 0 : 1 + inbreeding[dam]) / 4;
}

int antloci_pedigree_valid(const antloci_pedigree *pedigree);
int antloci_all_within(const double *values, int32_t count, double low, double high);

/* List k is items[start[k]] up to items[start[k + 1]]. */
typedef struct antloci_lists {
    int32_t *start, *items;
} antloci_lists;

/* Lists the indices that have each key, rising; a negative key is left out. Like the other
 * functions that take an arena, it does nothing once that has failed. */
antloci_lists antloci_group(antloci_arena *arena, const int32_t *keys, int32_t count,
                            int32_t n_keys);

/* Each animal's meioses as a parent. */
antloci_lists antloci_list_meioses(antloci_arena *arena, const antloci_pedigree *pedigree);

/* Each animal's chance of having one X: 1, 0, or a half if its sex is unknown. */
float *antloci_maleness(antloci_arena *arena, const antloci_pedigree *pedigree);

/* The genotyped animals and their ancestors. No other animal tells anything about its relatives,
 * so inference iterates over this core alone, and then passes down to the rest once. */
typedef struct antloci_core {
    const antloci_pedigree *pedigree;
    const antloci_calls *calls;
    int32_t size;
    int32_t *animal; /* by member */
    int32_t *member; /* by animal; -1 outside the core */
    int32_t *sample; /* by member; -1 without a call */
    int32_t *parent; /* by the members' meioses: a member, or -1 */
    antloci_lists meioses;
    float *maleness; /* by animal; null unless the loci are on X */
} antloci_core;

/* Checks the pedigree and the calls too. */
antloci_status antloci_core_init(antloci_core *core, antloci_arena *arena,
                                 const antloci_pedigree *pedigree, const antloci_calls *calls);

static inline int32_t core_offspring(const antloci_core *core, int32_t member)
{
    return core->meioses.start[member + 1] - core->meioses.start[member];
}

static inline float core_maleness(const antloci_core *core, int32_t member)
{
    return core->maleness ? core->maleness[core->animal[member]] : 0;
}

/* A member's call, or -1. A male has no heterozygous call on X. */
static inline int core_call(const antloci_core *core, int32_t member, int32_t locus)
{
    int32_t sample = core->sample[member], n_loci = core->calls->n_loci;
    int8_t call =
        sample < 0 || locus >= n_loci ? -1 : core->calls->calls[(size_t)sample * n_loci + locus];
    return is_call(call) && !(call == 1 && core_maleness(core, member) == 1) ? call : -1;
}

/* The core's full-sib families, each after those of its parents. A member with an unknown parent is
 * a family of its own. */
typedef struct antloci_families {
    int32_t count;
    antloci_lists members; /* the offspring in the core */
    antloci_lists others;  /* their full sibs outside it, as animals */
} antloci_families;

antloci_families antloci_list_families(antloci_arena *arena, const antloci_core *core);

#endif
