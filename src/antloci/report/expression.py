"""The report of `antloci genes`."""

import pandas as pd

from antloci.expression.result import PanelResult
from antloci.report.content import Report, Section


def panel_report(result: PanelResult, predictions: pd.DataFrame | None) -> Report:
    """Lay out a panel, its accuracy, and any predictions for new samples."""
    accuracy = result.accuracy.reset_index()
    sections = [
        Section(
            "Accuracy on unseen samples",
            "No tested sample had a part in filtering, in choosing genes or in fitting the model "
            "that classified it. Balanced accuracy counts every class alike. The t filter takes "
            "as many genes, one at a time, and is tested on the same samples.",
            table=accuracy,
        ),
        Section(
            "Confusion matrix",
            "The tested samples, by their true class and the predicted one.",
            result.plot_confusion(),
        ),
        Section(
            "The panel",
            "The training samples, on which these genes were chosen, so the classes look cleaner "
            "than they will in new samples. In results.csv, frequency tells how often a gene is "
            "chosen: one with a low frequency has stand-ins that would do as well.",
            result.plot_panel(),
        ),
        Section(
            "Accuracy against panel size",
            "The leading genes of each method, with a multinomial model, on the tested samples. "
            "The highest point is an overestimate for a size that you pick from this curve.",
            result.plot(),
        ),
    ]
    tables = {"accuracy.csv": accuracy, "held_out.csv": result.held_out, "curve.csv": result.curve}
    if predictions is not None:
        tables["predictions.csv"] = predictions
        text = "The likeliest class of each sample. predictions.csv has every class's probability."
        sections.append(Section("New samples", text, table=predictions.iloc[:, :3]))
    measures = {
        f"{prefix}{name}": float(value)
        for prefix, (_, row) in zip(("", "filter_"), result.accuracy.iterrows(), strict=True)
        for name, value in row.items()
    }
    return Report("Gene panel", result.summary(), result.table, sections, tables, measures)
