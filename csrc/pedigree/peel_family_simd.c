/* One family's turn in peeling at unlinked loci. */
#include "pedigree/peel_unlinked.h"

/* A parent as one of its families sees it: with that family's own message taken out. */
typedef struct parent_view {
    int32_t member;
    scaled below[2];
    f32x8 genotype[3];
} parent_view;

typedef struct family_view {
    const int32_t *offspring;
    int32_t size;
    int selfed;
    parent_view parents[2];
    f32x8 joint[9]; /* with several offspring or selfing: the parents' posterior, 3 x sire + dam */
} family_view;

ANTLOCI_INLINE void evidence_of(const scaled below[2], f32x8 evidence[3])
{
    unscale((scaled[3]){below[0], scaled_one(), below[1]}, 3, 33, evidence);
}

ANTLOCI_INLINE void posterior_of(const scaled below[2], const f32x8 above[3], float floor,
                                 f32x8 genotype[3])
{
    unscale((scaled[3]){below[0], scaled_one(), below[1]}, 3, 70, genotype);
    for (int g = 0; g < 3; g++)
        genotype[g] *= above[g];
    normalise(genotype, 3, floor);
}

ANTLOCI_INLINE void view_parent(const tile *t, int32_t member, const f32x8 message[2],
                                parent_view *view)
{
    view->member = member;
    if (member < 0) {
        f32x8 p = t->search.frequency, q = 1.0f - p;
        view->genotype[0] = q * q, view->genotype[1] = 2.0f * p * q, view->genotype[2] = p * p;
        return;
    }
    const member_state *state = t->members + member;
    for (int k = 0; k < 2; k++)
        view->below[k] = scaled_times(state->below[k], 1.0f / message[k]);
    posterior_of(view->below, state->above, CHANCE_FLOOR, view->genotype);
}

ANTLOCI_INLINE void gamete_of(const parent_view *parent, f32x8 allele[2])
{
    f32x8 half = 0.5f * parent->genotype[1];
    allele[0] = parent->genotype[0] + half;
    allele[1] = parent->genotype[2] + half;
}

/* A member's evidence from below, for each pair of gametes. A male's X is his dam's gamete. */
ANTLOCI_INLINE void evidence_by_gametes(const tile *t, int32_t member, f32x8 gametes[4])
{
    f32x8 evidence[3];
    evidence_of(t->members[member].below, evidence);
    gametes[0] = evidence[0], gametes[1] = gametes[2] = evidence[1], gametes[3] = evidence[2];
    if (t->core->maleness) {
        float male = core_maleness(t->core, member);
        gametes[1] = (1 - male) * evidence[1] + male * evidence[2];
        gametes[2] = (1 - male) * evidence[1] + male * evidence[0];
    }
}

ANTLOCI_INLINE void genotypes_of(const tile *t, int32_t animal, const f32x8 gametes[4],
                                 f32x8 genotype[3])
{
    genotype[0] = gametes[0], genotype[1] = gametes[1] + gametes[2], genotype[2] = gametes[3];
    if (t->core->maleness) {
        float male = t->core->maleness[animal];
        genotype[0] += male * gametes[2];
        genotype[1] *= 1 - male;
        genotype[2] += male * gametes[1];
    }
    normalise(genotype, 3, CHANCE_FLOOR);
}

ANTLOCI_INLINE void gametes_of_joint(const f32x8 joint[9], f32x8 gametes[4])
{
    for (int allele = 0; allele < 2; allele++) {
        f32x8 by_dam[3];
        for (int dam = 0; dam < 3; dam++)
            by_dam[dam] = joint[6 * allele + dam] + 0.5f * joint[3 + dam];
        gametes[2 * allele] = by_dam[0] + 0.5f * by_dam[1];
        gametes[2 * allele + 1] = by_dam[2] + 0.5f * by_dam[1];
    }
}

ANTLOCI_INLINE void offspring_likelihood(const tile *t, int32_t member, f32x8 likelihood[9])
{
    f32x8 gametes[4];
    evidence_by_gametes(t, member, gametes);
    likelihood_by_parents(gametes, likelihood);
}

static void join_parents(const tile *t, family_view *view)
{
    scaled joint[9];
    for (int k = 0; k < 9; k++) {
        f32x8 dam = view->selfed ? f32x8_all(1) : view->parents[MATERNAL].genotype[k % 3];
        joint[k] = scaled_times(scaled_one(), view->parents[PATERNAL].genotype[k / 3] * dam);
    }
    for (int32_t i = 0; i < view->size; i++) {
        f32x8 likelihood[9];
        offspring_likelihood(t, view->offspring[i], likelihood);
        for (int k = 0; k < 9; k++)
            joint[k] = scaled_times(joint[k], likelihood[k]);
    }
    if (!view->selfed) {
        unscale(joint, 9, 80, view->joint);
        return;
    }
    f32x8 same[3];
    unscale((scaled[3]){joint[0], joint[4], joint[8]}, 3, 80, same);
    for (int k = 0; k < 9; k++)
        view->joint[k] = k % 4 ? f32x8_all(0) : same[k / 4];
}

/* Returns whether the family needs its parents' joint posterior. */
ANTLOCI_INLINE int view_family(const tile *t, int32_t family, family_view *view)
{
    const antloci_lists *members = &t->families->members;
    view->offspring = members->items + members->start[family];
    view->size = members->start[family + 1] - members->start[family];
    const int32_t *parents = t->core->parent + 2 * view->offspring[0];
    view->selfed = parents[0] >= 0 && parents[0] == parents[1];
    for (int side = PATERNAL; side <= MATERNAL; side++)
        view_parent(t, parents[side], t->messages[family].message[side], view->parents + side);
    return view->size > 1 || view->selfed;
}

void ANTLOCI_KERNEL(antloci_peel_down)(tile *t, int32_t family)
{
    family_view view;
    f32x8 gametes[4];
    if (!view_family(t, family, &view)) {
        f32x8 sire[2], dam[2];
        gamete_of(view.parents + PATERNAL, sire);
        gamete_of(view.parents + MATERNAL, dam);
        for (int k = 0; k < 4; k++)
            gametes[k] = sire[k / 2] * dam[k % 2];
        int32_t member = view.offspring[0];
        genotypes_of(t, t->core->animal[member], gametes, t->members[member].above);
        return;
    }
    join_parents(t, &view);
    for (int32_t i = 0; i < view.size; i++) {
        int32_t member = view.offspring[i];
        f32x8 without[9];
        offspring_likelihood(t, member, without);
        for (int k = 0; k < 9; k++)
            without[k] = view.joint[k] / without[k];
        gametes_of_joint(without, gametes);
        genotypes_of(t, t->core->animal[member], gametes, t->members[member].above);
    }
}

/* Notes how far a parent's posterior would move, without damping, between these two messages. */
ANTLOCI_INLINE void note_change(tile *t, const f32x8 genotype[3], const f32x8 before[3],
                                const f32x8 after[3])
{
    f32x8 was[3], will_be[3];
    for (int g = 0; g < 3; g++) {
        was[g] = genotype[g] * before[g];
        will_be[g] = genotype[g] * after[g];
    }
    normalise(was, 3, 0);
    normalise(will_be, 3, 0);
    /* Floats above zero are ordered as their bits are. */
    for (int g = 0; g < 3; g += 2)
        t->change = (f32x8)i32x8_max((i32x8)t->change, (i32x8)f32x8_abs(will_be[g] - was[g]));
}

/* Moves a family's message toward `evidence`. */
ANTLOCI_INLINE void tell_parent(tile *t, const parent_view *parent, f32x8 message[2],
                                f32x8 evidence[3])
{
    f32x8 before[3] = {message[0], f32x8_all(1), message[1]};
    normalise(before, 3, 0);
    normalise(evidence, 3, CHANCE_FLOOR);
    if (t->measuring)
        note_change(t, parent->genotype, before, evidence);
    for (int g = 0; g < 3; g++)
        evidence[g] = t->step * evidence[g] + (1.0f - t->step) * before[g];
    f32x8 scale = 1.0f / evidence[1];
    for (int k = 0; k < 2; k++) {
        message[k] = evidence[2 * k] * scale;
        t->members[parent->member].below[k] = scaled_times(parent->below[k], message[k]);
    }
}

void ANTLOCI_KERNEL(antloci_peel_up)(tile *t, int32_t family)
{
    family_view view;
    f32x8 evidence[3], gametes[4];
    if (view_family(t, family, &view)) {
        join_parents(t, &view);
        for (int side = PATERNAL; side <= (view.selfed ? PATERNAL : MATERNAL); side++) {
            int own = side == PATERNAL ? 3 : 1, mate = 4 - own;
            for (int g = 0; g < 3; g++) {
                const f32x8 *row = view.joint + own * g;
                evidence[g] = (row[0] + row[mate] + row[2 * mate]) / view.parents[side].genotype[g];
            }
            tell_parent(t, view.parents + side, t->messages[family].message[side], evidence);
        }
        if (view.selfed)
            memcpy(t->messages[family].message[1], t->messages[family].message[0],
                   2 * sizeof(f32x8));
        return;
    }
    evidence_by_gametes(t, view.offspring[0], gametes);
    for (int side = PATERNAL; side <= MATERNAL; side++) {
        f32x8 mate[2];
        gamete_of(view.parents + !side, mate);
        evidence[0] = gametes[0] * mate[0] + gametes[1 + side] * mate[1];
        evidence[2] = gametes[2 - side] * mate[0] + gametes[3] * mate[1];
        evidence[1] = 0.5f * (evidence[0] + evidence[2]);
        if (view.parents[side].member >= 0)
            tell_parent(t, view.parents + side, t->messages[family].message[side], evidence);
        else if (t->estimating)
            t->slope += founder_slope(t->search.frequency, evidence[0], evidence[2]);
    }
}

void ANTLOCI_KERNEL(antloci_write_tile)(tile *t, int lanes)
{
    const antloci_lists *others = &t->families->others;
    f32x8 genotype[3], gametes[4];
    for (int32_t family = 0; family < t->families->count; family++) {
        ANTLOCI_KERNEL(antloci_peel_down)(t, family);
        if (others->start[family] == others->start[family + 1])
            continue;
        family_view view;
        view_family(t, family, &view);
        join_parents(t, &view);
        gametes_of_joint(view.joint, gametes);
        for (int32_t k = others->start[family]; k < others->start[family + 1]; k++) {
            genotypes_of(t, others->items[k], gametes, genotype);
            store_probabilities(genotype, lanes,
                                probabilities_at(t->peeling, others->items[k], t->first_locus));
        }
    }
    for (int32_t member = 0; member < t->core->size; member++) {
        posterior_of(t->members[member].below, t->members[member].above, 1e-15f, genotype);
        store_probabilities(genotype, lanes,
                            probabilities_at(t->peeling, t->core->animal[member], t->first_locus));
    }
}
