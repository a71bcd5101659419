# Times R/qtl's stepwiseqtl on a backcross, and prints its two times and the loci that it chose.
suppressMessages(library(qtl))
set.seed(1)
for (path in commandArgs(TRUE)) {
  invisible(capture.output(cross <- read.cross("csv", file = path, crosstype = "bc")))
  probabilities <- system.time(cross <- calc.genoprob(cross, step = 0))
  calibration <- system.time({
    maxima <- scanone(cross, pheno.col = "trait", method = "hk", n.perm = 1000, verbose = FALSE)
    penalty <- summary(maxima, alpha = 0.05)[1]
  })
  search <- system.time(
    found <- stepwiseqtl(cross,
      pheno.col = "trait", method = "hk", additive.only = TRUE,
      penalties = c(penalty, Inf, Inf), keeplodprofile = FALSE, verbose = FALSE
    )
  )
  loci <- if (length(found)) rbind(found$chr, found$pos)
  cat(sum(probabilities[1:2], search[1:2]), sum(calibration[1:2]), penalty, loci, "\n")
}
