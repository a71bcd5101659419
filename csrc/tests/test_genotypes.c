#include "genotypes/packed.h"
#include "harness.h"

/* Arrays have their exact sizes, so that the sanitizer sees any byte too many. */
static void check_shape(int n_snps, int n_samples)
{
    size_t n_calls = (size_t)n_snps * n_samples, row_bytes = (size_t)(n_samples + 3) / 4;
    int8_t *by_sample = malloc(n_calls), *by_snp = malloc(n_calls);
    uint8_t *packed = malloc(n_snps * row_bytes), *reversed = malloc(n_snps * row_bytes);
    uint8_t *mask = calloc(row_bytes, 1);
    int64_t *chosen = malloc(n_samples * sizeof *chosen);
    int64_t *counts = malloc(4 * n_snps * sizeof *counts);
    for (size_t i = 0; i < n_calls; i++)
        by_sample[i] = (int8_t)(i * i / 7 % 4) - 1;
    for (int sample = 0; sample < n_samples; sample++) {
        chosen[sample] = n_samples - 1 - sample;
        mask[sample / 4] |= (uint8_t)((sample % 3 == 0) << 2 * (sample % 4));
    }
    antloci_pack_calls(by_sample, n_snps, n_samples, 1, n_snps, packed);
    antloci_take_samples(packed, n_snps, (int64_t)row_bytes, chosen, n_samples, reversed);
    antloci_unpack_calls(reversed, n_snps, n_samples, by_snp);
    antloci_count_calls(NULL, packed, n_snps, (int64_t)row_bytes, mask, counts);
    for (int snp = 0; snp < n_snps; snp++) {
        int64_t expected[4] = {0};
        for (int sample = 0; sample < n_samples; sample++) {
            int8_t call = by_sample[sample * n_snps + snp];
            CHECK(by_snp[snp * n_samples + chosen[sample]] == call);
            expected[call & 3] += sample % 3 == 0;
        }
        CHECK(!memcmp(counts + 4 * snp, expected, sizeof expected));
    }
    void *arrays[] = {by_sample, by_snp, packed, reversed, mask, chosen, counts};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        free(arrays[i]);
}

int main(void)
{
    for (int n_samples = 1; n_samples < 70; n_samples++)
        check_shape(1 + 2 * n_samples, n_samples);
    return 0;
}
