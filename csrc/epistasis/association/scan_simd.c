#include "base/popcount.h"
#include "epistasis/association/scan.h"

void ANTLOCI_KERNEL(antloci_count_masked)(const uint8_t *row, const uint8_t *mask, size_t bytes,
                                          int32_t *counts)
{
    int32_t none = 0, one = 0, two = 0;
    for (size_t at = 0; at < bytes; at += 8) {
        uint64_t low = 0, members;
        if (at + 8 <= bytes)
            memcpy(&low, row + at, 8);
        else
            memcpy(&low, row + at, bytes - at);
        memcpy(&members, mask + at, 8);
        uint64_t high = low >> 1;
        none += antloci_popcount(members & high & low);
        one += antloci_popcount(members & high & ~low);
        two += antloci_popcount(members & ~(high | low));
    }
    counts[0] = none, counts[1] = one, counts[2] = two;
}
