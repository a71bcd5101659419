# Chooses animals to genotype, and infers the rest of the herd from them.
#
#     cc -shared -fPIC glue.c $(pkg-config --cflags --libs antloci) -o glue.so
#     Rscript plan_and_peel.R < herd.txt
#
# See ../README.md for the input and the output.
dyn.load("./glue.so")

numbers <- scan("stdin", integer(), quiet = TRUE)
animals <- numbers[1]
loci <- numbers[2]
budget <- numbers[3]
herd <- matrix(numbers[-(1:3)], ncol = animals) # a column an animal, as C has a row
sire <- herd[1, ] - 1L
dam <- herd[2, ] - 1L

planned <- .C("plan", animals, sire, dam, length = budget, chosen = integer(budget), status = 0L)
stopifnot(planned$status == 0)
chosen <- planned$chosen[seq_len(planned$length)]
cat(chosen + 1L, "\n")

# The laboratory's part: only the chosen animals' genotypes become known.
typed <- as.raw(herd[-(1:2), chosen + 1L])
peeled <- .C("peel", animals, sire, dam, length(chosen), loci, chosen, typed,
  probabilities = single(3 * loci * animals), converged = 0L, status = 0L
)
stopifnot(peeled$status == 0, peeled$converged != 0)
dosage <- matrix(0:2 %*% matrix(peeled$probabilities, 3), loci)
write(sprintf("%.6f", dosage), stdout(), ncolumns = loci)
