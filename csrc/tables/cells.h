/* Delimited text to numbered cells. Genotype tables have tens of millions of cells and a handful
 * of different texts, so each different text is stored once and a cell is its number. */
#ifndef ANTLOCI_CELLS_H
#define ANTLOCI_CELLS_H

#include "antloci/base.h"

typedef struct antloci_row {
    int32_t line;   /* where the row starts, from 1 */
    int32_t cells;  /* how many it has, empty ones too */
    int32_t extent; /* how many up to the last one that is not empty */
    int32_t filled; /* how many are not empty */
} antloci_row;

/* The caller provides the arrays. Text of n bytes with s separators and l line ends has at most
 * l + 1 rows and s + l + 1 cells (n / 2 + 1 if the separator is a space), and its different texts
 * fill at most n + 2 bytes. */
typedef struct antloci_cells {
    int32_t *codes; /* the cells of every row that is not empty, end to end */
    antloci_row *rows;
    char *texts;     /* each different text and a zero byte; text 0 is empty */
    int32_t *starts; /* where each text starts, and where the last ends: room for cells + 2 */
    int32_t n_cells, n_rows, n_texts;
    int32_t open_quote; /* the line of a quote that never closes, or 0 */
} antloci_cells;

/* Quotes follow RFC 4180, cells lose their padding, and a line ends with LF, CRLF or CR. The
 * separator ' ' stands for any run of spaces and tabs. */
antloci_status antloci_split_cells(const antloci_context *context, const char *text, int32_t size,
                                   char separator, antloci_cells *cells);

#endif
