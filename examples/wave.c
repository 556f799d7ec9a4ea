/* A program that knows nothing of papimem, and outgrows its memory: it keeps every step when it needs only two.
 * It stops by itself at about 1.7 GiB. */
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 1024, CELLS = SIDE * SIDE, STEPS = 200 };

static double speed[4][CELLS];

static double *build_mesh(void)
{
    double *mesh = malloc(12 * sizeof *mesh * CELLS);

    for (int i = 0; mesh && i < 12 * CELLS; i++)
        mesh[i] = speed[i % 4][i / 12] = i % 7;
    return mesh;
}

static double *advance(const double *mesh, const double *last)
{
    double *next = malloc(sizeof *next * CELLS);

    for (int i = 0; next && i < CELLS; i++)
        next[i] = (last[i] + last[(i + SIDE) % CELLS]) / 2 + mesh[12 * i] * speed[0][i];
    return next;
}

int main(void)
{
    static double *steps[STEPS];
    double *mesh = steps[0] = build_mesh();

    for (int step = 1; step < STEPS && steps[step - 1]; step++)
        steps[step] = advance(mesh, steps[step - 1]);
    return steps[STEPS - 1] && printf("%g\n", steps[STEPS - 1][0]) > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
