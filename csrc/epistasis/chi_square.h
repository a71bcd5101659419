/* The chi-square tail, as evidence: minus the natural logarithm of the p-value. It stays finite
 * where the p-value underflows, and compares tests with different degrees of freedom. */
#ifndef ANTLOCI_CHI_SQUARE_H
#define ANTLOCI_CHI_SQUARE_H

/* Zero for no degrees of freedom. */
double antloci_chi_square_evidence(double statistic, int df);

/* A statistic just below the least that gives this evidence. */
double antloci_chi_square_critical(double evidence, int df);

#endif
