#include "expression/panel.h"

/* Rounding must not turn a copy of a chosen gene into a perfect marker. */
static const float LEAST_VARIANCE = 1e-4f;

void ANTLOCI_KERNEL(antloci_panel_condition)(antloci_panel *panel, int first, int end)
{
    int classes = panel->model->classes;
    int depth = panel->model->samples + panel->length - 1;
    const float *means = panel->pivot + 1, *pivot = means + classes;
    for (int tile = first; tile < end; tile++) {
        f32x8 *rows = panel->rows + (size_t)tile * panel->height, *factor = rows + 1 + classes;
        f32x8 sums[4] = {0};
        int row = 0;
        for (; row + 4 <= depth; row += 4)
            for (int i = 0; i < 4; i++)
                sums[i] += pivot[row + i] * factor[row + i];
        for (; row < depth; row++)
            sums[0] += pivot[row] * factor[row];
        f32x8 shared = factor[depth] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
        rows[0] = f32x8_max(rows[0] - shared * shared, f32x8_all(LEAST_VARIANCE));
        for (int k = 0; k < classes; k++)
            rows[1 + k] -= means[k] * shared;
    }
}

void ANTLOCI_KERNEL(antloci_panel_try_genes)(antloci_panel *panel, int first, int end)
{
    int classes = panel->model->classes;
    const float *weights = panel->model->weights;
    for (int tile = first; tile < end; tile++) {
        const f32x8 *rows = panel->rows + (size_t)tile * panel->height, *means = rows + 1;
        const float *distance = panel->distances;
        f32x8 precision = 1.0f / rows[0], loss = {0};
        for (int k = 1; k < classes; k++) {
            f32x8 against_earlier = {0};
            for (int l = 0; l < k; l++) {
                f32x8 gap = means[k] - means[l];
                against_earlier += weights[l] / (*distance++ + gap * gap * precision);
            }
            loss += weights[k] * against_earlier;
        }
        panel->losses[tile] = loss;
    }
}
