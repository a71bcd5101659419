#include "genotypes/vcf.h"

#include <string.h>

enum { NO_ALLELE = -2, MISSING_ALLELE = -1, LATER_ALLELE = 2 };

typedef struct genotype {
    int8_t call;
    uint8_t marks;
} genotype;

/* Every pair of the alleles NO_ALLELE to LATER_ALLELE, unphased and phased. */
typedef struct codebook {
    genotype of[5][5][2];
} codebook;

static genotype genotype_of(int first, int second, int is_phased)
{
    if (first >= LATER_ALLELE || second >= LATER_ALLELE)
        return (genotype){-1, ANTLOCI_GT_LATER};
    int marks = first == 1 ? ANTLOCI_GT_FIRST : 0;
    if (first < 0 || second == MISSING_ALLELE)
        return (genotype){-1, (uint8_t)marks};
    if (second == NO_ALLELE)
        return (genotype){(int8_t)(2 * first), (uint8_t)(marks | ANTLOCI_GT_HAPLOID)};
    marks |= first != second && !is_phased ? ANTLOCI_GT_UNPHASED : 0;
    return (genotype){(int8_t)(first + second), (uint8_t)marks};
}

/* Calls are as good as random, so looking them up is far faster than branching on them. */
static codebook make_codebook(void)
{
    codebook book;
    for (int first = 0; first < 5; first++)
        for (int second = 0; second < 5; second++)
            for (int is_phased = 0; is_phased < 2; is_phased++)
                book.of[first][second][is_phased] =
                    genotype_of(first + NO_ALLELE, second + NO_ALLELE, is_phased);
    return book;
}

static genotype look_up(const codebook *book, int first, int second, int is_phased)
{
    return book->of[first - NO_ALLELE][second - NO_ALLELE][is_phased];
}

static int is_padding(char c)
{
    return c == ' ' || c == '"';
}

static int is_joiner(char c)
{
    return c == '/' || c == '|';
}

static int is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static const char *find(const char *at, const char *end, char wanted)
{
    const char *found = memchr(at, wanted, (size_t)(end - at));
    return found ? found : end;
}

/* Reads the part of a sample's cell that has `place` colons before it. */
static genotype read_cell(const char *at, const char *end, int64_t place)
{
    const genotype invalid = {-1, ANTLOCI_GT_INVALID};
    for (; place > 0; place--) {
        if ((at = find(at, end, ':')) == end)
            return (genotype){-1, 0}; /* A sample may leave off its last parts. */
        at++;
    }
    end = find(at, end, ':');
    while (at < end && is_padding(*at))
        at++;
    while (at < end && is_padding(end[-1]))
        end--;
    at += at < end && is_joiner(*at); /* VCF 4.4 may give the first allele a phase too. */
    int alleles[2] = {NO_ALLELE, NO_ALLELE}, is_phased = 0;
    for (int i = 0; i < 2; i++) {
        if (at == end || !(*at == '.' || is_digit(*at)))
            return invalid;
        alleles[i] = *at == '.' ? MISSING_ALLELE : *at - '0';
        for (at++; alleles[i] >= 0 && at < end && is_digit(*at); at++)
            alleles[i] = LATER_ALLELE;
        if (at == end)
            return genotype_of(alleles[0], alleles[1], is_phased);
        if (!is_joiner(*at))
            return invalid;
        is_phased = *at++ == '|';
    }
    return (genotype){-1, at == end ? ANTLOCI_GT_INVALID : ANTLOCI_GT_POLYPLOID};
}

/* Returns how many keys come before GT in a FORMAT field, or all of them if it has none. */
static int64_t place_of_gt(const char *at, const char *end)
{
    int64_t place = 0;
    for (; at < end; place++) {
        const char *next = find(at, end, ':');
        if (next - at == 2 && !memcmp(at, "GT", 2))
            break;
        at = next + (next < end);
    }
    return place;
}

static int is_usual_allele(char c)
{
    return (unsigned char)(c - '.') < 4 && c != '/';
}

/* Reads the cells from the tab at `at`, and returns how many there are. */
static int64_t read_cells(const codebook *book, const char *at, const char *end, int64_t place,
                          int64_t n_samples, int8_t *calls, uint8_t *marks)
{
    static const int8_t allele_of[4] = {MISSING_ALLELE, 0, 0, 1}; /* from '.' to '1' */
    int64_t sample = 0;
    for (; at < end; sample++) {
        genotype found;
        if (!place && end - at > 4 && (at[4] == '\t' || at[4] == ':') && is_joiner(at[2]) &&
            is_usual_allele(at[1]) && is_usual_allele(at[3])) {
            found = look_up(book, allele_of[at[1] - '.'], allele_of[at[3] - '.'], at[2] == '|');
            at = at[4] == '\t' ? at + 4 : find(at + 4, end, '\t');
        } else {
            const char *next = find(at + 1, end, '\t');
            found = read_cell(at + 1, next, place);
            at = next;
        }
        if (sample < n_samples) {
            calls[sample] = found.call;
            marks[sample] = found.marks;
        }
    }
    return sample;
}

/* Reads a line that starts and ends with no padding, and returns how many cells it has. */
static int64_t read_site(const codebook *book, const char *at, const char *end, int64_t n_samples,
                         antloci_vcf_sites *sites)
{
    char *out = sites->fields + sites->n_bytes, *last_field = out;
    int64_t width = 1;
    for (; at < end && (*at != '\t' || width < ANTLOCI_VCF_FIELDS); at++) {
        if (!is_padding(*at))
            *out++ = *at;
        if (*at == '\t') {
            last_field = out;
            width++;
        }
    }
    int64_t start = sites->n_sites * n_samples;
    width += read_cells(book, at, end, place_of_gt(last_field, out), n_samples,
                        sites->calls + start, sites->marks + start);
    if (width == ANTLOCI_VCF_FIELDS + n_samples) {
        sites->n_bytes = out - sites->fields;
        sites->n_sites++;
    }
    return width;
}

void antloci_read_vcf_lines(const char *text, int64_t size, int64_t n_samples,
                            antloci_vcf_sites *sites)
{
    const codebook book = make_codebook();
    const char *at = text, *end = text + size, *line_feed = find(at, end, '\n');
    sites->n_bytes = sites->n_sites = sites->n_lines = sites->wrong_width = 0;
    for (; at < end; sites->n_lines++) {
        if (line_feed < at)
            line_feed = find(at, end, '\n');
        const char *line_end = find(at, line_feed, '\r'), *last = line_end;
        while (at < last && (is_padding(*at) || *at == '\t'))
            at++;
        while (at < last && (is_padding(last[-1]) || last[-1] == '\t'))
            last--;
        if (at < last) {
            int64_t width = read_site(&book, at, last, n_samples, sites);
            if (width != ANTLOCI_VCF_FIELDS + n_samples) {
                sites->wrong_width = width;
                return;
            }
        }
        sites->fields[sites->n_bytes++] = '\n';
        at = line_end + (line_end + 1 == line_feed);
        at += at < end;
    }
}

static int within_codebook(int allele)
{
    return allele < NO_ALLELE ? NO_ALLELE : allele > LATER_ALLELE ? LATER_ALLELE : allele;
}

void antloci_read_bcf_site(const int16_t *alleles, int64_t n_samples, int64_t ploidy, int8_t *calls,
                           uint8_t *marks)
{
    const codebook book = make_codebook();
    for (int64_t sample = 0; sample < n_samples; sample++, alleles += ploidy + 1) {
        int second = ploidy > 1 ? within_codebook(alleles[1]) : NO_ALLELE;
        genotype found = look_up(&book, within_codebook(alleles[0]), second, alleles[ploidy] != 0);
        calls[sample] = found.call;
        marks[sample] = ploidy > 2 ? ANTLOCI_GT_POLYPLOID : found.marks;
    }
}
