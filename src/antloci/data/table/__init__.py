"""The one table reader: text, gzip or a spreadsheet in, a grid of text cells out."""

from antloci.data.table.cells import MISSING
from antloci.data.table.files import read_text
from antloci.data.table.grid import ALL, Selection, Table
from antloci.data.table.layout import parse_table, read_table
from antloci.data.table.names import header_key

__all__ = [
    "ALL",
    "MISSING",
    "Selection",
    "Table",
    "header_key",
    "parse_table",
    "read_table",
    "read_text",
]
