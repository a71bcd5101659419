"""The public expression data sets."""

import antloci
from benchmarks.harness import reference_data


def load(name):
    """Return the values, the labels, and which samples the source holds out, if it says."""
    frame = antloci.read_expression(reference_data() / "expression" / f"{name}.csv.gz")
    if name == "nakayama_sarcoma":
        frame = frame[frame["label"].isin(frame["label"].value_counts().index[:5])]
    is_test = (frame["split"] == "test").to_numpy() if "split" in frame else None
    return frame.select_dtypes("number").to_numpy(), frame["label"].to_numpy(str), is_test
