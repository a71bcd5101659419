#include "genotypes/packed.h"
#include "genotypes/vcf.h"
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

/* Reads two samples with arrays no larger than the header promises to need. */
static int64_t read_vcf(const char *source, size_t size, const char *expected)
{
    size_t n_calls = 2 * (size / (2 + ANTLOCI_VCF_FIELDS) + 1);
    char *text = memcpy(malloc(size), source, size);
    antloci_vcf_sites sites = {
        .fields = malloc(size + 1), .calls = malloc(n_calls), .marks = malloc(n_calls)};
    antloci_read_vcf_lines(text, (int64_t)size, 2, &sites);
    for (int64_t i = 0; expected && i < 2 * sites.n_sites; i++)
        CHECK(".012"[sites.calls[i] + 1] == expected[i]);
    free(text);
    free(sites.fields);
    free(sites.calls);
    free(sites.marks);
    return sites.n_sites;
}

static void check_vcf(void)
{
    char text[] = "1\t5\t.\tA\tG\t.\t.\t.\tGT\t0|1\t1/1 \r\n\n"
                  "1\t6\t.\tA\tG\t.\t.\t.\tDP:GT\t7:1\t7\r"
                  "1\t7\t.\tA\tG\t.\t.\t.\tGT:DP\t./1:3\t\"|0|0:3\"";
    CHECK(read_vcf(text, strlen(text), "122..0") == 3);
    for (size_t size = 1; size < sizeof text; size++) {
        char kept = text[size / 2];
        for (const char *other = "\t\n\r :/9"; *other; other++) {
            text[size / 2] = *other;
            CHECK(read_vcf(text, size, NULL) <= 3);
        }
        text[size / 2] = kept;
    }
}

int main(void)
{
    check_vcf();
    for (int n_samples = 1; n_samples < 70; n_samples++)
        check_shape(1 + 2 * n_samples, n_samples);
    return 0;
}
