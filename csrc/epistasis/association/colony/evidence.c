#include "epistasis/association/colony/evidence.h"

void antloci_grouping_init(antloci_grouping *grouping, antloci_arena *arena, int levels, int size)
{
    int32_t choices = levels == 3 ? 6 : 3, count = 1, n_cells = 0;
    for (int i = 0; i < size; i++)
        count *= choices;
    *grouping = (antloci_grouping){.size = size, .choices = choices, .n_groups = count};
    grouping->snps_of = ANTLOCI_TAKE(arena, uint8_t, count);
    grouping->is_cell = ANTLOCI_TAKE(arena, uint8_t, count);
    grouping->is_corner = ANTLOCI_TAKE(arena, uint8_t, count);
    grouping->cell_at = ANTLOCI_TAKE(arena, int32_t, count);
    double **sums[] = {&grouping->samples, &grouping->cases, &grouping->expected,
                       &grouping->own_gain, &grouping->split_gain};
    for (size_t i = 0; i < sizeof sums / sizeof *sums; i++)
        *sums[i] = ANTLOCI_TAKE(arena, double, count + 3);
    for (int32_t group = 0; !arena->failed && group < count; group++) {
        grouping->is_cell[group] = grouping->is_corner[group] = 1;
        for (int32_t snp = 0, rest = group; snp < size; snp++, rest /= choices) {
            int choice = rest % choices;
            if (choice == choices - 1)
                continue;
            grouping->snps_of[group] |= 1 << snp;
            grouping->is_cell[group] &= choice < levels;
            grouping->is_corner[group] &= levels == 2 || choice != 1;
        }
        if (grouping->is_cell[group] && grouping->snps_of[group] == (1 << size) - 1)
            grouping->cell_at[n_cells++] = group;
    }
}
