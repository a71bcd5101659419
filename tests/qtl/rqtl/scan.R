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
if (a[2] == "risib") {
  # On this X, scantwo joins the X's single probabilities to an autosome's joint ones, and the
  # model then depends on which allele is named first. Regress on R/qtl's joint ones for the X.
  X <- subset(x, chr="X"); map <- attr(X$geno$X$prob, "map")
  joint <- qtl:::calc.pairprob(X, step=11, error.prob=0.01, map=map)
  grid <- which((map - map[1]) %% 11 == 0); both <- combn(length(map), 2)
  null <- lm(trait ~ age, x$pheno)
  for (k in which(both[1, ] %in% grid & both[2, ] %in% grid)) {
    at <- nrow(pairs) - length(grid) + match(both[, k], grid)
    full <- lm(trait ~ age + matrix(joint[, k, , ], nind(x)), x$pheno)
    pairs[at[2], at[1]] <- nind(x) / 2 * log10(deviance(null) / deviance(full))
  }
}
save(data.frame(full=t(pairs)[upper.tri(pairs)], additive=pairs[upper.tri(pairs)]), "pairs")
