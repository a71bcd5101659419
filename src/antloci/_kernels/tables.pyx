"""The cells of text tables, and the numbers in them."""

from libc.math cimport NAN, isfinite
from libc.stdint cimport int32_t, int64_t, uint8_t

from antloci._kernels.base cimport Context, antloci_context, antloci_status

import numpy as np


cdef extern from "Python.h":
    double PyOS_string_to_double(const char *, char **, void *) except? -1.0


cdef extern from "tables/cells.h" nogil:
    ctypedef struct antloci_row:
        pass

    ctypedef struct antloci_cells:
        int32_t *codes
        antloci_row *rows
        char *texts
        int32_t *starts
        int32_t n_cells, n_rows, n_texts, open_quote

    antloci_status antloci_split_cells(
        const antloci_context *, const char *, int32_t, char, antloci_cells *
    )


cpdef enum Spelling:
    OTHER  # a whole number, or no number
    POINT
    COMMA
    POINT_OR_THOUSANDS  # 1.234
    COMMA_OR_THOUSANDS  # 1,234
    GROUPED  # digits with several marks, which may be a number such as 1,234.5

cdef enum:
    LONGEST_NUMBER = 63


def split_cells(Context context, bytes text, str separator):
    """Return the cells' codes, the rows, the texts, their starts, and any open quote's line."""
    cdef const char *characters = text
    cdef int32_t size = len(text)
    cdef char mark = ord(separator)
    cdef int32_t at, line_ends = 0, marks = 0
    for at in range(size):
        line_ends += (characters[at] == b"\n") | (characters[at] == b"\r")
        marks += characters[at] == mark
    most = size // 2 + 1 if separator == " " else marks + line_ends + 1
    codes, starts = np.empty(most, np.int32), np.empty(most + 2, np.int32)
    rows, texts = np.empty((line_ends + 1, 4), np.int32), np.empty(len(text) + 2, np.uint8)
    cdef int32_t[::1] code_view = codes, start_view = starts
    cdef int32_t[:, ::1] row_view = rows
    cdef uint8_t[::1] text_view = texts
    cdef antloci_cells cells
    cdef antloci_status status
    cells.codes, cells.starts = &code_view[0], &start_view[0]
    cells.rows, cells.texts = <antloci_row *>&row_view[0, 0], <char *>&text_view[0]
    with nogil:
        status = antloci_split_cells(&context.c, characters, size, mark, &cells)
    context.check(status)
    return (
        codes[:cells.n_cells],
        rows[:cells.n_rows],
        texts[:starts[cells.n_texts]].tobytes(),
        starts[:cells.n_texts + 1].copy(),
        cells.open_quote,
    )


def used_texts(const int32_t[:, :] codes, Py_ssize_t n_texts):
    """Return whether each text, of which the codes are the numbers, occurs."""
    used = np.zeros(n_texts, np.uint8)
    cdef uint8_t[::1] view = used
    cdef Py_ssize_t row, column
    for row in range(codes.shape[0]):
        for column in range(codes.shape[1]):
            view[codes[row, column]] = 1
    return used.view(bool)


def look_up(const int32_t[:, :] codes, const uint8_t[::1] values):
    """Return ``values[codes]``, without the 64-bit copy of the codes that numpy would make."""
    found = np.empty((codes.shape[0], codes.shape[1]), np.uint8)
    cdef uint8_t[:, ::1] view = found
    cdef Py_ssize_t row, column
    for row in range(codes.shape[0]):
        for column in range(codes.shape[1]):
            view[row, column] = values[codes[row, column]]
    return found


cdef double short_decimal(const char *text, int length) noexcept:
    """Return up to 15 digits and a point as a number, or else NaN.

    The digits and the power of ten are both exact, so their quotient is correctly rounded.
    """
    cdef int64_t digits = 0, scale = 1, step = 1
    cdef int at
    if length > 15:
        return NAN
    for at in range(length):
        if text[at] == b".":
            step = 10
        elif b"0" <= text[at] <= b"9":
            digits, scale = 10 * digits + text[at] - ord("0"), scale * step
        else:
            return NAN
    return <double>digits / <double>scale


cdef Spelling parse_number(const char *text, int length, double *number) except *:
    cdef char plain[LONGEST_NUMBER + 1]
    cdef char *end
    cdef int at, marks = 0, mark = 0, first = text[0] in b"+-"
    cdef bint is_grouped = False, has_exponent = False
    if length > LONGEST_NUMBER or not b"0" <= text[first + (text[first] in b".,")] <= b"9":
        return OTHER
    for at in range(length):
        plain[at] = text[at]
        if text[at] in b".,":
            plain[at], marks, mark = b".", marks + 1, at
        elif text[at] in b" '":
            is_grouped = True
        elif text[at] in b"eE":
            has_exponent = True
        elif text[at] not in b"0123456789+-":
            return OTHER
    if is_grouped or marks > 1:
        return GROUPED
    plain[length] = 0
    cdef double value = NAN if has_exponent else short_decimal(plain + first, length - first)
    if isfinite(value):
        value = -value if text[0] == b"-" else value
    else:
        value = PyOS_string_to_double(plain, &end, NULL)
        if end != plain + length or not isfinite(value):
            return OTHER
    number[0] = value
    if not marks:
        return OTHER
    if length - mark == 4 and 0 < mark - first < 4 and text[first] != b"0" and not has_exponent:
        return POINT_OR_THOUSANDS if text[mark] == b"." else COMMA_OR_THOUSANDS
    return POINT if text[mark] == b"." else COMMA


def parse_numbers(bytes texts, const int32_t[::1] starts):
    """Return each text as a correctly rounded number or NaN, and how it is spelled."""
    numbers = np.full(starts.shape[0] - 1, NAN)
    spellings = np.empty(starts.shape[0] - 1, np.uint8)
    cdef double[::1] number_view = numbers
    cdef uint8_t[::1] spelling_view = spellings
    cdef const char *characters = texts
    cdef Py_ssize_t code
    for code in range(starts.shape[0] - 1):
        spelling_view[code] = parse_number(
            characters + starts[code], starts[code + 1] - starts[code] - 1, &number_view[code]
        )
    return numbers, spellings
