#include "epistasis/association/colony/tiles.h"

#include "base/parallel.h"

enum { KEYS_PER_CELL = 2 * ANTLOCI_GRADES };

static antloci_status fill_tile(void *data, int64_t tile, int thread)
{
    (void)thread;
    static const uint8_t byte_of_call[4] = {0, 0, 0x01, 0x10};
    const antloci_tiles *tiles = data;
    size_t n = (size_t)tiles->calls.n_samples, width = ANTLOCI_TILE << tiles->has_missing;
    for (size_t first = 0; first < n; first += 256) /* rows that stay in the cache */
        for (int i = 0; i < ANTLOCI_TILE && tile * ANTLOCI_TILE + i < tiles->calls.n_snps; i++) {
            const uint8_t *row =
                antloci_packed_row(&tiles->calls, (int32_t)(tile * ANTLOCI_TILE + i));
            /* Placed so that shifting 32-bit lanes by whole bytes gives the SNPs in order. */
            uint8_t *column = tiles->bytes + tile * n * width + i / 32 * 32 + i % 8 * 4 + i / 8 % 4;
            for (size_t sample = first; sample < n && sample < first + 256; sample++) {
                int call = antloci_call(row, (uint32_t)sample);
                column[sample * width] = byte_of_call[call + 1];
                if (tiles->has_missing)
                    column[sample * width + ANTLOCI_TILE] = call < 0;
            }
        }
    return ANTLOCI_OK;
}

antloci_status antloci_tiles_fill(const antloci_context *context, const antloci_tiles *tiles)
{
    return antloci_parallel_span(context, (tiles->calls.n_snps - 1) / ANTLOCI_TILE + 1, fill_tile,
                                 (void *)tiles, -1, -1);
}

void antloci_crossing_init(antloci_crossing *crossing, antloci_arena *arena,
                           const antloci_tiles *tiles, const antloci_outcome *outcome,
                           int most_partners)
{
    size_t cells = 1;
    for (int i = 0; i < most_partners; i++)
        cells *= tiles->levels;
    *crossing = (antloci_crossing){.tiles = tiles, .outcome = outcome};
    crossing->keys = ANTLOCI_TAKE(arena, uint16_t, (size_t)tiles->calls.n_samples + 3);
    crossing->members = ANTLOCI_TAKE(arena, int32_t, tiles->calls.n_samples);
    crossing->first = ANTLOCI_TAKE(arena, int32_t, (cells + 1) * KEYS_PER_CELL + 2);
    crossing->totals = antloci_arena_take(arena, cells + 1, sizeof *crossing->totals);
    crossing->cells = ANTLOCI_TAKE(arena, antloci_tile_tallies, cells + 1);
    crossing->margins =
        ANTLOCI_TAKE(arena, antloci_tile_tallies, (tiles->calls.n_snps - 1) / ANTLOCI_TILE + 1);
}

/* Adds a partner's part to each key, two samples at a time. */
static void add_partner(uint16_t *keys, const uint8_t *row, uint32_t n, const uint16_t *of_call)
{
    uint32_t of_two_calls[16];
    for (uint8_t codes = 0; codes < 16; codes++) {
        uint16_t parts[2] = {of_call[antloci_call(&codes, 0) + 1],
                             of_call[antloci_call(&codes, 1) + 1]};
        memcpy(of_two_calls + codes, parts, sizeof parts);
    }
    for (uint32_t byte = 0; 4 * byte < n; byte++) {
        uint32_t pairs[2];
        memcpy(pairs, keys + 4 * (size_t)byte, sizeof pairs);
        pairs[0] += of_two_calls[row[byte] & 15];
        pairs[1] += of_two_calls[row[byte] >> 4];
        memcpy(keys + 4 * (size_t)byte, pairs, sizeof pairs);
    }
}

static void assign_keys(antloci_crossing *crossing, const int32_t *partners, int count)
{
    enum { LACKING = 0x1000 }; /* above any key, and small enough to add for every partner */
    const antloci_tiles *tiles = crossing->tiles;
    const int8_t *restrict status = crossing->outcome->status;
    const uint8_t *restrict grades = crossing->outcome->grades;
    size_t n = (size_t)tiles->calls.n_samples;
    uint16_t *restrict keys = crossing->keys, weight = KEYS_PER_CELL;
    for (size_t sample = 0; sample < n; sample++)
        keys[sample] = (status[sample] > 0) * ANTLOCI_GRADES + grades[sample];
    memset(keys + n, 0, 3 * sizeof *keys);
    for (int i = 0; i < count; i++, weight *= tiles->levels)
        add_partner(keys, antloci_packed_row(&tiles->calls, partners[i]), (uint32_t)n,
                    (uint16_t[]){LACKING, 0, weight, (tiles->levels - 1) * weight});
    crossing->n_cells = weight / KEYS_PER_CELL;
    for (size_t sample = 0; tiles->has_missing && sample < n; sample++)
        keys[sample] =
            keys[sample] >= LACKING ? weight + keys[sample] % KEYS_PER_CELL : keys[sample];
}

void antloci_choose_partners(antloci_crossing *crossing, const int32_t *partners, int count)
{
    assign_keys(crossing, partners, count);
    int32_t n = crossing->tiles->calls.n_samples, *first = crossing->first;
    const uint16_t *keys = crossing->keys;
    int32_t n_keys = (crossing->n_cells + 1) * KEYS_PER_CELL, most = -1;
    memset(first, 0, (n_keys + 2) * sizeof *first);
    memset(crossing->totals, 0, (crossing->n_cells + 1) * sizeof *crossing->totals);
    for (int32_t sample = 0; sample < n; sample++)
        first[keys[sample] + 2]++;
    for (int32_t key = 0; key < n_keys; key++) {
        int32_t *totals = crossing->totals[key / KEYS_PER_CELL];
        totals[key / ANTLOCI_GRADES % 2] += first[key + 2];
        totals[ANTLOCI_GRADE_SUM] += first[key + 2] * (key % ANTLOCI_GRADES);
        first[key + 2] += first[key + 1];
    }
    int32_t *restrict members = crossing->members;
    for (int32_t sample = 0; sample < n; sample++)
        members[first[keys[sample] + 1]++] = sample;
    crossing->largest = -1;
    for (int32_t cell = 0; count && cell < crossing->n_cells; cell++) {
        const int32_t *totals = crossing->totals[cell];
        if (totals[ANTLOCI_CONTROLS] + totals[ANTLOCI_CASES] > most) {
            most = totals[ANTLOCI_CONTROLS] + totals[ANTLOCI_CASES];
            crossing->largest = cell;
        }
    }
}
