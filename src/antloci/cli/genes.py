"""`antloci genes`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from antloci.cli.analysis import INPUT_FILE, Run, analysis

if TYPE_CHECKING:
    from antloci.report.content import Report


@click.command("genes")
@click.argument("expression", type=INPUT_FILE)
@click.option("--label", default="label", help="The column or row that holds each sample's class.")
@click.option("--labels", type=INPUT_FILE, help="A table of sample ids and labels, or a CLS file.")
@click.option("--n-genes", type=int, help="The size of the whole panel.  [default: chosen]")
@click.option("--method", type=click.Choice(["auto", "published"]), default="auto")
@click.option("--groups", help="A column, such as the patient, whose samples stay together.")
@click.option("--folds", default=5, help="Folds of the outer cross-validation.")
@click.option("--split", help="A column of 'train' and 'test', used instead of the folds.")
@click.option("--predict", type=INPUT_FILE, help="New samples to classify.")
@click.option("--ignore", multiple=True, help="A column of numbers that is not a gene.")
@click.option(
    "--scale",
    type=click.Choice(["auto", "intensity", "counts", "log"]),
    default="auto",
    help="Whether the values are raw intensities, RNA-seq counts or logged already.",
)
@click.option(
    "--normalize/--no-normalize",
    default=None,
    help="Give every sample the same mean and spread.  [default: for whole arrays of intensities]",
)
@click.option(
    "--orientation",
    type=click.Choice(["auto", "samples-in-rows", "genes-in-rows"]),
    default="auto",
    help="Which way round the table lies.",
)
@analysis
def command(
    run: Run,
    expression: Path,
    label: str,
    labels: Path | None,
    groups: str | None,
    split: str | None,
    predict: Path | None,
    ignore: tuple[str, ...],
    orientation: str,
    **options: Any,
) -> Report:
    """Choose a small panel of genes that classifies the samples in EXPRESSION.

    EXPRESSION is a table, with samples or genes in rows, or a GCT file. Samples without a label
    are classified too.
    """
    import pandas as pd

    from antloci.data.expression import class_labels, held_out_samples, patients, read_expression
    from antloci.expression.evaluation import choose_panel
    from antloci.report.expression import panel_report

    named = [name for name in (groups, split, *ignore) if name is not None]
    frame = read_expression(
        expression, label, labels=labels, annotations=named, orientation=orientation
    )
    run.inputs.extend(set(map(Path, frame.attrs["sources"])).difference(run.inputs))
    values, classes = frame.select_dtypes("number"), class_labels(frame[label])
    new = [values[classes.isna()]] if classes.isna().any() else []
    if predict is not None:
        new.append(read_expression(predict, genes=values.columns).select_dtypes("number"))
    result = choose_panel(
        values,
        classes,
        groups=patients(frame) if groups is None else frame[groups],
        test=None if split is None else held_out_samples(frame[split][classes.notna()]),
        **options,
        **run.settings,
    )
    predictions = pd.concat(map(result.predict, new), ignore_index=True) if new else None
    return panel_report(result, predictions)
