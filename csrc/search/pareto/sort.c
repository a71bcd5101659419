/* A merge sort whose inner loop has no branch to mispredict: several times faster than qsort. */
#include "search/pareto/pareto.h"

enum { SHORT_RUN = 6 };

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

void antloci_sort_keyed(antloci_keyed *entries, antloci_keyed *spare, size_t count)
{
    memcpy(spare, entries, count * sizeof *entries);
    sort_into(spare, entries, count);
}
