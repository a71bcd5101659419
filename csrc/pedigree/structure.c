#include "pedigree/structure.h"

#include <string.h>

static int has_arrays(const antloci_pedigree *pedigree)
{
    return pedigree && pedigree->sire && pedigree->dam && pedigree->n_animals >= 1 &&
           pedigree->n_animals <= ANTLOCI_MAX_ANIMALS;
}

int antloci_pedigree_valid(const antloci_pedigree *pedigree)
{
    if (!has_arrays(pedigree))
        return 0;
    int valid = 1;
    for (int32_t i = 0; i < pedigree->n_animals; i++)
        valid &= (pedigree->sire[i] >= -1) & (pedigree->sire[i] < i) & (pedigree->dam[i] >= -1) &
                 (pedigree->dam[i] < i);
    return valid;
}

int antloci_all_within(const double *values, int32_t count, double low, double high)
{
    for (int32_t i = 0; values && i < count; i++)
        if (!(values[i] >= low && values[i] <= high))
            return 0;
    return values != NULL;
}

antloci_status antloci_pedigree_order(const antloci_pedigree *pedigree, int32_t *order)
{
    enum { UNSEEN, WAITING, PLACED };
    if (!has_arrays(pedigree) || !order)
        return ANTLOCI_BAD_ARGUMENT;
    int32_t n = pedigree->n_animals, placed = 0;
    antloci_arena arena = {0};
    int32_t *waiting = ANTLOCI_TAKE(&arena, int32_t, n);
    uint8_t *state = ANTLOCI_TAKE(&arena, uint8_t, n);
    antloci_status status = arena.failed ? ANTLOCI_NO_MEMORY : ANTLOCI_OK;
    for (int32_t first = 0; first < n && !status; first++) {
        waiting[0] = first;
        for (int32_t depth = state[first] == UNSEEN; depth && !status;) {
            int32_t animal = waiting[depth - 1], next = pedigree->sire[animal];
            state[animal] = WAITING;
            if (next == -1 || (next >= 0 && next < n && state[next] == PLACED))
                next = pedigree->dam[animal];
            if (next < -1 || next >= n || (next >= 0 && state[next] == WAITING)) {
                status = ANTLOCI_BAD_ARGUMENT;
            } else if (next >= 0 && state[next] == UNSEEN) {
                waiting[depth++] = next;
            } else {
                state[order[placed++] = animal] = PLACED;
                depth--;
            }
        }
    }
    antloci_arena_free(&arena);
    return status;
}

antloci_status antloci_generations(const antloci_pedigree *pedigree, int32_t *generation)
{
    if (!antloci_pedigree_valid(pedigree) || !generation)
        return ANTLOCI_BAD_ARGUMENT;
    for (int32_t i = 0; i < pedigree->n_animals; i++) {
        int32_t by_sire = pedigree->sire[i] < 0 ? 0 : generation[pedigree->sire[i]] + 1;
        int32_t by_dam = pedigree->dam[i] < 0 ? 0 : generation[pedigree->dam[i]] + 1;
        generation[i] = by_sire > by_dam ? by_sire : by_dam;
    }
    return ANTLOCI_OK;
}

antloci_lists antloci_group(antloci_arena *arena, const int32_t *keys, int32_t count,
                            int32_t n_keys)
{
    int32_t *start = ANTLOCI_TAKE(arena, int32_t, (size_t)n_keys + 2);
    int32_t *items = ANTLOCI_TAKE(arena, int32_t, count);
    if (arena->failed)
        return (antloci_lists){0};
    for (int32_t i = 0; i < count; i++)
        if (keys[i] >= 0)
            start[keys[i] + 2]++;
    for (int32_t key = 0; key < n_keys; key++)
        start[key + 2] += start[key + 1];
    for (int32_t i = 0; i < count; i++)
        if (keys[i] >= 0)
            items[start[keys[i] + 1]++] = i;
    return (antloci_lists){start, items};
}

antloci_lists antloci_list_meioses(antloci_arena *arena, const antloci_pedigree *pedigree)
{
    int32_t count = 2 * pedigree->n_animals, *parents = ANTLOCI_TAKE(arena, int32_t, count);
    for (int32_t meiosis = 0; parents && meiosis < count; meiosis++)
        parents[meiosis] = parent_in(pedigree, meiosis);
    return antloci_group(arena, parents, count, pedigree->n_animals);
}

float *antloci_maleness(antloci_arena *arena, const antloci_pedigree *pedigree)
{
    int32_t n = pedigree->n_animals;
    uint8_t *roles = ANTLOCI_TAKE(arena, uint8_t, n); /* in the codes of sex; 3 is both */
    float *maleness = ANTLOCI_TAKE(arena, float, n);
    if (arena->failed)
        return NULL;
    for (int32_t meiosis = 0; meiosis < 2 * n; meiosis++)
        if (parent_in(pedigree, meiosis) >= 0)
            roles[parent_in(pedigree, meiosis)] |= 1 + (meiosis & 1);
    for (int32_t i = 0; i < n; i++) {
        int sex = roles[i] || !pedigree->sex ? roles[i] : pedigree->sex[i];
        maleness[i] = sex == 1 ? 1 : sex == 0 ? 0.5f : 0;
    }
    return maleness;
}

static int has_a_call(const antloci_calls *calls, int32_t sample)
{
    for (int32_t locus = 0; locus < calls->n_loci; locus++)
        if (is_call(calls->calls[(size_t)sample * calls->n_loci + locus]))
            return 1;
    return 0;
}

antloci_status antloci_core_init(antloci_core *core, antloci_arena *arena,
                                 const antloci_pedigree *pedigree, const antloci_calls *calls)
{
    if (!antloci_pedigree_valid(pedigree) || !calls || calls->n_samples < 0 || calls->n_loci < 1 ||
        calls->n_loci > INT32_MAX / 4 || (calls->n_samples && !calls->calls))
        return ANTLOCI_BAD_ARGUMENT;
    int32_t n = pedigree->n_animals, size = 0;
    int32_t *member = ANTLOCI_TAKE(arena, int32_t, n), *sample = ANTLOCI_TAKE(arena, int32_t, n);
    if (arena->failed)
        return ANTLOCI_NO_MEMORY;
    memset(sample, -1, n * sizeof *sample);
    for (int32_t s = 0; s < calls->n_samples; s++) {
        int32_t animal = calls->animals ? calls->animals[s] : s;
        if (animal < 0 || animal >= n || sample[animal] >= 0)
            return ANTLOCI_BAD_ARGUMENT;
        sample[animal] = s;
        member[animal] = has_a_call(calls, s);
    }
    for (int32_t meiosis = 2 * n - 1; meiosis >= 0; meiosis--)
        if (member[meiosis >> 1] && parent_in(pedigree, meiosis) >= 0)
            member[parent_in(pedigree, meiosis)] = 1;
    for (int32_t i = 0; i < n; i++)
        member[i] = member[i] ? size++ : -1;

    *core = (antloci_core){pedigree, calls, size, .member = member, .sample = sample};
    core->animal = ANTLOCI_TAKE(arena, int32_t, size);
    core->parent = ANTLOCI_TAKE(arena, int32_t, 2 * (size_t)size);
    for (int32_t i = 0; !arena->failed && i < n; i++) {
        if (member[i] < 0)
            continue;
        core->animal[member[i]] = i;
        sample[member[i]] = sample[i];
        for (int side = PATERNAL; side <= MATERNAL; side++) {
            int32_t parent = parent_in(pedigree, 2 * i + side);
            core->parent[2 * member[i] + side] = parent < 0 ? -1 : member[parent];
        }
    }
    core->meioses = antloci_group(arena, core->parent, 2 * size, size);
    core->maleness = calls->x_linked ? antloci_maleness(arena, pedigree) : NULL;
    return arena->failed ? ANTLOCI_NO_MEMORY : ANTLOCI_OK;
}

antloci_families antloci_list_families(antloci_arena *arena, const antloci_core *core)
{
    const antloci_pedigree *pedigree = core->pedigree;
    int32_t n = pedigree->n_animals;
    antloci_lists by_sire = antloci_group(arena, pedigree->sire, n, n);
    /* A family is known by its eldest member in the core. Here those are counted from 1. */
    int32_t *eldest = ANTLOCI_TAKE(arena, int32_t, n), *of_dam = ANTLOCI_TAKE(arena, int32_t, n);
    int32_t *family = ANTLOCI_TAKE(arena, int32_t, core->size);
    antloci_families families = {0};
    if (arena->failed)
        return families;
    for (int32_t m = 0; m < core->size; m++) {
        int32_t sire = core->animal[m], first = by_sire.start[sire], end = by_sire.start[sire + 1];
        for (int32_t k = end - 1; k >= first; k--) {
            int32_t animal = by_sire.items[k];
            if (core->member[animal] >= 0 && pedigree->dam[animal] >= 0)
                of_dam[pedigree->dam[animal]] = animal + 1;
        }
        for (int32_t k = first; k < end; k++) {
            int32_t animal = by_sire.items[k], dam = pedigree->dam[animal];
            if (dam >= 0 && of_dam[dam] && pedigree->sire[of_dam[dam] - 1] == sire)
                eldest[animal] = of_dam[dam];
        }
    }
    for (int32_t m = 0; m < core->size; m++) {
        int32_t sib = eldest[core->animal[m]] - 1;
        family[m] =
            sib < 0 || core->member[sib] == m ? families.count++ : family[core->member[sib]];
    }
    int32_t *outside = eldest;
    for (int32_t i = 0; i < n; i++)
        outside[i] = core->member[i] < 0 && eldest[i] ? family[core->member[eldest[i] - 1]] : -1;
    families.members = antloci_group(arena, family, core->size, families.count);
    families.others = antloci_group(arena, outside, n, families.count);
    return families;
}
