#include "epistasis/chi_square.h"

#include <math.h>

static const double ROOT_PI = 1.7724538509055160;

/* erfc(sqrt(x)) exp(x); beyond 600 its factors overflow, and the asymptotic series takes over. */
static double scaled_erfc(double x)
{
    if (x < 600)
        return erfc(sqrt(x)) * exp(x);
    return (1 - (0.5 - (0.75 - 1.875 / x) / x) / x) / (ROOT_PI * sqrt(x));
}

/* For whole degrees of freedom, the tail is exp(-x) times a finite series in x = statistic / 2. */
double antloci_chi_square_evidence(double statistic, int df)
{
    if (df < 1 || !(statistic > 0))
        return 0;
    double x = statistic / 2, evidence = x, odd = df % 2;
    double sum = odd ? scaled_erfc(x) : 0, term = odd ? 2 * sqrt(x) / ROOT_PI : 1;
    for (int i = 1; i <= df / 2; i++) {
        sum += term;
        term *= x / (i + odd / 2);
        if (term > 1e200) {
            evidence -= log(term);
            sum /= term;
            term = 1;
        }
    }
    return fmax(evidence - log(sum), 0);
}

double antloci_chi_square_critical(double evidence, int df)
{
    /* The upper end is Laurent and Massart's bound on the quantile. */
    double low = 0, high = df + 2 * sqrt(df * evidence) + 2 * evidence;
    for (int halvings = 0; halvings < 10; halvings++) {
        double middle = (low + high) / 2;
        if (antloci_chi_square_evidence(middle, df) < evidence)
            low = middle;
        else
            high = middle;
    }
    return low;
}
