/* Depth-first search over all barcodes. A longer barcode has no more cases than any part of it, so
 * a branch ends when its cases are too few: for the limit, or to beat the best even with no
 * controls. An item that is too rare beside a barcode is not tried beside its extensions. */
#include <stdatomic.h>

#include "base/parallel.h"
#include "epistasis/association/barcodes/masks.h"

enum { WORDS_BETWEEN_POLLS = 1 << 24 };

typedef struct walker {
    _Alignas(64) antloci_barcode best;
    antloci_context context;
    int32_t items[ANTLOCI_MAX_BARCODE];
    double needed[ANTLOCI_MAX_BARCODE + 1]; /* by length: the gain, and the cases that it takes */
    int32_t fewest[ANTLOCI_MAX_BARCODE + 1];
    uint64_t *masks, *work;
    int32_t *lists; /* by length: the items that can still be added */
    int64_t effort;
} walker;

typedef struct search {
    const antloci_barcode_study *study;
    int32_t depth, n_items, *every_item;
    walker *walkers;
    atomic_int cancelled;
} search;

static void raise_bounds(const search *s, walker *w)
{
    const antloci_barcode_view *view = &s->study->open;
    for (int length = 1; length <= s->depth; length++) {
        w->needed[length] = needed_gain(s->study, &w->best, length);
        int32_t low = s->study->fewest_cases, high = (int32_t)view->total.cases + 1;
        while (low < high) {
            int32_t cases = low + (high - low) / 2;
            antloci_tally purest = {cases, cases, cases * view->lowest};
            if (barcode_gain(purest, view->total) < w->needed[length])
                low = cases + 1;
            else
                high = cases;
        }
        w->fewest[length] = low;
    }
}

/* Scores the walker's items with each candidate as the `length`-th, and lists those that are common
 * enough to grow. Returns how many are. */
static int32_t score_extensions(const search *s, walker *w, int length, const uint64_t *mask,
                                const int32_t *candidates, int32_t count, int32_t *kept)
{
    const antloci_barcode_study *study = s->study;
    int32_t n_kept = 0, last_snp = length > 1 ? w->items[length - 2] / 3 : -1;
    for (int32_t i = 0; i < count; i++) {
        if (candidates[i] / 3 == last_snp)
            continue;
        const uint64_t *plane = antloci_item_plane(study, candidates[i]);
        int32_t cases = count_group(study, mask, plane, 0);
        if (cases < w->fewest[length])
            continue;
        kept[n_kept] = candidates[i];
        n_kept += length < s->depth && cases >= w->fewest[length + 1];
        antloci_tally carriers = finish_tally(study, &study->open, mask, plane, cases);
        if (pearson_gain(carriers, study->open.total) < w->needed[length] ||
            split_gain(carriers, study->open.total) < w->needed[length])
            continue;
        double before = w->best.score;
        w->items[length - 1] = candidates[i];
        ANTLOCI_KERNEL(antloci_offer_barcode)(study, w->items, length, &w->best, w->work);
        if (w->best.score > before)
            raise_bounds(s, w);
    }
    return n_kept;
}

static void descend(search *s, walker *w, int length, const uint64_t *mask,
                    const int32_t *candidates, int32_t count)
{
    int32_t words = s->study->open.words, *kept = w->lists + (size_t)(length - 1) * s->n_items;
    if ((w->effort += (int64_t)count * (words + 16)) > WORDS_BETWEEN_POLLS) {
        w->effort = 0;
        if (antloci_poll(&w->context, -1))
            atomic_store(&s->cancelled, 1);
    }
    int32_t n_kept = score_extensions(s, w, length, mask, candidates, count, kept);
    uint64_t *longer = w->masks + (size_t)(length - 1) * words;
    for (int32_t i = 0; i + 1 < n_kept && !atomic_load(&s->cancelled); i++) {
        if (kept[i] / 3 == kept[n_kept - 1] / 3)
            break;
        w->items[length - 1] = kept[i];
        intersect(longer, mask, antloci_item_plane(s->study, kept[i]), words);
        descend(s, w, length + 1, longer, kept + i + 1, n_kept - i - 1);
    }
}

static antloci_status start_from(void *data, int64_t first, int thread)
{
    search *s = data;
    walker *w = s->walkers + thread;
    w->items[0] = s->every_item[first];
    descend(s, w, 2, antloci_item_plane(s->study, w->items[0]), s->every_item + first + 1,
            s->n_items - (int32_t)first - 1);
    return atomic_load(&s->cancelled) ? ANTLOCI_CANCELLED : ANTLOCI_OK;
}

antloci_status ANTLOCI_KERNEL(antloci_search_barcodes)(const antloci_context *context,
                                                       const antloci_barcode_study *study,
                                                       int32_t depth, antloci_barcode *best)
{
    if (depth < 1 || depth > study->max_length)
        return ANTLOCI_BAD_ARGUMENT;
    antloci_arena arena = {0};
    int threads = antloci_threads(context);
    size_t words = (size_t)study->planes.words;
    search s = {.study = study, .depth = depth, .n_items = 3 * study->planes.n_snps};
    s.every_item = ANTLOCI_TAKE(&arena, int32_t, s.n_items);
    s.walkers = ANTLOCI_TAKE(&arena, walker, threads);
    for (int thread = 0; s.walkers && thread < threads; thread++) {
        walker *w = s.walkers + thread;
        w->best = *best;
        w->context = antloci_inner_context(context, thread);
        w->masks = ANTLOCI_TAKE(&arena, uint64_t, words *depth);
        w->work = ANTLOCI_TAKE(&arena, uint64_t, 3 * words);
        w->lists = ANTLOCI_TAKE(&arena, int32_t, (size_t)s.n_items *depth);
    }
    antloci_status status = arena.failed ? ANTLOCI_NO_MEMORY : ANTLOCI_OK;
    if (!status) {
        for (int32_t item = 0; item < s.n_items; item++)
            s.every_item[item] = item;
        raise_bounds(&s, s.walkers);
        s.n_items = score_extensions(&s, s.walkers, 1, study->planes.present, s.every_item,
                                     s.n_items, s.every_item);
        for (int thread = 1; thread < threads; thread++) {
            s.walkers[thread].best = s.walkers[0].best;
            raise_bounds(&s, s.walkers + thread);
        }
        status = antloci_parallel_for(context, s.n_items, start_from, &s);
        for (int thread = 0; thread < threads; thread++)
            antloci_keep_better(best, &s.walkers[thread].best);
    }
    antloci_arena_free(&arena);
    return status;
}
