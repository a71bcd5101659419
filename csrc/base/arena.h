/* All of the library's memory comes from arenas: take what a job needs, test `failed` once, and
 * free it all together. One arena serves one thread at a time. */
#ifndef ANTLOCI_ARENA_H
#define ANTLOCI_ARENA_H

#include "antloci/base.h"

typedef struct antloci_arena {
    void *last; /* the newest block; each begins with a pointer to the one before */
    int failed;
} antloci_arena;

/* Zeroed memory on its own cache lines, or null with `failed` set. */
void *antloci_arena_take(antloci_arena *arena, size_t count, size_t size);
void antloci_arena_free(antloci_arena *arena);

#define ANTLOCI_TAKE(arena, type, count) ((type *)antloci_arena_take(arena, count, sizeof(type)))

#endif
