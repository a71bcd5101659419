#include "genotypes/packed.h"

/* Few enough SNPs that calls laid out by sample are transposed within the cache. */
enum { SNPS_PER_TILE = 64 };

static unsigned code_of(int8_t call)
{
    static const uint8_t codes[4] = {3, 2, 0, 1};
    return codes[call & 3];
}

static uint8_t pack_byte(const int8_t *calls, int64_t step, int64_t count)
{
    if (count >= 4)
        return (uint8_t)(code_of(calls[0]) | code_of(calls[step]) << 2 |
                         code_of(calls[2 * step]) << 4 | code_of(calls[3 * step]) << 6);
    unsigned byte = 0;
    for (int i = 0; i < count; i++)
        byte |= code_of(calls[i * step]) << 2 * i;
    return (uint8_t)byte;
}

void antloci_pack_calls(const int8_t *calls, int64_t n_snps, int64_t n_samples, int64_t snp_step,
                        int64_t sample_step, uint8_t *packed)
{
    int64_t row_bytes = (n_samples + 3) / 4;
    for (int64_t first = 0; first < n_snps; first += SNPS_PER_TILE) {
        int64_t last = first + SNPS_PER_TILE < n_snps ? first + SNPS_PER_TILE : n_snps;
        for (int64_t byte = 0; byte < row_bytes; byte++)
            for (int64_t snp = first; snp < last; snp++)
                packed[snp * row_bytes + byte] =
                    pack_byte(calls + snp * snp_step + 4 * byte * sample_step, sample_step,
                              n_samples - 4 * byte);
    }
}

void antloci_unpack_calls(const uint8_t *packed, int64_t n_snps, int64_t n_samples, int8_t *calls)
{
    static const int8_t call_of[4] = {2, -1, 1, 0};
    int8_t calls_of[256][4];
    for (int byte = 0; byte < 256; byte++)
        for (int i = 0; i < 4; i++)
            calls_of[byte][i] = call_of[byte >> 2 * i & 3];
    for (int64_t snp = 0; snp < n_snps; snp++) {
        for (int64_t byte = 0; byte < n_samples / 4; byte++, calls += 4)
            memcpy(calls, calls_of[*packed++], 4);
        if (n_samples % 4) {
            memcpy(calls, calls_of[*packed++], (size_t)(n_samples % 4));
            calls += n_samples % 4;
        }
    }
}

static unsigned code_at(const uint8_t *row, int64_t sample)
{
    return row[sample >> 2] >> 2 * (sample & 3) & 3;
}

void antloci_take_samples(const uint8_t *packed, int64_t n_snps, int64_t row_bytes,
                          const int64_t *chosen, int64_t n_chosen, uint8_t *taken)
{
    int64_t taken_bytes = (n_chosen + 3) / 4;
    for (int64_t first = 0; first < n_snps; first += SNPS_PER_TILE) {
        int64_t last = first + SNPS_PER_TILE < n_snps ? first + SNPS_PER_TILE : n_snps;
        for (int64_t byte = 0; byte < taken_bytes; byte++) {
            int64_t count = n_chosen - 4 * byte < 4 ? n_chosen - 4 * byte : 4, from[4];
            for (int i = 0; i < 4; i++)
                from[i] = chosen[4 * byte + (i < count ? i : 0)];
            unsigned used = (1u << 2 * count) - 1;
            for (int64_t snp = first; snp < last; snp++) {
                const uint8_t *row = packed + snp * row_bytes;
                taken[snp * taken_bytes + byte] =
                    (uint8_t)(used & (code_at(row, from[0]) | code_at(row, from[1]) << 2 |
                                      code_at(row, from[2]) << 4 | code_at(row, from[3]) << 6));
            }
        }
    }
}

void antloci_count_calls(const antloci_context *context, const uint8_t *packed, int64_t n_snps,
                         int64_t row_bytes, const uint8_t *mask, int64_t *counts)
{
    ANTLOCI_DISPATCH(context, antloci_count_calls)(packed, n_snps, row_bytes, mask, counts);
}
