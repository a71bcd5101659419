/* Sorting without qsort, whose calls and mispredicted branches would be most of a ranking's time.
 */
#include <math.h>

#include "search/pareto/pareto.h"

enum { SHORT_RUN = 6, LONG_RUN = 32, MOST_BUCKETS = 1024 };

static void insertion_sort(antloci_keyed *entries, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        antloci_keyed entry = entries[i];
        size_t place = i;
        for (; place > 0 && entries[place - 1].key > entry.key; place--)
            entries[place] = entries[place - 1];
        entries[place] = entry;
    }
}

/* Merges the halves from both ends at once. As they differ by at most one, neither runs out. */
static void merge_halves(const antloci_keyed *from, antloci_keyed *to, size_t count)
{
    size_t half = count / 2, left = 0, right = half, left_end = half - 1, right_end = count - 1;
    for (size_t i = 0; i < half; i++) {
        size_t right_first = from[right].key < from[left].key;
        to[i] = from[left + ((right - left) & -right_first)];
        right += right_first, left += 1 - right_first;
        size_t left_last = from[left_end].key > from[right_end].key;
        to[count - 1 - i] = from[right_end + ((left_end - right_end) & -left_last)];
        left_end -= left_last, right_end -= 1 - left_last;
    }
    if (count % 2)
        to[half] = from[left == left_end ? left : right];
}

/* Both arrays hold the entries at first; `to` ends sorted. */
static void sort_into(antloci_keyed *from, antloci_keyed *to, size_t count)
{
    if (count <= SHORT_RUN) {
        insertion_sort(to, count);
        return;
    }
    size_t half = count / 2;
    sort_into(to, from, half);
    sort_into(to + half, from + half, count - half);
    merge_halves(from, to, count);
}

/* Deals the entries into buckets of equal width and sorts each. Where the keys are so uneven that
 * this does not help, it is tried only `levels` times before merging takes over. */
static void sort_by_buckets(antloci_keyed *entries, antloci_keyed *spare, size_t count, int levels)
{
    memcpy(spare, entries, count * sizeof *entries);
    if (count < LONG_RUN || !levels) {
        sort_into(spare, entries, count);
        return;
    }
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        low = spare[i].key < low ? spare[i].key : low;
        high = spare[i].key > high ? spare[i].key : high;
    }
    if (low == high)
        return;
    int32_t buckets = count < MOST_BUCKETS ? (int32_t)count : MOST_BUCKETS;
    double scale = (buckets - 1) / (high - low);
    if (!(scale > 0 && scale < INFINITY)) {
        sort_into(spare, entries, count);
        return;
    }
    uint32_t ends[MOST_BUCKETS + 1];
    memset(ends, 0, (size_t)(buckets + 1) * sizeof *ends);
    for (size_t i = 0; i < count; i++)
        ends[(int32_t)((spare[i].key - low) * scale) + 1]++;
    uint32_t largest = 0;
    for (int32_t bucket = 1; bucket <= buckets; bucket++) {
        largest = ends[bucket] > largest ? ends[bucket] : largest;
        ends[bucket] += ends[bucket - 1];
    }
    for (size_t i = 0; i < count; i++)
        entries[ends[(int32_t)((spare[i].key - low) * scale)]++] = spare[i];
    if (largest < LONG_RUN)
        insertion_sort(entries, count);
    else
        for (uint32_t bucket = 0, first = 0; first < count; first = ends[bucket++])
            sort_by_buckets(entries + first, spare, ends[bucket] - first, levels - 1);
}

void antloci_sort_keyed(antloci_keyed *entries, antloci_keyed *spare, size_t count)
{
    sort_by_buckets(entries, spare, count, 3);
}
