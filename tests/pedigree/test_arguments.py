import numpy as np
import pandas as pd
import pytest

import antloci
from antloci import InputError, pedigree
from antloci.pedigree import simulate

PED = simulate.pedigree(6, 2, seed=1)
CALLS = np.ones((6, 2))


def summarise(result):
    assert len(result.table) and result.summary()


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (pedigree.peel, (PED, CALLS)),
        (pedigree.deduce_alleles, (PED, CALLS)),
        (pedigree.sample_alleles, (PED, CALLS)),
        (pedigree.plan_genotyping, (PED, 2)),
        (pedigree.evaluate_plan, (PED, ["1"])),
        (pedigree.compare_plans, (pedigree.plan_genotyping(PED, 1),)),
    ],
)
def test_analyses_refuse_junk(refuses_junk, function, arguments):
    refuses_junk(function, *arguments, then=summarise)


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (antloci.read_pedigree, (PED.to_frame(),)),
        (PED.inbreeding, ()),
        (PED.relationship_product, (np.ones(6),)),
        (pedigree.mendelian_conflicts, (PED, CALLS)),
        (pedigree.peel(PED, CALLS).calls, ()),
        (simulate.pedigree, (10,)),
        (simulate.genotypes, (PED, 4)),
    ],
)
def test_other_functions_refuse_junk(refuses_junk, function, arguments):
    refuses_junk(function, *arguments)


def test_read_map_refuses_junk(refuses_junk, tmp_path):
    pd.DataFrame({"chromosome": 1, "position": [1, 2]}).to_csv(tmp_path / "map.csv", index=False)
    refuses_junk(pedigree.read_map, tmp_path / "map.csv")


ODD = [
    *(0, 1, 0.5, np.inf, 1e30, True, "1", [[]], {}, ["1"]),
    *(np.ones(6), np.ones(6, bool), np.ones((6, 0))),
    *(np.ones((12, 4))[::2, ::2], np.broadcast_to(np.int8(1), (6, 2)), np.full((6, 2), np.nan)),
    *(pd.Series([], dtype=float), pd.Series({"1": 2.0}), pd.DataFrame({"a": [1]})),
]
ARGUMENTS = {
    "peel": "ped genotypes frequency error_rate map x_chromosome tolerance max_iterations out",
    "deduce_alleles": "ped genotypes x_chromosome",
    "sample_alleles": "ped genotypes method frequency draws burn_in seed",
    "plan_genotyping": "ped budget method candidates genotyped targets costs frequency iterations",
    "evaluate_plan": "ped ids frequency targets loci",
}


@pytest.mark.parametrize(
    ("function", "name"), [(f, name) for f, names in ARGUMENTS.items() for name in names.split()]
)
def test_a_nearly_right_argument_gives_a_result_or_an_input_error(function, name):
    usual = {
        "ped": simulate.pedigree(6, 2, seed=1),
        "genotypes": np.ones((6, 2)),
        "budget": 2,
        "ids": ["1"],
    }
    arguments = {key: usual[key] for key in ARGUMENTS[function].split() if key in usual}
    for value in ODD:
        try:
            result = getattr(pedigree, function)(**arguments | {name: value})
        except InputError:
            continue
        assert len(result.table) and result.summary()
