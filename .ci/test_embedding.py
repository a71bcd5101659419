"""libantloci as another program meets it: installed, or as a meson subproject."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from antloci import pedigree, search

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "examples"
STRICT = "-Wall -Wextra -Werror"
LINK = "$(pkg-config --cflags --libs antloci)"


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    """Install the library, and return a way to run commands that can find it."""
    folder = tmp_path_factory.mktemp("embedding")
    lib = folder / "prefix/lib"
    paths = {"PKG_CONFIG_PATH": str(lib / "pkgconfig"), "LD_LIBRARY_PATH": str(lib)}

    def run(command, stdin=None):
        done = subprocess.run(
            command,
            shell=True,
            cwd=folder,
            env=os.environ | paths,
            input=stdin,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
        return done.stdout

    places = f"--prefix={lib.parent} --libdir=lib"
    run(f"meson setup build {ROOT} -Dpython=false -Doptimization=1 {places}")
    run("meson install -C build")
    run.folder = folder
    return run


@pytest.fixture(scope="module")
def herd():
    """The examples' input, and the answers that Python gives for it."""
    ped = pedigree.simulate.pedigree(300, seed=1)
    truth = pedigree.simulate.genotypes(ped, 6, seed=2)
    rows = np.column_stack([ped.sire + 1, ped.dam + 1, truth.calls])
    chosen = pd.Index(ped.ids).get_indexer(pedigree.plan_genotyping(ped, 30).ids)
    return {
        "text": "300 6 30\n" + "".join(" ".join(map(str, row)) + "\n" for row in rows),
        "chosen": (chosen + 1).tolist(),
        "dosage": np.asarray(pedigree.peel(ped, truth.take(chosen)).dosage),
    }


def check_plan_and_peel(output, herd):
    chosen, *dosages = output.splitlines()
    assert [int(number) for number in chosen.split()] == herd["chosen"]
    np.testing.assert_allclose(np.loadtxt(dosages), herd["dosage"], atol=2e-6)


def check_colony(output):
    merit, family = np.arange(200) * 37 % 211, np.arange(200) % 8

    def team_value(teams):
        related = (family[teams][:, :, None] == family[teams][:, None, :]).sum(axis=(1, 2)) - 5
        return merit[teams].sum(axis=1) - 10 * related

    result = search.AntColony(200, 5, swaps=100).run(team_value, seed=1)
    assert [float(number) for number in output.split()] == [*result.best, result.score]


def test_the_library_exports_exactly_what_its_headers_declare(shell):
    exported = set(shell("nm -D --defined-only -j prefix/lib/libantloci.so").split())
    headers = shell("cat prefix/include/antloci/*.h")
    assert exported == set(
        re.findall(r"^ANTLOCI_API[^(;]*?(antloci_\w+)\s*\(", headers, re.MULTILINE)
    )
    in_archive = shell("nm -g --defined-only -j prefix/lib/libantloci.a").split()
    assert all(name.startswith("antloci_") for name in in_archive if not name.endswith(":"))


def test_the_one_header_includes_every_part(shell):
    included = re.findall(r'"antloci/(\w+\.h)"', shell("cat prefix/include/antloci.h"))
    assert sorted(included) == shell("ls prefix/include/antloci").split()


@pytest.mark.parametrize("compiler", ["cc -x c -std=c99", "c++ -x c++ -std=c++11"])
def test_the_header_compiles_as_c_and_as_cpp(shell, compiler):
    program = (
        "#include <antloci.h>\n#include <stdio.h>\nint main(void) { puts(antloci_version()); }\n"
    )
    shell(f"{compiler} {STRICT} -pedantic - {LINK} -o version", program)
    assert shell("./version") == shell("pkg-config --modversion antloci")


def test_c_with_the_shared_library(shell, herd):
    shell(f"cc {STRICT} {EXAMPLES}/c/plan_and_peel.c {LINK} -o from_c")
    check_plan_and_peel(shell("./from_c", herd["text"]), herd)


def test_c_with_the_static_library(shell):
    link = "$(pkg-config --static --cflags --libs antloci)"
    shell(f"cc {STRICT} -static {EXAMPLES}/c/colony.c {link} -o colony")
    check_colony(shell("./colony"))


def test_fortran(shell, herd):
    shell(f"gfortran {STRICT} -std=f2018 {EXAMPLES}/fortran/plan_and_peel.f90 {LINK} -o from_f")
    check_plan_and_peel(shell("./from_f", herd["text"]), herd)


def test_r(shell, herd):
    shell(f"cc {STRICT} -shared -fPIC {EXAMPLES}/r/glue.c {LINK} -o glue.so")
    check_plan_and_peel(shell(f"Rscript {EXAMPLES}/r/plan_and_peel.R", herd["text"]), herd)


def test_subproject_built_by_clang_without_openmp(shell, herd):
    host = Path(shutil.copytree(EXAMPLES / "c", shell.folder / "host"))
    (host / "subprojects").mkdir()
    (host / "subprojects/antloci").symlink_to(ROOT)
    options = (
        "--wrap-mode=forcefallback -Dantloci:openmp=disabled -Dantloci:werror=true -Ddebug=false"
    )
    shell(f"CC=clang meson setup host/build host {options} && ninja -C host/build")
    check_colony(shell("host/build/colony"))
    check_plan_and_peel(shell("host/build/plan_and_peel", herd["text"]), herd)
