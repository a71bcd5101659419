#include <string.h>

#include "harness.h"
#include "tables/cells.h"

/* Splits with arrays no larger than the header promises to need, and joins the cells again. */
static antloci_status split(const char *source, size_t size, char separator, char *joined)
{
    size_t line_ends = 0, separators = 0;
    for (size_t i = 0; i < size; i++) {
        line_ends += source[i] == '\n' || source[i] == '\r';
        separators += source[i] == separator || (separator == ' ' && source[i] == '\t');
    }
    size_t most = separators + line_ends + 1;
    if (separator == ' ')
        most = size / 2 + 1;
    char *text = memcpy(malloc(size), source, size);
    antloci_cells cells = {.codes = malloc(most * sizeof(int32_t)),
                           .rows = malloc((line_ends + 1) * sizeof(antloci_row)),
                           .texts = malloc(size + 2),
                           .starts = malloc((most + 2) * sizeof(int32_t))};
    antloci_status status = antloci_split_cells(NULL, text, (int32_t)size, separator, &cells);
    const int32_t *code = cells.codes;
    for (int32_t row = 0; !status && joined && row < cells.n_rows; row++)
        for (int32_t left = cells.rows[row].cells; left; left--)
            joined += sprintf(joined, "%s%c", cells.texts + cells.starts[*code++], "|/"[left == 1]);
    free(text);
    free(cells.codes);
    free(cells.rows);
    free(cells.texts);
    free(cells.starts);
    return status;
}

static void check_cells(const char *text, char separator, const char *expected)
{
    char joined[100] = "";
    CHECK(!split(text, strlen(text), separator, joined));
    CHECK(!strcmp(joined, expected));
}

static void check_every_short_text(void)
{
    static const char alphabet[8] = "a, \t\n\r\"=";
    char text[5];
    for (size_t size = 1; size <= sizeof text; size++) {
        for (unsigned number = 0; number < 1u << 3 * size; number += size < 5 ? 1 : 11) {
            for (size_t i = 0; i < size; i++)
                text[i] = alphabet[number >> 3 * i & 7];
            CHECK(!split(text, size, ", \t"[number % 3], NULL));
        }
    }
}

static antloci_status split_many_texts(void)
{
    static char text[30000], joined[30000];
    int size = 0;
    for (int number = 0; number < 4000; number++)
        size += sprintf(text + size, "id%d|", number % 3000);
    antloci_status status = split(text, (size_t)size, '|', joined);
    CHECK(status || !strncmp(joined, text, (size_t)size));
    return status;
}

int main(void)
{
    check_cells("a, b ,\r\n,,\n\"c,\"\"d\"\"\",=\"07\"", ',', "a|b|/c,\"d\"|07/");
    check_cells("  a \t b  \r\"c d\" e", ' ', "a|b/c d|e/");
    check_cells("\ta b\t\n", '\t', "|a b|/");
    /* More cells than wait to be numbered at once, so that the later ones are known. */
    check_cells(
        "a,bc,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a\na,bc,bc,a,,\na,a ,a",
        ',', "a|bc|a|a|a|a|a|a|a|a|a|a|a|a|a|a|a|a|a|a|a|a|a|a|a|a|a|a|a|a|a|a/a|bc|bc|a||/a|a|a/");
    check_every_short_text();
    check_survives_failed_allocations(split_many_texts);
    return 0;
}
