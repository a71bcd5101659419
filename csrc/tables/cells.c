#include "tables/cells.h"

#include <string.h>

#include "base/arena.h"
#include "base/parallel.h"
#include "base/simd.h"

enum { CELLS_PER_POLL = 1 << 18, FIRST_SLOTS = 1 << 10, SHORT_TEXTS = 1 << 16, QUEUE = 32 };

typedef struct slot {
    uint32_t hash;
    int32_t code; /* 0 marks a free slot */
} slot;

/* A text that waits to be numbered while its slot is fetched from memory. */
typedef struct queued {
    int32_t start, length; /* among the texts, past the known ones */
    uint32_t hash;
    int32_t *code; /* where its number goes */
} queued;

typedef struct dictionary {
    antloci_arena arena;
    slot *slots;
    size_t n_slots;       /* a power of two */
    int32_t *short_codes; /* texts of one or two bytes, such as genotypes, need no hash */
    queued queue[QUEUE];
    int n_queued;
    int32_t next_start; /* where the next cell is copied to */
} dictionary;

typedef struct scanner {
    const char *at, *end;
    char separator;
    int32_t line, open_quote;
    unsigned char ends_cell[256], is_padding[256];
    unsigned char is_separator[256], is_plain[256]; /* plain: no rule of the format applies */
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
    size_t n_slots = known->n_slots ? 2 * known->n_slots : FIRST_SLOTS;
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
    known->arena = arena;
    known->slots = slots;
    known->n_slots = n_slots;
    return 1;
}

static int32_t *short_code(const dictionary *known, const char *text, int32_t length)
{
    return known->short_codes +
           ((unsigned char)text[0] | (length > 1) * (unsigned char)text[1] << 8);
}

/* Returns where the dictionary has a text's number, which is 0 if the text is new. */
static int32_t *find_code(dictionary *known, const antloci_cells *cells, const queued *wanted)
{
    const char *text = cells->texts + wanted->start;
    if (wanted->length <= 2)
        return short_code(known, text, wanted->length);
    size_t at = wanted->hash & (known->n_slots - 1);
    for (; known->slots[at].code; at = (at + 1) & (known->n_slots - 1)) {
        slot other = known->slots[at];
        if (other.hash == wanted->hash && !strcmp(cells->texts + cells->starts[other.code], text))
            break;
    }
    known->slots[at].hash = wanted->hash;
    return &known->slots[at].code;
}

/* Numbers the texts that wait, and keeps the new ones. Returns 0 if memory runs out. */
static int empty_queue(dictionary *known, antloci_cells *cells)
{
    for (int i = 0; i < known->n_queued; i++) {
        const queued *next = known->queue + i;
        int32_t *code = find_code(known, cells, next);
        if (!*code) {
            *code = cells->n_texts++;
            int32_t start = cells->starts[*code];
            if (start != next->start)
                memmove(cells->texts + start, cells->texts + next->start, (size_t)next->length + 1);
            cells->starts[cells->n_texts] = start + next->length + 1;
        }
        *next->code = *code;
    }
    known->n_queued = 0;
    known->next_start = cells->starts[cells->n_texts];
    return 3 * (size_t)cells->n_texts < 2 * known->n_slots || grow(known);
}

/* Has `code` set, now or later, to the number of the text that was just copied. */
static int number_text(dictionary *known, antloci_cells *cells, int32_t length, int32_t *code)
{
    char *text = cells->texts + known->next_start;
    text[length] = 0;
    if (length <= 2 && (*code = *short_code(known, text, length)))
        return 1;
    uint32_t hash = hash_text(text, length);
    __builtin_prefetch(known->slots + (hash & (known->n_slots - 1)));
    known->queue[known->n_queued++] = (queued){known->next_start, length, hash, code};
    known->next_start += length + 1;
    return known->n_queued < QUEUE || empty_queue(known, cells);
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

/* Reads a run of plain, known cells of `length` bytes with more after them, as genotypes are.
 * Returns how many. */
ANTLOCI_INLINE int32_t read_short_cells(scanner *in, const dictionary *known, int32_t length,
                                        int32_t *codes)
{
    const unsigned char *at = (const unsigned char *)in->at, *end = (const unsigned char *)in->end;
    int32_t count = 0, code;
    while (end - at > length + 1 && in->is_separator[at[length]] &&
           (in->is_plain[at[0]] & in->is_plain[at[length - 1]] & in->is_plain[at[length + 1]]) &&
           (code = *short_code(known, (const char *)at, length))) {
        codes[count++] = code;
        at += length + 1;
    }
    in->at = (const char *)at;
    return count;
}

static antloci_status read_row(scanner *in, dictionary *known, antloci_cells *cells)
{
    antloci_row row = {.line = in->line};
    int32_t *codes = cells->codes + cells->n_cells;
    do {
        int32_t count = read_short_cells(in, known, 1, codes + row.cells);
        count += read_short_cells(in, known, 2, codes + row.cells + count);
        row.cells += count;
        row.filled += count;
        int32_t length = copy_cell(in, cells->texts + known->next_start);
        codes[row.cells] = 0;
        if (length && !number_text(known, cells, length, codes + row.cells))
            return ANTLOCI_NO_MEMORY;
        row.cells++;
        row.filled += length > 0;
        if (length || count)
            row.extent = row.cells - !length;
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
    for (int c = 0; c < 256; c++) {
        in.is_separator[c] = in.ends_cell[c] && c != '\n' && c != '\r';
        in.is_plain[c] = !in.ends_cell[c] && !in.is_padding[c] && c != '"' && c != '=';
    }

    cells->n_cells = cells->n_rows = 0;
    cells->n_texts = 1;
    cells->texts[0] = 0;
    cells->starts[0] = 0;
    cells->starts[1] = 1;

    antloci_arena arena = {0};
    dictionary known = {.short_codes = ANTLOCI_TAKE(&arena, int32_t, SHORT_TEXTS), .next_start = 1};
    antloci_status status = arena.failed || !grow(&known) ? ANTLOCI_NO_MEMORY : ANTLOCI_OK;
    for (int32_t polled = 0; !status && in.at < in.end;) {
        status = read_row(&in, &known, cells);
        if (!status && cells->n_cells - polled >= CELLS_PER_POLL) {
            polled = cells->n_cells;
            status = antloci_poll(context, -1) ? ANTLOCI_CANCELLED : ANTLOCI_OK;
        }
    }
    if (!status && !empty_queue(&known, cells))
        status = ANTLOCI_NO_MEMORY;
    cells->open_quote = in.open_quote;
    antloci_arena_free(&known.arena);
    antloci_arena_free(&arena);
    return status;
}
