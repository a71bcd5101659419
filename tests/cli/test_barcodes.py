import pandas as pd

from antloci.epistasis import simulate


def test_barcodes_and_their_carriers_are_written(antloci_command, tmp_path):
    penetrance = [[0.1, 0.1, 0.1], [0.1, 0.1, 0.6], [0.1, 0.1, 0.1]]
    data = simulate.case_control(penetrance, 12, seed=1)
    bed, out = data.genotypes.write_bed(tmp_path / "study.bed"), tmp_path / "out"
    first, second = data.causal
    (tmp_path / "new.csv").write_text(f"id,{first},{second}\n=p1,AG,AA\np2,AG,AG\np3,GG,AA\n")
    antloci_command("barcodes", bed, "--apply-to", tmp_path / "new.csv", "--out", out)

    best = pd.read_csv(out / "results.csv").iloc[0]
    assert set(best["barcode"].split(" + ")) == {f"{first}=AG", f"{second}=AA"}
    calls = pd.DataFrame(data.genotypes.calls, columns=data.genotypes.snps.index)
    carriers = pd.read_csv(out / "carriers.csv")[best["barcode"]]
    assert carriers.tolist() == ((calls[first] == 1) & (calls[second] == 2)).tolist()
    new = pd.read_csv(out / "new_carriers.csv", index_col="id")[best["barcode"]]
    assert new.to_dict() == {"'=p1": 1, "p2": 0, "p3": 0}
    assert "Odds ratio against length" in (out / "report.html").read_text()


def test_finding_nothing_is_a_result(antloci_command, tmp_path):
    bed = simulate.case_control(0.1, 5, seed=1).genotypes.write_bed(tmp_path / "study.bed")
    result = antloci_command("barcodes", bed, "--min-case-frequency", 1, "--out", tmp_path / "out")
    assert "No risky barcode" in result.output
    assert pd.read_csv(tmp_path / "out" / "results.csv").empty
    bad = antloci_command("barcodes", bed, "--prior", "snp1", "--out", tmp_path / "b", exit_code=2)
    assert "SNP=WEIGHT" in bad.output


def test_the_demo_finds_what_it_planted(antloci_command, tmp_path):
    assert "Found:" in antloci_command("demo", "barcodes", "--out", tmp_path).output
