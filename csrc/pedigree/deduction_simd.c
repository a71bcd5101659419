/* Deduction at one plane of loci. */
#include "pedigree/deduction.h"

static const uint64_t LOW_BITS = 0x0101010101010101;

typedef struct plane {
    const antloci_core *core;
    int32_t first, n_loci;
    ruled_out *by_animal, *called;
    u64x4 *suspect;
} plane;

/* On X a son has nothing from his sire, and an animal of unknown sex may be a son. Such an animal
 * counts as a diploid with an unknown sire, which allows every genotype that it can really have. */
ANTLOCI_INLINE int32_t source_of(const antloci_core *core, int32_t animal, int side)
{
    if (side == PATERNAL && core->maleness && core->maleness[animal] > 0)
        return -1;
    return parent_in(core->pedigree, 2 * animal + side);
}

/* A plane holds byte j of its word k of loci in bit k % 8 of byte j, so that both directions of
 * the transposition are shifts. */
static void load_calls(const plane *p, int32_t member)
{
    const antloci_core *core = p->core;
    ruled_out *called = p->called + member;
    *called = (ruled_out){0};
    if (core->sample[member] < 0)
        return;
    u8x32 calls[8];
    memset(calls, -1, sizeof calls);
    memcpy(calls,
           core->calls->calls + (size_t)core->sample[member] * core->calls->n_loci + p->first,
           p->n_loci);
    u64x4 has[3] = {0};
    for (int bit = 0; bit < 8; bit++)
        for (uint8_t call = 0; call < 3; call++)
            has[call] |= (u64x4)(calls[bit] == call) & LOW_BITS << bit;
    if (core_maleness(core, member) == 1)
        has[1] = (u64x4){0};
    *called = (ruled_out){{has[1] | has[2], has[0] | has[2], has[0] | has[2], has[0] | has[1]}};
}

ANTLOCI_INLINE u64x4 byte_flags(u64x4 loci, int bit)
{
    return loci >> bit & LOW_BITS;
}

static void store_conflicts(const plane *p, u64x4 loci, uint8_t *row)
{
    u64x4 bytes[8];
    for (int bit = 0; bit < 8; bit++)
        bytes[bit] = byte_flags(loci, bit);
    memcpy(row + p->first, bytes, p->n_loci);
}

static void store_possible(const plane *p, int32_t animal, uint8_t *row)
{
    ruled_out out = p->by_animal[animal];
    if (p->core->maleness && p->core->maleness[animal] == 1) {
        out.genotype[1] = out.genotype[2] = ~(u64x4){0};
    }
    u64x4 bytes[8] = {0};
    for (int bit = 0; bit < 8; bit++)
        for (int genotype = 0; genotype < 4; genotype++)
            bytes[bit] |= byte_flags(~out.genotype[genotype], bit) << genotype;
    memcpy(row + p->first, bytes, p->n_loci);
}

ANTLOCI_INLINE ruled_out from_parents(const plane *p, int32_t animal)
{
    ruled_out out = {0};
    for (int side = PATERNAL; side <= MATERNAL; side++)
        if (source_of(p->core, animal, side) >= 0)
            rule_down(&out, p->by_animal + source_of(p->core, animal, side), side);
    return out;
}

/* Returns whether any call is impossible. Such a call stands for now, and is marked as suspect. */
static int pass_down(const plane *p)
{
    u64x4 anywhere = {0};
    for (int32_t m = 0; m < p->core->size; m++) {
        ruled_out out = from_parents(p, p->core->animal[m]);
        const u64x4 *called = p->called[m].genotype;
        u64x4 conflict = ~(u64x4){0};
        for (int g = 0; g < 4; g++)
            conflict &= out.genotype[g] | called[g];
        for (int g = 0; g < 4; g++)
            out.genotype[g] = (out.genotype[g] & ~conflict) | called[g];
        p->by_animal[p->core->animal[m]] = out;
        anywhere |= p->suspect[m] = conflict;
    }
    return u64x4_any(anywhere);
}

/* Either side of a conflict may be the wrong one, so both go: the impossible call, and the nearest
 * calls above it that made its parents homozygous. */
static void drop_suspects(const plane *p)
{
    const antloci_core *core = p->core;
    for (int32_t m = core->size - 1; m >= 0; m--) {
        u64x4 *called = p->called[m].genotype, suspect = p->suspect[m];
        const u64x4 *own = p->by_animal[core->animal[m]].genotype;
        u64x4 uncalled = ~(called[0] | called[3]);
        ruled_out inherited = from_parents(p, core->animal[m]);
        u64x4 impossible = ~(u64x4){0};
        for (int g = 0; g < 4; g++)
            impossible &= inherited.genotype[g] | called[g];
        for (int side = PATERNAL; side <= MATERNAL; side++) {
            int32_t parent = source_of(core, core->animal[m], side);
            if (parent < 0)
                continue;
            const u64x4 *other = p->by_animal[parent].genotype;
            u64x4 differs = (other[0] ^ own[0]) | (other[3] ^ own[3]);
            p->suspect[core->member[parent]] |=
                other[1] & other[2] & ((suspect & uncalled) | (impossible & differs));
        }
        for (int g = 0; g < 4; g++)
            called[g] &= ~suspect;
    }
}

static void pass_up(const plane *p)
{
    for (int32_t m = p->core->size - 1; m >= 0; m--) {
        int32_t animal = p->core->animal[m];
        int32_t parents[2] = {source_of(p->core, animal, 0), source_of(p->core, animal, 1)};
        for (int side = PATERNAL; side <= MATERNAL; side++)
            if (parents[side] >= 0)
                rule_up(p->by_animal + parents[side], p->by_animal + animal, side,
                        parents[0] == parents[1]);
    }
}

antloci_status ANTLOCI_KERNEL(antloci_deduce_plane)(void *data, int64_t index, int thread)
{
    const antloci_deduction *job = data;
    const antloci_core *core = job->core;
    size_t n = (size_t)core->pedigree->n_animals, width = (size_t)core->calls->n_loci;
    plane p = {.core = core,
               .first = (int32_t)index * PLANE_LOCI,
               .n_loci = at_most(core->calls->n_loci - index * PLANE_LOCI, PLANE_LOCI),
               .by_animal = job->by_animal + thread * n,
               .called = job->called + (size_t)thread * core->size,
               .suspect = job->suspect + (size_t)thread * core->size};
    for (int32_t m = 0; m < core->size; m++)
        load_calls(&p, m);
    int conflicting = pass_down(&p);
    for (int32_t m = 0; conflicting && job->conflicts && m < core->size; m++)
        if (u64x4_any(p.suspect[m]))
            store_conflicts(&p, p.suspect[m], job->conflicts + core->sample[m] * width);
    if (!job->possible)
        return ANTLOCI_OK;
    for (; conflicting; conflicting = pass_down(&p))
        drop_suspects(&p);
    pass_up(&p);
    for (int32_t animal = 0; animal < (int32_t)n; animal++) {
        if (core->member[animal] < 0)
            p.by_animal[animal] = from_parents(&p, animal);
        store_possible(&p, animal, job->possible + animal * width);
    }
    return ANTLOCI_OK;
}
