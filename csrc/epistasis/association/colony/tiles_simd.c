#include "epistasis/association/colony/tiles.h"

enum { ONE, TWO, MISSING };
enum { GROUP_VECTORS = ANTLOCI_LANE_GROUP / 8 };

/* What a tile needs counted. */
typedef struct shape {
    int has_two, has_missing, graded; /* as constants, these leave only the loops that it needs */
    int first, end;                   /* the lane groups that are wanted */
} shape;

ANTLOCI_INLINE int is_used(shape form, int call)
{
    return call == ONE || (call == TWO ? form.has_two : form.has_missing);
}

/* Adds the samples that have one key to a counter for each call. */
ANTLOCI_INLINE void add_members(shape form, const antloci_crossing *crossing, int32_t key,
                                const antloci_bit_row *rows, antloci_counter *counters, int digits)
{
    const uint32_t *end = crossing->members + crossing->first[key + 1];
    for (const uint32_t *block = crossing->members + crossing->first[key]; block < end;
         block += ANTLOCI_ROW_BLOCK) {
#pragma GCC unroll 16
        for (int i = 0; i < ANTLOCI_ROW_BLOCK; i++)
            __builtin_prefetch(antloci_row_at(rows, block[ANTLOCI_LOOK_AHEAD + i]));
#pragma GCC unroll 3
        for (int call = 0; call < 3; call++)
            if (is_used(form, call))
                antloci_counter_add_block(counters + call, digits, rows + (call == TWO),
                                          rows + (call != ONE), block);
    }
}

ANTLOCI_INLINE void clear_counters(shape form, antloci_counter *counters, int digits)
{
    for (int call = 0; call < 3; call++)
        if (is_used(form, call))
            antloci_counter_clear(counters + call, digits);
}

ANTLOCI_INLINE void read_counters(shape form, const antloci_counter *counters, int digits,
                                  int32_t (*by_call)[ANTLOCI_TILE])
{
    for (int call = 0; call < 3; call++)
        if (is_used(form, call))
            antloci_counter_read(counters + call, digits, form.first, form.end, by_call[call]);
    if (form.has_missing)
        for (int v = form.first * GROUP_VECTORS; v < form.end * GROUP_VECTORS; v++) {
            ((i32x8 *)by_call[ONE])[v] -= ((i32x8 *)by_call[MISSING])[v];
            ((i32x8 *)by_call[TWO])[v] -= ((i32x8 *)by_call[MISSING])[v];
        }
}

/* The sum of grades is that of the running count, taken from the highest grade down. */
ANTLOCI_INLINE void count_cell(shape form, antloci_crossing *crossing, int32_t cell,
                               const antloci_bit_row *rows)
{
    antloci_counter counts[3], sums[3];
    int sum_digits = antloci_digits(crossing->totals[cell][ANTLOCI_GRADE_SUM]);
    if (form.graded)
        clear_counters(form, sums, sum_digits);
    for (int status = 0; status < 2; status++) {
        int digits = antloci_digits(crossing->totals[cell][status]);
        clear_counters(form, counts, digits);
        for (int grade = form.graded ? ANTLOCI_GRADES - 1 : 0; grade >= 0; grade--) {
            add_members(form, crossing, (2 * cell + status) * ANTLOCI_GRADES + grade, rows, counts,
                        digits);
            for (int call = 0; grade && call < 3; call++)
                if (is_used(form, call))
                    antloci_counter_add(sums + call, sum_digits, counts + call, digits);
        }
        read_counters(form, counts, digits, crossing->cells[cell].of[status]);
    }
    if (form.graded)
        read_counters(form, sums, sum_digits, crossing->cells[cell].of[ANTLOCI_GRADE_SUM]);
}

ANTLOCI_INLINE void subtract(shape form, antloci_tile_tallies *result,
                             const antloci_tile_tallies *from, const antloci_tile_tallies *part)
{
    for (int tally = 0; tally < 2 + form.graded; tally++)
        for (int v = form.first * GROUP_VECTORS; v < form.end * GROUP_VECTORS; v++)
#pragma GCC unroll 3
            for (int call = 0; call < 3; call++)
                if (is_used(form, call))
                    ((i32x8 *)result->of[tally][call])[v] =
                        ((const i32x8 *)from->of[tally][call])[v] -
                        ((const i32x8 *)part->of[tally][call])[v];
}

ANTLOCI_INLINE void count_cells(shape form, antloci_crossing *crossing, int32_t tile)
{
    const antloci_tile_tallies *left = crossing->margins + tile;
    for (int32_t cell = 0; cell < crossing->n_cells + form.has_missing; cell++) {
        if (cell == crossing->largest)
            continue;
        count_cell(form, crossing, cell, antloci_tile_rows(crossing->tiles, tile));
        if (crossing->largest >= 0) {
            subtract(form, crossing->cells + crossing->largest, left, crossing->cells + cell);
            left = crossing->cells + crossing->largest;
        }
    }
    if (crossing->largest < 0)
        crossing->margins[tile] = crossing->cells[0];
}

ANTLOCI_INLINE f32x8 tally_of(const antloci_tile_tallies *tallies, int tally, int call, int v)
{
    return __builtin_convertvector(((const i32x8 *)tallies->of[tally][call])[v], f32x8);
}

/* Adds one cell's part of the chi-square. Residuals are measured from the cell's own mean. */
ANTLOCI_INLINE void screen_cell(shape form, const antloci_crossing *crossing, int32_t cell,
                                f32x8 *screen)
{
    const int32_t *totals = crossing->totals[cell];
    const antloci_tile_tallies *tallies = crossing->cells + cell;
    float cases = (float)totals[ANTLOCI_CASES], size = cases + (float)totals[ANTLOCI_CONTROLS];
    if (!totals[ANTLOCI_CASES] || !totals[ANTLOCI_CONTROLS])
        return;
    float step = (float)crossing->outcome->step, precision = size * size / (cases * (size - cases));
    float mean = (cases - step * (float)totals[ANTLOCI_GRADE_SUM]) / size;
    for (int v = form.first * GROUP_VECTORS; v < form.end * GROUP_VECTORS; v++) {
        f32x8 rest = f32x8_all(size), rest_excess = {0}, sum = {0};
#pragma GCC unroll 3
        for (int call = MISSING; call >= ONE; call--) {
            if (!is_used(form, call))
                continue;
            f32x8 ill = tally_of(tallies, ANTLOCI_CASES, call, v);
            f32x8 count = ill + tally_of(tallies, ANTLOCI_CONTROLS, call, v);
            f32x8 excess = ill - mean * count;
            if (form.graded)
                excess -= step * tally_of(tallies, ANTLOCI_GRADE_SUM, call, v);
            rest -= count, rest_excess -= excess;
            if (call == MISSING)
                sum -= excess * excess / (rest + 0.5f);
            else
                sum += excess * excess / (count + 0.5f);
        }
        screen[v] += precision * (sum + rest_excess * rest_excess / (rest + 0.5f));
    }
}

ANTLOCI_INLINE void cross(shape form, antloci_crossing *crossing, int32_t tile, float *screen)
{
    count_cells(form, crossing, tile);
    memset(screen, 0, ANTLOCI_TILE * sizeof *screen);
    for (int32_t cell = 0; cell < crossing->n_cells; cell++)
        screen_cell(form, crossing, cell, (f32x8 *)screen);
}

ANTLOCI_INLINE void cross_by_grading(int has_two, int has_missing, antloci_crossing *crossing,
                                     int32_t tile, int32_t first_snp, float *screen)
{
    int32_t skipped = first_snp - tile * ANTLOCI_TILE;
    int32_t left = crossing->tiles->calls.n_snps - tile * ANTLOCI_TILE;
    int first = skipped > 0 ? skipped / ANTLOCI_LANE_GROUP : 0;
    int end = ((left < ANTLOCI_TILE ? left : ANTLOCI_TILE) - 1) / ANTLOCI_LANE_GROUP + 1;
    if (crossing->outcome->step > 0)
        cross((shape){has_two, has_missing, 1, first, end}, crossing, tile, screen);
    else
        cross((shape){has_two, has_missing, 0, first, end}, crossing, tile, screen);
}

void ANTLOCI_KERNEL(antloci_cross_tile)(antloci_crossing *crossing, int32_t tile, int32_t first_snp,
                                        float *screen)
{
    if (crossing->tiles->has_missing)
        cross_by_grading(1, 1, crossing, tile, first_snp, screen);
    else if (crossing->tiles->levels == 3)
        cross_by_grading(1, 0, crossing, tile, first_snp, screen);
    else
        cross_by_grading(0, 0, crossing, tile, first_snp, screen);
}
