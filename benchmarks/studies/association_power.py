"""The paper's power study (its Table 8), on 90 people and two regions of 500 kb.

The genotypes are the first 90 people of the 1000 Genomes extract. Each replicate picks a SNP in
each region whose commoner allele has a frequency near 0.58 and 0.60. People homozygous for both
have a relative risk of 15 (scenario 1) or 10 (scenario 2), and the incidence is 15%. Power is the
share of causal SNPs for which a SNP in r2 of 0.8 or more is significant at a family-wise 5%, over
100 replicates a scenario; its standard error is about 0.04. Dominant codings count the minor
allele.

Every trait is drawn until it has 14 cases. All replicates then share one permutation distribution,
so the threshold of a colony or of `find_interactions` (the joint test; a SNP counts if its pair
does) is found once. The scans permute each replicate. `single_marker` and the default colony of two
loci have 999 permutations, and the others 199.
"""

import numpy as np
import pandas as pd

from antloci import epistasis, read_genotypes
from benchmarks.harness import Target, reference_data

TITLE = "Association: power under epistasis"
PEOPLE, CASES, REPLICATES, PERMUTATIONS, MANY = 90, 14, 100, 199, 999
SCENARIOS = {"Scenario 1": (15, 0.0556), "Scenario 2": (10, 0.0718)}  # relative and baseline risk
FREQUENCIES = (0.58, 0.60)


def load():
    data = read_genotypes(reference_data() / "epistasis/phased/kg_chr20_2x500kb.vcf.gz")
    data = data.take(np.arange(PEOPLE))
    return data.take(snps=np.count_nonzero(data.counts()[:, :3], axis=1) > 1)


def replicates(data, risk, baseline, random):
    """Yield the status, and the SNPs that tag each causal one."""
    calls = data.calls
    copies = np.where(calls.mean(axis=0) > 1, calls, 2 - calls)
    regions = data.snps["position"].to_numpy() > 2_000_000
    choices = [
        np.flatnonzero((regions == region) & (np.abs(copies.mean(axis=0) / 2 - wanted) <= 0.02))
        for region, wanted in enumerate(FREQUENCIES)
    ]
    for _ in range(REPLICATES):
        causal = [random.choice(snps) for snps in choices]
        chance = baseline * np.where((copies[:, causal] == 2).all(axis=1), risk, 1)
        status = np.zeros(PEOPLE)
        while status.sum() != CASES:
            status = random.random(PEOPLE) < chance
        yield status, epistasis.ld_r2(data, data.snps.index[causal], data.snps.index) >= 0.8


def scan(function, permutations, **options):
    """A method takes the data and any status, and returns what finds the significant SNPs."""

    def prepare(data, _):
        def significant(status, seed):
            result = function(
                data, status, permutations=permutations, seed=seed, threads=1, **options
            )
            return data.snps.index[result.heights > result.threshold]

        return significant

    return prepare


def colony(permutations, **options):
    function = epistasis.colony_association

    def prepare(data, status):
        # This status is arbitrary, and must bring no covariates to the shared threshold.
        limit = function(
            data, status, permutations=permutations, ancestry=False, seed=0, threads=1, **options
        )

        def significant(status, seed):
            result = function(data, status, permutations=0, seed=seed, threads=1, **options)
            return data.snps.index[result.heights > limit.threshold]

        return significant

    return prepare


def pair_scan(data, status):
    def pairs(status):
        return epistasis.find_interactions(data, status, test="joint", ld="ignore", threads=1).table

    random = np.random.default_rng(0)
    least = sorted(pairs(random.permutation(status))["p_value"].min() for _ in range(PERMUTATIONS))

    def significant(status, seed):
        table = pairs(status)
        found = table[table["p_value"] < least[(PERMUTATIONS + 1) // 20 - 2]]
        return np.union1d(found["snp_1"], found["snp_2"])

    return significant


def methods(loci):
    for method, name in (("auto", "Default colony"), ("published", "Published colony")):
        for coding in ("dominant", "genotype", "haplotype"):
            options = {"size": loci, "coding": coding, "method": method, "allele": "minor"}
            yield (
                (name, coding, loci),
                colony(MANY if (method, loci) == ("auto", 2) else PERMUTATIONS, **options),
            )
    yield (
        ("sliding_window", "haplotype", loci),
        scan(epistasis.sliding_window, PERMUTATIONS, width=loci),
    )


def comparators():
    for coding in ("dominant", "genotype"):
        single = scan(epistasis.single_marker, MANY, coding=coding, allele="minor")
        yield ("single_marker", coding, 1), single
    yield ("find_interactions", "genotype", 2), pair_scan


def power_table(rows):
    data, random = load(), np.random.default_rng(2011)
    traits = {name: list(replicates(data, *risks, random)) for name, risks in SCENARIOS.items()}
    power = {}
    for row, prepare in rows:
        significant = prepare(data, np.arange(PEOPLE) < CASES)
        power[row] = {
            scenario: np.mean(
                [
                    tags[significant(status, seed)].any(axis=1)
                    for seed, (status, tags) in enumerate(drawn)
                ]
            )
            for scenario, drawn in traits.items()
        }
    return pd.DataFrame(power).T.rename_axis(["Method", "Coding", "Loci"])


def measure():
    table = power_table([*methods(2), *comparators()])
    power = table.to_dict("index")
    for coding in ("genotype", "dominant"):
        for scenario in SCENARIOS:
            ours = power["Default colony", coding, 2][scenario]
            published = power["Published colony", coding, 2][scenario]
            single = power["single_marker", coding, 1][scenario]
            yield Target(
                f"Power of the default colony, {coding} coding, {scenario.lower()}",
                "at least the published form's and single_marker's",
                f"{ours:.2f} against {published:.2f} and {single:.2f}",
                ours >= max(published, single),
            )
    yield table.reset_index()
