#include "base/arena.h"

#include <stdlib.h>

enum { CACHE_LINE = 64 };

void *antloci_arena_take(antloci_arena *arena, size_t count, size_t size)
{
    size_t bytes;
    void **block = NULL;
    if (!arena->failed && !__builtin_mul_overflow(count, size, &bytes) && bytes < SIZE_MAX / 4)
        block = calloc(1, bytes + 2 * CACHE_LINE);
    if (!block) {
        arena->failed = 1;
        return NULL;
    }
    *block = arena->last;
    arena->last = block;
    return (char *)block + (CACHE_LINE - (uintptr_t)block % CACHE_LINE);
}

void antloci_arena_free(antloci_arena *arena)
{
    /* The arena may itself live in one of its blocks, so it is emptied first. */
    void **block = arena->last;
    *arena = (antloci_arena){0};
    while (block) {
        void **earlier = *block;
        free(block);
        block = earlier;
    }
}
