"""Ants, arguments, results and processes."""

import logging
import pickle
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from antloci import InputError
from antloci.epistasis import find_interactions, simulate
from antloci.epistasis.interactions import search


def pair_inside_a_triple():
    """Two SNPs act as a pair, and a third only changes how; no other subset shows anything."""
    return 0.1 + simulate.xor(0.15)[:, :, None] + simulate.xor(0.2, order=3)


@pytest.mark.parametrize("test", ["interaction", "joint"])
def test_ants_reach_a_triple_in_which_only_a_pair_shows(test):
    found = 0
    for seed in range(20):
        data = simulate.case_control(pair_inside_a_triple(), 1000, seed=seed)
        # With the 499,500 pairs that seed the ants, this makes a million sets.
        result = find_interactions(
            data.genotypes, order=3, test=test, evaluations=500_000, top=5, seed=seed, threads=1
        )
        assert result.method == "ants"
        assert result.evaluations <= 500_000
        found += set(result.snps()) == set(data.causal)
    assert found >= 18


@pytest.mark.parametrize("order", [2, 4, 5])
def test_ants_climb_at_other_orders(order):
    penetrance = 0.02 * 1.6 ** (np.indices((3,) * order) > 0).sum(axis=0)
    data = simulate.case_control(penetrance, 150, 2000, 2000, frequency=0.3, seed=1)
    result = find_interactions(
        data.genotypes, order=order, test="joint", method="ants", evaluations=40_000, top=2, seed=1
    )
    causal = data.genotypes.take(snps=data.genotypes.snps.index.isin(data.causal))
    truth = find_interactions(causal, order=order, test="joint")
    assert result.table["p_value"][0] <= truth.table["p_value"][0] < 1e-10


def test_an_empty_partial_search_says_what_it_cannot_show():
    data = simulate.case_control(0.1, 200, seed=1)
    partial = find_interactions(data.genotypes, order=3, evaluations=10_000, seed=1)
    assert "absence is not shown" in partial.summary()
    assert partial.share_searched <= 10_000 / 1_313_400
    np.testing.assert_allclose(
        partial.table.p_adjusted, (partial.table.p_value * 1_313_400).clip(0, 1)
    )
    whole = find_interactions(data.genotypes, evaluations=10)
    assert (whole.method, whole.share_searched) == ("exhaustive", 1)
    assert "absence" not in whole.summary()


@pytest.mark.parametrize("options", [{}, {"covariates": np.cos(np.arange(1000)), "top": 5}])
def test_cutting_a_scan_into_tasks_changes_nothing(monkeypatch, options):
    data = simulate.case_control(0.3 + simulate.xor(0.2), 150, seed=1)
    options = options | {"permutations": 20, "seed": 1}
    whole = find_interactions(data.genotypes, **options)
    monkeypatch.setattr(search, "WORK_PER_PART", 1e7)
    monkeypatch.setattr(search, "SCREENING_PART", 1)
    monkeypatch.setattr(search, "BATCH", 16)
    pd.testing.assert_frame_equal(whole.table, find_interactions(data.genotypes, **options).table)


def test_risk_table_counts_the_samples_and_the_result_pickles():
    data = simulate.case_control(simulate.zz(), 30, missing=0.05, seed=1)
    result = pickle.loads(pickle.dumps(find_interactions(data.genotypes)))
    frame = pd.DataFrame(data.genotypes.calls, columns=data.genotypes.snps.index)
    expected = data.status.groupby([frame[snp].to_numpy() for snp in result.snps()]).sum()
    table = result.risk_table()
    assert table["cases"].tolist() == expected.loc[table.index].tolist()
    assert "1 pair shows a significant interaction" in repr(result)
    assert len(result.plot().axes) == 6


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"order": 6}, "order must be"),
        ({"order": 5}, "at least 5 SNPs"),
        ({"test": "jiont"}, "Did you mean 'joint'"),
        ({"permutations": -1}, "permutations must be"),
        ({"top": 0}, "top must be"),
        ({"status": np.ones(1000)}, "case"),
    ],
)
def test_bad_arguments_name_the_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        find_interactions(simulate.case_control(0.1, 4, seed=1).genotypes, **options)


def test_junk_arguments_are_refused(refuses_junk):
    genotypes = simulate.case_control(0.1, 4, 30, 30, seed=1).genotypes
    refuses_junk(find_interactions, genotypes, threads=1)
    result = find_interactions(genotypes)
    for method in (result.snps, result.risk_table):
        refuses_junk(method)


@given(
    calls=arrays(
        np.int8,
        st.tuples(st.integers(0, 24), st.integers(0, 7)),
        elements=st.integers(-1, 2),
        fill=st.nothing(),
    ),
    order=st.integers(2, 5),
    test=st.sampled_from(["interaction", "joint"]),
    method=st.sampled_from(["auto", "ants"]),
    adjust=st.sampled_from([None, "strata", "covariates"]),
    evaluations=st.sampled_from([1, 7, 900]),
)
def test_tiny_studies_give_a_result_or_an_input_error(
    calls, order, test, method, adjust, evaluations
):
    rows = np.arange(len(calls))
    options = {adjust: rows % 3} if adjust else {}
    try:
        result = find_interactions(
            calls[::-1],
            rows % 2,
            order,
            test,
            method,
            permutations=2,
            evaluations=evaluations,
            seed=1,
            **options,
        )
    except InputError:
        return
    for table in (result.table, result.linked):
        assert table["p_adjusted"].between(0, 1).all()
        assert np.isfinite(table["statistic"]).all()
    assert result.summary()


def test_a_long_run_first_logs_an_estimate(caplog):
    class Stop(logging.Handler):
        def emit(self, record):
            if "will take roughly" in record.getMessage():
                raise KeyboardInterrupt

    data = simulate.case_control(0.1, 5000, seed=1)
    logger, handler = logging.getLogger("antloci"), Stop()
    logger.addHandler(handler)
    try:
        with caplog.at_level(logging.INFO, "antloci"), pytest.raises(KeyboardInterrupt):
            find_interactions(data.genotypes, order=3, method="exhaustive")
    finally:
        logger.removeHandler(handler)


PREAMBLE = """
import os, sys
from antloci.epistasis import find_interactions, simulate
genotypes = simulate.case_control(0.1, 3000, seed=1).genotypes
first = find_interactions(genotypes, threads=2).table
"""


@pytest.mark.parametrize("options", ["order=3, method='exhaustive'", "permutations=10**5"])
def test_ctrl_c_stops_a_scan_within_a_second(options):
    script = f"""{PREAMBLE}
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs inherit "ignore"
try:
    print(flush=True)
    find_interactions(genotypes, threads=2, {options})
except KeyboardInterrupt:
    print("stopped", flush=True)
"""
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, text=True
    ) as child:
        try:
            child.stdout.readline()
            time.sleep(1)
            child.send_signal(signal.SIGINT)
            sent = time.monotonic()
            assert child.stdout.readline() == "stopped\n"
            assert time.monotonic() - sent < 1
        finally:
            child.kill()


def test_a_forked_child_does_not_hang():
    script = f"""{PREAMBLE}
import signal
if os.fork() == 0:
    signal.alarm(60)
    os._exit(int(not find_interactions(genotypes, threads=2).table.equals(first)))
sys.exit(os.wait()[1] != 0)
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=120).returncode == 0
