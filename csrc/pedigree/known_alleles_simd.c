#include "pedigree/known_alleles.h"

enum { CHANGED = 1, WAITING = 2 };

ANTLOCI_INLINE int count_known(const ruled_out *out)
{
    u64x4 one = out->genotype[0] | out->genotype[3];
    u64x4 both = (out->genotype[0] & out->genotype[3]) | (out->genotype[1] & out->genotype[2]);
    int count = 0;
    for (int word = 0; word < 4; word++)
        count += __builtin_popcountll(one[word]) + __builtin_popcountll(both[word]);
    return count;
}

ANTLOCI_INLINE void reveal(ruled_out *out, const u64x4 carries[2])
{
    u64x4 homozygous = carries[0] ^ carries[1];
    out->genotype[0] |= carries[1];
    out->genotype[1] |= homozygous;
    out->genotype[2] |= homozygous;
    out->genotype[3] |= carries[0];
}

int64_t ANTLOCI_KERNEL(antloci_know_only)(antloci_knowledge *k, const uint8_t *is_chosen)
{
    const antloci_training_loci *loci = k->loci;
    const int32_t n = loci->pedigree->n_animals, *sire = loci->pedigree->sire,
                  *dam = loci->pedigree->dam;
    int64_t known = 0;
    for (size_t first = 0; first < (size_t)loci->n_planes * n; first += (size_t)n) {
        ruled_out *plane = k->planes + first;
        for (int32_t i = 0; i < n; i++) {
            ruled_out out = {0};
            if (sire[i] >= 0)
                rule_down(&out, plane + sire[i], PATERNAL);
            if (dam[i] >= 0)
                rule_down(&out, plane + dam[i], MATERNAL);
            if (is_chosen[i] || was_genotyped(loci->request, i))
                reveal(&out, loci->carries[first + i]);
            plane[i] = out;
        }
        for (int32_t i = n - 1; i >= 0; i--) {
            ruled_out out = plane[i];
            if (sire[i] >= 0)
                rule_up(plane + sire[i], &out, PATERNAL, sire[i] == dam[i]);
            if (dam[i] >= 0)
                rule_up(plane + dam[i], &out, MATERNAL, 0);
            known += is_target(loci->request, i) ? count_known(&out) : 0;
        }
    }
    return known;
}

/* One step at one plane. */
typedef struct step {
    antloci_knowledge *k;
    ruled_out *plane;
    int32_t n_changed, n_waiting;
} step;

ANTLOCI_INLINE void update(step *s, int32_t animal, const ruled_out *now)
{
    antloci_knowledge *k = s->k;
    u64x4 news = {0};
    for (int g = 0; g < 4; g++)
        news |= now->genotype[g] ^ s->plane[animal].genotype[g];
    if (!u64x4_any(news))
        return;
    if (!(k->flags[animal] & CHANGED)) {
        k->changed[s->n_changed++] = animal;
        k->before[animal] = s->plane[animal];
    }
    if (!(k->flags[animal] & WAITING))
        k->waiting[s->n_waiting++] = animal;
    k->flags[animal] = CHANGED | WAITING;
    s->plane[animal] = *now;
}

static void spread(step *s)
{
    const antloci_training_loci *loci = s->k->loci;
    while (s->n_waiting) {
        int32_t animal = s->k->waiting[--s->n_waiting];
        int32_t parents[2] = {loci->pedigree->sire[animal], loci->pedigree->dam[animal]};
        const ruled_out own = s->plane[animal], *before = s->k->before + animal;
        s->k->flags[animal] = CHANGED;
        for (int side = PATERNAL; side <= MATERNAL; side++)
            if (parents[side] >= 0) {
                ruled_out parent = s->plane[parents[side]];
                rule_up(&parent, &own, side, parents[0] == parents[1]);
                update(s, parents[side], &parent);
            }
        /* Only a new homozygote has news for its offspring. */
        if (!u64x4_any(own.genotype[1] & own.genotype[2] &
                       ~(before->genotype[1] & before->genotype[2])))
            continue;
        for (int32_t i = loci->meioses.start[animal]; i < loci->meioses.start[animal + 1]; i++) {
            int32_t meiosis = loci->meioses.items[i];
            ruled_out offspring = s->plane[meiosis >> 1];
            if (meiosis & 1)
                rule_down(&offspring, &own, MATERNAL);
            else
                rule_down(&offspring, &own, PATERNAL);
            update(s, meiosis >> 1, &offspring);
        }
    }
}

int64_t ANTLOCI_KERNEL(antloci_learn)(antloci_knowledge *k, int32_t animal, int keep)
{
    const antloci_training_loci *loci = k->loci;
    size_t n = (size_t)loci->pedigree->n_animals;
    int64_t gain = 0;
    for (size_t first = 0; first < loci->n_planes * n; first += n) {
        step s = {k, k->planes + first, 0, 0};
        ruled_out own = s.plane[animal];
        reveal(&own, loci->carries[first + animal]);
        update(&s, animal, &own);
        spread(&s);
        for (int32_t i = 0; i < s.n_changed; i++) {
            int32_t changed = k->changed[i];
            if (is_target(loci->request, changed))
                gain += count_known(s.plane + changed) - count_known(k->before + changed);
            if (!keep)
                s.plane[changed] = k->before[changed];
            k->flags[changed] = 0;
        }
    }
    return gain;
}
