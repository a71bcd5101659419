#include "tables/cells.h"

#include <string.h>

#include "base/arena.h"
#include "base/parallel.h"

enum { CELLS_PER_POLL = 1 << 18, FIRST_SLOTS = 1 << 10, SHORT_TEXTS = 1 << 16 };

typedef struct slot {
    uint32_t hash;
    int32_t code; /* 0 marks a free slot */
} slot;

typedef struct dictionary {
    antloci_arena arena;
    slot *slots;
    size_t n_slots;       /* a power of two */
    int32_t *short_codes; /* texts of one or two bytes, such as genotypes, need no hash */
} dictionary;

typedef struct scanner {
    const char *at, *end;
    char separator;
    int32_t line, open_quote;
    unsigned char ends_cell[256], is_padding[256];
} scanner;

static uint32_t hash_text(const char *text, int32_t length)
{
    uint64_t hash = 0;
    for (int32_t i = 0; i < length; i++)
        hash = (hash + (unsigned char)text[i]) * 0x9E3779B97F4A7C15u;
    return (uint32_t)(hash >> 32);
}

static int grow(dictionary *known)
{
    antloci_arena arena = {0};
    size_t n_slots = known->n_slots ? 4 * known->n_slots : FIRST_SLOTS;
    slot *slots = ANTLOCI_TAKE(&arena, slot, n_slots);
    if (!slots)
        return 0;
    for (size_t old = 0; old < known->n_slots; old++) {
        if (!known->slots[old].code)
            continue;
        size_t at = known->slots[old].hash & (n_slots - 1);
        while (slots[at].code)
            at = (at + 1) & (n_slots - 1);
        slots[at] = known->slots[old];
    }
    antloci_arena_free(&known->arena);
    *known = (dictionary){arena, slots, n_slots, known->short_codes};
    return 1;
}

/* Returns the number of the text that lies just past the known ones, and keeps it if it is new. */
static int32_t number_text(dictionary *known, antloci_cells *cells, int32_t length)
{
    char *text = cells->texts + cells->starts[cells->n_texts];
    int32_t *code;
    text[length] = 0;
    if (length <= 2) {
        code = known->short_codes + ((unsigned char)text[0] | (unsigned char)text[1] << 8);
    } else {
        uint32_t hash = hash_text(text, length);
        size_t at = hash & (known->n_slots - 1);
        for (; known->slots[at].code; at = (at + 1) & (known->n_slots - 1)) {
            slot other = known->slots[at];
            if (other.hash == hash && !strcmp(cells->texts + cells->starts[other.code], text))
                break;
        }
        known->slots[at].hash = hash;
        code = &known->slots[at].code;
    }
    if (!*code) {
        *code = cells->n_texts++;
        cells->starts[cells->n_texts] = cells->starts[*code] + length + 1;
    }
    return *code;
}

static void skip_padding(scanner *in)
{
    while (in->at < in->end && in->is_padding[(unsigned char)*in->at])
        in->at++;
}

static int32_t copy_quoted(scanner *in, char *out)
{
    int32_t length = 0, first_line = in->line;
    for (in->at++; in->at < in->end; in->at++) {
        if (*in->at == '"' && (++in->at == in->end || *in->at != '"'))
            return length;
        in->line += *in->at == '\n';
        if (length || *in->at != ' ')
            out[length++] = *in->at;
    }
    in->open_quote = first_line;
    return length;
}

/* Copies one cell's text and returns its length. Stops at the separator or the line's end. */
static int32_t copy_cell(scanner *in, char *out)
{
    int32_t length = 0;
    skip_padding(in);
    /* ="007" is how a CSV file tells a spreadsheet to keep the zeros. */
    if (in->end - in->at > 1 && in->at[0] == '=' && in->at[1] == '"')
        in->at++;
    if (in->at < in->end && *in->at == '"')
        length = copy_quoted(in, out);
    const char *at = in->at, *end = in->end;
    while (at < end && !in->ends_cell[(unsigned char)*at])
        out[length++] = *at++;
    in->at = at;
    while (length && (out[length - 1] == ' ' || out[length - 1] == '\t'))
        length--;
    return length;
}

/* Steps over what follows a cell, and returns whether the row has another. */
static int row_goes_on(scanner *in)
{
    if (in->separator == ' ')
        skip_padding(in);
    if (in->at == in->end)
        return 0;
    if (*in->at != '\n' && *in->at != '\r') {
        in->at += in->separator != ' ';
        return 1;
    }
    if (*in->at++ == '\r' && in->at < in->end && *in->at == '\n')
        in->at++;
    in->line++;
    return 0;
}

static antloci_status read_row(const antloci_context *context, scanner *in, dictionary *known,
                               antloci_cells *cells)
{
    antloci_row row = {.line = in->line};
    int32_t *codes = cells->codes + cells->n_cells;
    do {
        if (2 * (size_t)cells->n_texts > known->n_slots && !grow(known))
            return ANTLOCI_NO_MEMORY;
        int32_t length = copy_cell(in, cells->texts + cells->starts[cells->n_texts]);
        codes[row.cells++] = length ? number_text(known, cells, length) : 0;
        if (length) {
            row.filled++;
            row.extent = row.cells;
            if ((cells->n_cells + row.cells) % CELLS_PER_POLL == 0 && antloci_poll(context, -1))
                return ANTLOCI_CANCELLED;
        }
    } while (row_goes_on(in));
    if (row.filled) {
        cells->rows[cells->n_rows++] = row;
        cells->n_cells += row.cells;
    }
    return ANTLOCI_OK;
}

antloci_status antloci_split_cells(const antloci_context *context, const char *text, int32_t size,
                                   char separator, antloci_cells *cells)
{
    if (size < 0 || size > INT32_MAX - 2)
        return ANTLOCI_BAD_ARGUMENT;
    scanner in = {.at = text, .end = text + size, .separator = separator, .line = 1};
    in.ends_cell['\n'] = in.ends_cell['\r'] = in.ends_cell[(unsigned char)separator] = 1;
    in.ends_cell['\t'] |= separator == ' ';
    in.is_padding[' '] = 1;
    in.is_padding['\t'] = separator != '\t';

    cells->n_cells = cells->n_rows = 0;
    cells->n_texts = 1;
    cells->texts[0] = 0;
    cells->starts[0] = 0;
    cells->starts[1] = 1;

    antloci_arena arena = {0};
    dictionary known = {.short_codes = ANTLOCI_TAKE(&arena, int32_t, SHORT_TEXTS)};
    antloci_status status = arena.failed ? ANTLOCI_NO_MEMORY : ANTLOCI_OK;
    while (!status && in.at < in.end)
        status = read_row(context, &in, &known, cells);
    cells->open_quote = in.open_quote;
    antloci_arena_free(&known.arena);
    antloci_arena_free(&arena);
    return status;
}
