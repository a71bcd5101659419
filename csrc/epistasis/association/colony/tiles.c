#include "epistasis/association/colony/tiles.h"

#include "base/parallel.h"

enum { KEYS_PER_CELL = 2 * ANTLOCI_GRADES };

static antloci_status fill_tile(void *data, int64_t tile, int thread)
{
    (void)thread;
    const antloci_tiles *tiles = data;
    antloci_bit_row *rows = antloci_tile_rows(tiles, tile);
    uint32_t n = (uint32_t)tiles->calls.n_samples;
    int64_t left = tiles->calls.n_snps - tile * ANTLOCI_TILE;
    for (uint32_t first = 0; first < n; first += 256) /* rows that stay in the cache */
        for (uint32_t lane = 0; lane < ANTLOCI_TILE && lane < left; lane++) {
            const uint8_t *row =
                antloci_packed_row(&tiles->calls, (int32_t)(tile * ANTLOCI_TILE + lane));
            for (uint32_t sample = first; sample < n && sample < first + 256; sample++) {
                uint32_t call = (uint32_t)antloci_call(row, sample);
                antloci_set_lane(rows + 2 * (size_t)sample, lane, call & 1);
                antloci_set_lane(rows + 2 * (size_t)sample + 1, lane, call >> 1 & 1);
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
    size_t keys = (cells + 1) * KEYS_PER_CELL;
    crossing->members = ANTLOCI_TAKE(
        arena, uint32_t, tiles->calls.n_samples + keys * ANTLOCI_ROW_BLOCK + ANTLOCI_LOOK_AHEAD);
    crossing->first = ANTLOCI_TAKE(arena, int32_t, keys + 1);
    crossing->ranks = ANTLOCI_TAKE(arena, int32_t, tiles->calls.n_samples);
    crossing->sizes = ANTLOCI_TAKE(arena, int32_t, keys);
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
    int32_t *restrict sizes = crossing->sizes, *restrict ranks = crossing->ranks;
    uint32_t *restrict members = crossing->members;
    const uint16_t *keys = crossing->keys;
    int32_t n_keys = (crossing->n_cells + 1) * KEYS_PER_CELL, most = -1;
    memset(sizes, 0, n_keys * sizeof *sizes);
    memset(crossing->totals, 0, (crossing->n_cells + 1) * sizeof *crossing->totals);
    for (int32_t sample = 0; sample < n; sample++)
        ranks[sample] = sizes[keys[sample]]++;
    for (int32_t key = 0; key < n_keys; key++) {
        int32_t *totals = crossing->totals[key / KEYS_PER_CELL], size = sizes[key];
        totals[key / ANTLOCI_GRADES % 2] += size;
        totals[ANTLOCI_GRADE_SUM] += size * (key % ANTLOCI_GRADES);
        first[key + 1] = first[key] + antloci_whole_blocks(size);
        for (int32_t place = first[key] + size; place < first[key + 1]; place++)
            members[place] = antloci_row_place(2 * n);
    }
    for (int32_t sample = 0; sample < n; sample++)
        members[first[keys[sample]] + ranks[sample]] = antloci_row_place(2 * sample);
    crossing->largest = -1;
    for (int32_t cell = 0; count && cell < crossing->n_cells; cell++) {
        const int32_t *totals = crossing->totals[cell];
        if (totals[ANTLOCI_CONTROLS] + totals[ANTLOCI_CASES] > most) {
            most = totals[ANTLOCI_CONTROLS] + totals[ANTLOCI_CASES];
            crossing->largest = cell;
        }
    }
}
