/* Animals with no genotyped descendant follow from their parents' probabilities, in one pass. */
#include "pedigree/peel.h"

static void chances_of_passing_on(const antloci_peeling *job, int32_t parent, int32_t first,
                                  int count, float *restrict chances)
{
    if (parent < 0) {
        for (int l = 0; l < count; l++)
            chances[l] = (float)job->result.frequency[first + l];
        return;
    }
    const float *restrict genotypes = probabilities_at(job, parent, first);
    for (int l = 0; l < count; l++) {
        float chance = genotypes[3 * l + 2] + 0.5f * genotypes[3 * l + 1];
        chances[l] = chance < 1 ? chance : 1;
    }
}

antloci_status ANTLOCI_KERNEL(antloci_peel_descendants)(void *data, int64_t run, int thread)
{
    (void)thread;
    const antloci_peeling *job = data;
    const antloci_pedigree *pedigree = job->core->pedigree;
    int32_t first = (int32_t)run * DESCENDANT_LOCI;
    int count = at_most(job->core->calls->n_loci - first, DESCENDANT_LOCI);
    for (int32_t animal = 0; animal < pedigree->n_animals; animal++) {
        if (job->is_done[animal])
            continue;
        int32_t sire = pedigree->sire[animal], dam = pedigree->dam[animal];
        float *restrict out = probabilities_at(job, animal, first);
        float from_sire[DESCENDANT_LOCI], from_dam[DESCENDANT_LOCI];
        if (sire >= 0 && sire == dam) {
            const float *restrict parent = probabilities_at(job, sire, first);
            for (int l = 0; l < 3 * count; l += 3) {
                float heterozygous = parent[l + 1] > 1e-20f ? parent[l + 1] : 0;
                out[l] = parent[l] + heterozygous / 4;
                out[l + 1] = heterozygous / 2;
                out[l + 2] = parent[l + 2] + heterozygous / 4;
            }
            continue;
        }
        chances_of_passing_on(job, sire, first, count, from_sire);
        chances_of_passing_on(job, dam, first, count, from_dam);
        float male = job->core->maleness ? job->core->maleness[animal] : 0, female = 1 - male;
        for (int l = 0; l < count; l++) {
            float s = from_sire[l], d = from_dam[l];
            out[3 * l] = (1 - d) * (female * (1 - s) + male);
            out[3 * l + 1] = female * (s * (1 - d) + (1 - s) * d);
            out[3 * l + 2] = d * (female * s + male);
        }
    }
    return ANTLOCI_OK;
}
