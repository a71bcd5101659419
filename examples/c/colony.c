/* Runs the colony on a score of its own: five bulls of high merit that are little related.
 *
 *     cc colony.c $(pkg-config --cflags --libs antloci) -o colony && ./colony
 */
#include <antloci.h>
#include <stdio.h>

enum { BULLS = 200, TEAM = 5, FAMILIES = 8 };

typedef struct herd {
    double merit[BULLS];
    int family[BULLS];
} herd;

/* Called from several threads at once, so it only reads the herd. */
static double team_value(void *data, const antloci_subset *team)
{
    const herd *bulls = data;
    double value = 0;
    for (int i = 0; i < team->length; i++) {
        value += bulls->merit[team->items[i]];
        for (int j = 0; j < i; j++)
            value -= 20 * (bulls->family[team->items[i]] == bulls->family[team->items[j]]);
    }
    return value;
}

int main(void)
{
    herd bulls;
    for (int bull = 0; bull < BULLS; bull++) {
        bulls.merit[bull] = bull * 37 % 211;
        bulls.family[bull] = bull % FAMILIES;
    }

    antloci_colony_options options;
    antloci_colony_defaults(&options, BULLS, TEAM);
    options.swaps = 100;
    options.seed = 1;
    antloci_colony_problem problem = {.data = &bulls, .score = team_value};
    int32_t best[TEAM];
    antloci_colony_result result = {.best = best};
    antloci_status status =
        antloci_colony_run(&(antloci_context){.threads = 2}, &options, &problem, &result);
    if (status) {
        fprintf(stderr, "colony: %s\n", antloci_status_message(status));
        return 1;
    }
    for (int i = 0; i < result.length; i++)
        printf("%d ", best[i]);
    printf("%g\n", result.score);
    return 0;
}
