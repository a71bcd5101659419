#include "epistasis/association/colony/tiles.h"

enum { VECTORS = ANTLOCI_TILE / 8, NIBBLE_LIMIT = 15, BYTE_LIMIT = 255 };
enum { ONE, TWO, MISSING };
typedef uint32_t u32x8 ANTLOCI_VECTOR(uint32_t);

/* What a tile needs counted. As constants, these leave only the loops that it needs. */
typedef struct shape {
    int has_two, has_missing, graded;
} shape;

ANTLOCI_INLINE int is_used(shape form, int call)
{
    return call == ONE || (call == TWO ? form.has_two : form.has_missing);
}

/* Adds up to 255 samples' rows, which share a status and a grade, to the tallies. */
ANTLOCI_INLINE void add_rows(shape form, const uint8_t *rows, const int32_t *members, int32_t count,
                             int status, int grade, antloci_tile_tallies *tallies)
{
    u32x8 sums[3][2] = {0};
    for (int32_t i = 0; i < count;) {
        int32_t end = form.has_two && i + NIBBLE_LIMIT < count ? i + NIBBLE_LIMIT : count;
        u32x8 both[2] = {0};
        for (; i < end; i++) {
            const u32x8 *row =
                (const u32x8 *)(rows + (size_t)members[i] * (ANTLOCI_TILE << form.has_missing));
            both[0] += row[0], both[1] += row[1];
            if (form.has_missing)
                sums[MISSING][0] += row[2], sums[MISSING][1] += row[3];
        }
        for (int half = 0; half < 2; half++) {
            sums[ONE][half] += both[half] & (form.has_two ? 0x0f0f0f0fu : 0xffffffffu);
            sums[TWO][half] += both[half] >> 4 & 0x0f0f0f0f;
        }
    }
#pragma GCC unroll 3
    for (int call = 0; call < 3; call++)
#pragma GCC unroll 8
        for (int v = 0; v < VECTORS; v++) {
            if (!is_used(form, call))
                continue;
            i32x8 counts = (i32x8)(sums[call][v / 4] >> (v % 4 * 8) & 0xff);
            ((i32x8 *)tallies->of[status][call])[v] += counts;
            if (form.graded)
                ((i32x8 *)tallies->of[ANTLOCI_GRADE_SUM][call])[v] += counts * grade;
        }
}

/* Sets `result` to `from`, less `part`; null stands for zero. */
ANTLOCI_INLINE void subtract(shape form, antloci_tile_tallies *result,
                             const antloci_tile_tallies *from, const antloci_tile_tallies *part)
{
    for (int tally = 0; tally < 2 + form.graded; tally++)
#pragma GCC unroll 3
        for (int call = 0; call < 3; call++)
#pragma GCC unroll 8
            for (int v = 0; v < VECTORS; v++)
                if (is_used(form, call))
                    ((i32x8 *)result->of[tally][call])[v] =
                        (from ? ((const i32x8 *)from->of[tally][call])[v] : (i32x8){0}) -
                        (part ? ((const i32x8 *)part->of[tally][call])[v] : (i32x8){0});
}

ANTLOCI_INLINE void count_cells(shape form, antloci_crossing *crossing, int32_t tile)
{
    const antloci_tiles *tiles = crossing->tiles;
    const uint8_t *rows =
        tiles->bytes + (size_t)tile * tiles->calls.n_samples * (ANTLOCI_TILE << form.has_missing);
    const antloci_tile_tallies *left = crossing->margins + tile;
    for (int32_t cell = 0; cell < crossing->n_cells + form.has_missing; cell++) {
        if (cell == crossing->largest)
            continue;
        subtract(form, crossing->cells + cell, NULL, NULL);
        const int32_t *first = crossing->first + cell * 2 * ANTLOCI_GRADES;
        for (int key = 0; key < 2 * ANTLOCI_GRADES; key += form.graded ? 1 : ANTLOCI_GRADES)
            for (int32_t i = first[key], end = first[key + 1]; i < end; i += BYTE_LIMIT)
                add_rows(form, rows, crossing->members + i,
                         end - i < BYTE_LIMIT ? end - i : BYTE_LIMIT, key / ANTLOCI_GRADES,
                         key % ANTLOCI_GRADES, crossing->cells + cell);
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
    for (int v = 0; v < VECTORS; v++) {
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
                                     int32_t tile, float *screen)
{
    if (crossing->outcome->step > 0)
        cross((shape){has_two, has_missing, 1}, crossing, tile, screen);
    else
        cross((shape){has_two, has_missing, 0}, crossing, tile, screen);
}

void ANTLOCI_KERNEL(antloci_cross_tile)(antloci_crossing *crossing, int32_t tile, float *screen)
{
    if (crossing->tiles->has_missing)
        cross_by_grading(1, 1, crossing, tile, screen);
    else if (crossing->tiles->levels == 3)
        cross_by_grading(1, 0, crossing, tile, screen);
    else
        cross_by_grading(0, 0, crossing, tile, screen);
}
