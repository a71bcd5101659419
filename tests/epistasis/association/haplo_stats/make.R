# Simulates calls.csv, and writes haplo.stats's estimates and score test for it.
# Run in this folder with: Rscript make.R
library(haplo.stats)
set.seed(5)
n <- 300
pool <- rbind(c(0,0,0,0,0,0), c(1,1,0,0,1,0), c(0,1,1,1,0,0), c(1,0,1,0,1,1), c(0,0,0,1,1,1),
              c(1,1,1,1,0,1), c(0,1,0,0,0,1))
draw <- function() sample(nrow(pool), n, TRUE, c(30, 22, 16, 12, 10, 6, 4))
first <- draw()
second <- draw()
mutate <- function(alleles) abs(alleles - (runif(6 * n) < 0.04))
calls <- mutate(pool[first, ]) + mutate(pool[second, ])
colnames(calls) <- paste0("snp", 1:6)
age <- round(rnorm(n, 50, 10))
status <- rbinom(n, 1, plogis(-0.8 + 0.6 * ((first == 3) + (second == 3)) + (age - 50) / 20))
calls[, 4:6][runif(3 * n) < 0.05] <- NA
write.csv(data.frame(status, age, calls), "calls.csv", row.names = FALSE, quote = FALSE)

fit <- haplo.em(geno1to2(calls), miss.val = c(0, NA), control = haplo.em.control(n.try = 20, tol = 1e-10))
names <- apply(fit$haplotype, 1, function(alleles) paste(as.integer(alleles) - 1, collapse = ""))
write.csv(data.frame(haplotype = names, frequency = round(fit$hap.prob, 8), log_likelihood = fit$lnlike),
          "frequencies.csv", row.names = FALSE, quote = FALSE)

test <- function(...) haplo.score(status, geno1to2(calls[, 1:3]), "binomial", ...,
                                  em.control = haplo.em.control(tol = 1e-10))
plain <- test()
adjusted <- test(x.adj = age)
write.csv(data.frame(adjusted = c(0, 1), statistic = c(plain$score.global, adjusted$score.global),
                     df = c(plain$df, adjusted$df)), "scores.csv", row.names = FALSE, quote = FALSE)
