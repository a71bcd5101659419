import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from antloci.expression.simulate import tumours


def simulate(scale):
    return tumours(48, 120, 3, markers=1, effect=5, scale=scale, seed=1)


def test_counts_with_a_second_file_and_new_samples(tmp_path, antloci_command):
    data = simulate("counts")
    counts = data.expression.rename(columns={data.markers.index[0]: "=<b>$x$"})
    counts[:40].T.to_csv(tmp_path / "counts.tsv", sep="\t")
    counts[40:].T[::-1].to_csv(tmp_path / "new.csv")
    sheet = pd.DataFrame({"Type": data.labels[2:], "who": np.arange(46) // 2})
    sheet.iloc[0, 0] = sheet.iloc[0, 0].upper()
    sheet[::-1].to_csv(tmp_path / "labels.csv")
    out = tmp_path / "out"
    printed = antloci_command(
        *("genes", tmp_path / "counts.tsv", "--labels", tmp_path / "labels.csv", "--label", "type"),
        *("--groups", "who", "--n-genes", 3, "--predict", tmp_path / "new.csv"),
        *("--out", out, "--seed", 1),
    ).output
    assert "RNA-seq counts" in printed
    assert "3 classes. On 38 samples by nested 5-fold" in printed
    assert set(pd.read_csv(out / "results.csv")["gene"]) == {"'=<b>$x$", *data.markers.index[1:]}
    predicted = pd.read_csv(out / "predictions.csv", index_col="sample")["predicted"]
    assert predicted.to_dict() == data.labels.iloc[np.r_[:2, 40:48]].to_dict()
    page = (out / "report.html").read_text()
    assert page.count("<img") == 3
    assert "<b>" not in page


def test_a_held_out_set_of_intensities_by_the_published_method(tmp_path, antloci_command):
    data = simulate("intensity")
    split = np.where(np.arange(48) < 36, "Train", "test")
    data.expression.assign(label=data.labels, part=split).to_csv(tmp_path / "array.csv")
    printed = antloci_command(
        *("genes", tmp_path / "array.csv", "--split", "part", "--method", "published"),
        *("--out", tmp_path, "--seed", 1),
    ).output
    assert "raw intensities: clipped them to 20 to 16,000" in printed
    held_out = pd.read_csv(tmp_path / "held_out.csv")
    assert held_out["sample"].tolist() == data.labels.index[36:].tolist()
    measures = json.loads((tmp_path / "run.json").read_text())["measures"]
    assert measures["accuracy"] == (held_out["label"] == held_out["predicted"]).mean() > 0.9


def test_a_column_of_patients_keeps_their_samples_in_one_fold(tmp_path, antloci_command):
    data, patients = simulate("log"), np.arange(48) // 4
    data.expression.assign(label=data.labels, Patient_ID=patients).to_csv(tmp_path / "x.csv")
    antloci_command("genes", tmp_path / "x.csv", "--n-genes", 3, "--out", tmp_path)
    assert (pd.read_csv(tmp_path / "held_out.csv").groupby(patients)["fold"].nunique() == 1).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--label", "labl"], "Did you mean 'label'?"),
        (["--split", "label"], "must say 'train' or 'test'"),
        (["--scale", "intensity"], "No gene is left"),
        (["--folds", "1"], "folds must be"),
    ],
)
def test_bad_input_leaves_no_files(tmp_path, antloci_command, options, message):
    data, out = simulate("log"), tmp_path / "out"
    data.expression.assign(label=data.labels).to_csv(tmp_path / "x.csv")
    failure = antloci_command("genes", tmp_path / "x.csv", "--out", out, *options, exit_code=2)
    assert message in failure.output
    assert not out.exists()


def test_the_command_does_not_wait_for_scikit_learn_to_load():
    modules = "antloci.data.expression, antloci.expression.evaluation, antloci.report.expression"
    script = f"import sys, {modules}; assert 'sklearn' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
