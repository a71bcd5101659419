/* One animal's turn in peeling along a chromosome. */
#include "pedigree/peel_linked.h"

static const float EVIDENCE_FLOOR = 1e-3f; /* of one locus's evidence on a haplotype */

ANTLOCI_INLINE f32x8 off_the_ends(f32x8 chance, float floor)
{
    return chance * (1 - 2 * floor) + floor;
}

ANTLOCI_INLINE void message_to_parent(const gamete *g, f32x8 message[4])
{
    f32x8 zero = 1.0f - g->up, second = 1.0f - g->first;
    message[0] = zero;
    message[1] = g->first * zero + second * g->up;
    message[2] = g->first * g->up + second * zero;
    message[3] = g->up;
}

/* The animal's calls, times the messages of its offspring. */
static void gather_below(const linked_job *job, int32_t member, animal_step *animal)
{
    const int32_t *meioses = job->meioses.items + job->meioses.start[member];
    const int32_t *sides = job->sides.items + job->sides.start[member];
    const int32_t singles = job->meioses.start[member + 1] - job->meioses.start[member];
    const int32_t count = singles + job->sides.start[member + 1] - job->sides.start[member];
    const int32_t length = job->length;
    const i8x8 *calls = job->calls + (size_t)member * length;
    float error_rate = (float)job->peeling->options.error_rate + 1e-8f;
    /* Four messages multiply without underflow; larger families carry their exponents apart. */
    for (int32_t done = 0; done == 0 || done < count; done += 4) {
        int group = at_most(count - done, 4);
        for (int32_t k = 0; k < length; k++) {
            f32x8 product[4] = {f32x8_all(1), f32x8_all(1), f32x8_all(1), f32x8_all(1)}, factor[4];
            if (done == 0) {
                penetrance(__builtin_convertvector(calls[k], i32x8), error_rate, factor);
                for (int g = 0; g < 4; g++)
                    product[g] = factor[(g + 1) / 2];
            }
            for (int32_t i = done; i < done + group && i < singles; i++) {
                message_to_parent(gametes_of(job, meioses[i]) + k, factor);
                for (int g = 0; g < 4; g++)
                    product[g] *= factor[g];
            }
            for (int32_t i = done > singles ? done - singles : 0; i < done + group - singles; i++)
                for (int g = 0; g < 4; g++)
                    product[g] *= job->sibships[sides[i] / 2].steps[k].to[sides[i] % 2][g];
            if (count <= 4) {
                normalise(product, 4, 1e-15f);
                for (int g = 0; g < 4; g++)
                    animal[k].below[g] = product[g];
                continue;
            }
            for (int g = 0; g < 4; g++)
                animal[k].product[g] =
                    scaled_times(done ? animal[k].product[g] : scaled_one(), product[g]);
            if (done + group == count)
                unscale(animal[k].product, 4, 50, animal[k].below);
        }
    }
}

/* A male's X is his dam's gamete, which stands here as both of his haplotypes. */
ANTLOCI_INLINE void from_parents(f32x8 sire, f32x8 dam, float male, f32x8 above[4])
{
    f32x8 sire_1 = (1 - male) * sire, sire_0 = (1 - male) * (1.0f - sire);
    above[0] = (sire_0 + male) * (1.0f - dam);
    above[1] = sire_0 * dam;
    above[2] = sire_1 * (1.0f - dam);
    above[3] = (sire_1 + male) * dam;
}

static void find_posterior(const linked_job *job, int32_t member, animal_step *animal)
{
    const gamete *sire = gametes_of(job, 2 * member), *dam = gametes_of(job, 2 * member + 1);
    float male = core_maleness(job->core, member);
    for (int32_t k = 0; k < job->length; k++) {
        f32x8 posterior[4];
        from_parents(sire[k].down, dam[k].down, male, posterior);
        for (int g = 0; g < 4; g++)
            posterior[g] *= animal[k].below[g];
        normalise(posterior, 4, 1e-15f);
        for (int g = 0; g < 4; g++)
            animal[k].posterior[g] = posterior[g];
    }
}

/* Where nothing tells a parent's two haplotypes apart, its phase would stay unknown for good. So
 * one gamete leans to the first haplotype at one locus: in a founder, whose haplotypes have no
 * other names, firmly; elsewhere slightly, and only for a while. The locus differs between sire and
 * dam, which tells those apart too. */
static void lean_to_first(const linked_job *job, chain_step *chain, int32_t meiosis)
{
    const int32_t *parent = job->core->parent, *above = parent + 2 * parent[meiosis];
    float bias = above[0] < 0 && above[1] < 0 ? 0.99f : job->lean;
    int32_t locus = (int32_t)(job->core->calls->n_loci * (meiosis & 1 ? 0.45 : 0.55));
    float own = chain[locus % job->length].evidence[locus / job->length];
    chain[locus % job->length].evidence[locus / job->length] =
        own * bias / (own * bias + (1 - own) * (1 - bias));
}

void ANTLOCI_KERNEL(antloci_follow_gamete)(const linked_job *job, const workspace *w,
                                           int32_t meiosis)
{
    gamete *g = gametes_of(job, meiosis);
    const int32_t length = job->length;
    for (int32_t k = 0; k < length; k++)
        w->chain[k].evidence = off_the_ends(w->chain[k].evidence, EVIDENCE_FLOOR);
    if (meiosis == job->anchor[job->core->parent[meiosis]])
        lean_to_first(job, w->chain, meiosis);
    solve_chain(w->chain, job->recombination, length);
    f32x8 moved = f32x8_all(0);
    for (int32_t k = 0; k < length; k++) {
        f32x8 first = g[k].first += job->step * (w->chain[k].first - g[k].first);
        f32x8 down = first * w->carries[k][0] + (1.0f - first) * w->carries[k][1];
        down = off_the_ends(down, ALLELE_FLOOR);
        moved += f32x8_abs(down - g[k].down);
        g[k].down = down;
    }
    job->change[meiosis] = f32x8_sum(moved);
    if (job->judging)
        job->fit[meiosis] = chain_fit(w->chain, length);
}

static void answer_sibship(const linked_job *job, const animal_step *animal, int32_t side)
{
    for (int32_t k = 0; k < job->length; k++) {
        struct sibship_step *step = job->sibships[side / 2].steps + k;
        for (int g = 0; g < 4; g++)
            step->from[side % 2][g] = animal[k].posterior[g] / step->to[side % 2][g];
        normalise(step->from[side % 2], 4, 1e-10f);
    }
}

static void answer_offspring(const linked_job *job, const workspace *w, int32_t meiosis)
{
    gamete *g = gametes_of(job, meiosis);
    const int32_t length = job->length;
    for (int32_t k = 0; k < length; k++) {
        f32x8 without[4];
        message_to_parent(g + k, without);
        for (int genotype = 0; genotype < 4; genotype++)
            without[genotype] = w->animal[k].posterior[genotype] / without[genotype];
        f32x8 first_0 = without[0] + without[1], first_1 = without[2] + without[3];
        f32x8 second_0 = without[0] + without[2], second_1 = without[1] + without[3];
        f32x8 zero = 1.0f - g[k].up, scale = 1.0f / (first_0 + first_1);
        f32x8 first = first_0 * zero + first_1 * g[k].up;
        f32x8 second = second_0 * zero + second_1 * g[k].up;
        w->chain[k].evidence = first / (first + second);
        w->carries[k][0] = first_1 * scale;
        w->carries[k][1] = second_1 * scale;
    }
    ANTLOCI_KERNEL(antloci_follow_gamete)(job, w, meiosis);
}

/* Offspring can sort an animal's alleles into two haplotypes, but cannot tell which came from its
 * sire. Returns the chance that the two are the right way round. */
static float orientation(const linked_job *job, int32_t member, const animal_step *animal)
{
    const gamete *sire = gametes_of(job, 2 * member), *dam = gametes_of(job, 2 * member + 1);
    f32x8 log_odds = f32x8_all(0);
    for (int32_t k = 0; k < job->length; k++) {
        const f32x8 *below = animal[k].below;
        f32x8 above[4];
        from_parents(sire[k].down, dam[k].down, core_maleness(job->core, member), above);
        f32x8 homozygous = above[0] * below[0] + above[3] * below[3];
        log_odds += f32x8_log((homozygous + above[1] * below[1] + above[2] * below[2]) /
                              (homozygous + above[1] * below[2] + above[2] * below[1]));
    }
    return 1 / (1 + f32x8_exp(f32x8_all(-f32x8_sum(log_odds)))[0]);
}

static void answer_parents(const linked_job *job, int32_t member, const animal_step *animal)
{
    gamete *sire = gametes_of(job, 2 * member), *dam = gametes_of(job, 2 * member + 1);
    float right = core_offspring(job->core, member) ? orientation(job, member, animal) : 1;
    float male = core_maleness(job->core, member), wrong = (1 - male) * (1 - right);
    right *= 1 - male;
    f32x8(*evidence)[4] = job->evidence[member];
    for (int32_t k = 0; k < job->length; k++) {
        const f32x8 *below = animal[k].below;
        f32x8 only_dam = right * below[1] + wrong * below[2] + male * below[3];
        f32x8 only_sire = right * below[2] + wrong * below[1] + male * below[0];
        if (evidence) {
            f32x8 by_gametes[4] = {below[0], only_dam, only_sire, below[3]};
            normalise(by_gametes, 4, ALLELE_FLOOR);
            for (int g = 0; g < 4; g++)
                evidence[k][g] = job->step * by_gametes[g] + (1 - job->step) * evidence[k][g];
            continue;
        }
        f32x8 s = sire[k].down, d = dam[k].down;
        f32x8 sire_0 = below[0] * (1.0f - d) + only_dam * d;
        f32x8 sire_1 = only_sire * (1.0f - d) + below[3] * d;
        f32x8 dam_0 = below[0] * (1.0f - s) + only_sire * s;
        f32x8 dam_1 = only_dam * (1.0f - s) + below[3] * s;
        sire[k].up +=
            job->step * (off_the_ends(sire_1 / (sire_0 + sire_1), ALLELE_FLOOR) - sire[k].up);
        dam[k].up += job->step * (off_the_ends(dam_1 / (dam_0 + dam_1), ALLELE_FLOOR) - dam[k].up);
    }
}

static void write_probabilities(const linked_job *job, int32_t member, const animal_step *animal)
{
    float *out = probabilities_at(job->peeling, job->core->animal[member], 0);
    const int32_t n_loci = job->core->calls->n_loci;
    for (int32_t lane = 0, locus = 0; lane < LANES; lane++)
        for (int32_t k = 0; k < job->length && locus < n_loci; k++, locus++) {
            const f32x8 *posterior = animal[k].posterior;
            *out++ = posterior[0][lane];
            *out++ = posterior[1][lane] + posterior[2][lane];
            *out++ = posterior[3][lane];
        }
}

static void visit(const linked_job *job, const workspace *w, int32_t member)
{
    const antloci_core *core = job->core;
    gather_below(job, member, w->animal);
    if (job->writing || core_offspring(core, member))
        find_posterior(job, member, w->animal);
    if (job->writing) {
        write_probabilities(job, member, w->animal);
        return;
    }
    for (int32_t k = job->meioses.start[member]; k < job->meioses.start[member + 1]; k++)
        answer_offspring(job, w, job->meioses.items[k]);
    for (int32_t k = job->sides.start[member]; k < job->sides.start[member + 1]; k++)
        answer_sibship(job, w->animal, job->sides.items[k]);
    if (core_offspring(core, member))
        gather_below(job, member, w->animal);
    answer_parents(job, member, w->animal);
}

antloci_status ANTLOCI_KERNEL(antloci_visit_animals)(void *data, int64_t task, int thread)
{
    const linked_job *job = data;
    int32_t end = at_most((task + 1) * VISITS_PER_TASK, job->n_visiting);
    for (int32_t i = (int32_t)task * VISITS_PER_TASK; i < end; i++)
        if (job->visiting[i] < job->core->size)
            visit(job, job->workspaces + thread, job->visiting[i]);
        else if (!job->writing)
            ANTLOCI_KERNEL(antloci_visit_sibship)(
                job, job->workspaces + thread, job->sibships + job->visiting[i] - job->core->size);
    return ANTLOCI_OK;
}
