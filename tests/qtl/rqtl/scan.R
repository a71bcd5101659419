# R/qtl's results on one of the crosses of make_tables.py.
suppressMessages(library(qtl))
a <- commandArgs(TRUE)
codes <- if (a[2] %in% c("bc", "f2")) c("A", "H", "B", "D", "C") else c("A", "B")
invisible(capture.output(x <- read.cross("csv", file=paste0(a[1], ".csv"), genotypes=codes, crosstype=a[2])))
save <- function(table, part) write.csv(signif(table, 9), paste0(a[1], "_", part, ".csv"), row.names=FALSE)

x <- calc.genoprob(x, step=6, error.prob=0.01, map.function="kosambi")
scans <- list()
for (trait in c("trait", "sick")) for (method in c("hk", "em")) for (role in c("none", "covariates", "interacting"))
  scans[[paste(trait, method, role, sep="_")]] <- scanone(
    x, pheno.col=trait, method=method, model=if (trait == "sick") "binary" else "normal",
    addcovar=if (role != "none") x$pheno$age, intcovar=if (role == "interacting") x$pheno$age,
    tol=1e-9, maxit=10000)$lod
save(as.data.frame(scans), "lods")
save(data.frame(first_state=unlist(lapply(x$geno, function(g) g$prob[1, , 1]))), "probabilities")

x <- calc.genoprob(x, step=11, error.prob=0.01)
pairs <- scantwo(x, pheno.col="trait", method="hk", addcovar=x$pheno$age, verbose=FALSE)$lod
save(data.frame(full=t(pairs)[upper.tri(pairs)], additive=pairs[upper.tri(pairs)]), "pairs")
