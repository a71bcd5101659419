"""The report as one HTML page that works offline."""

import base64
import io
import sys
import warnings
from collections.abc import Mapping
from importlib import resources
from typing import Any

import jinja2
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from antloci.report.content import Report
from antloci.report.tables import display_rows

SHOWN_ROWS = 20
DOTS_PER_INCH = 130


def _image(figure: Figure) -> dict[str, object]:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close(figure)
    png = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.set_dpi(DOTS_PER_INCH)
        # savefig would draw everything twice, the first time only to lay it out.
        canvas: Any = FigureCanvasAgg(figure)
        canvas.print_png(png, pil_kwargs={"compress_level": 3})
    return {"png": base64.b64encode(png.getvalue()).decode(), "width": 100 * figure.get_figwidth()}


def _grid(table: pd.DataFrame) -> dict[str, object]:
    shown = display_rows(table, SHOWN_ROWS)
    return {
        "header": list(shown.columns),
        "rows": shown.to_numpy().tolist(),
        "numeric": [pd.api.types.is_numeric_dtype(dtype) for dtype in table.dtypes],
        "shape": table.shape,
        "cut": shown.shape != table.shape,
    }


def render_page(report: Report, record: Mapping[str, object]) -> str:
    """Return the page for a report and the record of its run."""
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    template = resources.files("antloci").joinpath("report", "page.html").read_text("utf-8")
    return environment.from_string(template).render(
        report=report, run=record, image=_image, grid=_grid
    )
