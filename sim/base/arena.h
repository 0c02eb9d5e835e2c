// Memory that dies together. A zeroed Arena is empty, and arena_free releases all that came from it.
//
// No allocation returns NULL. When memory runs out, the arena jumps to its `escape`, which an entry point has set with
// arena_guard, so the code beneath the entry point needs no checks. What that code holds besides the arena's memory,
// such as an open file, belongs in the guard's context, where the entry point can release it.
#pragma once
#include "sim/base/error.h"
#include <setjmp.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  struct ArenaBlock *newest;
  jmp_buf *escape;
} Arena;

typedef bool GuardedWork(Arena *arena, void *context, Error *error);

// Returns what work(arena, context, error) returns, or false with error->out_of_memory if memory ran out on the way.
// The arena keeps its memory in either case. Guards may nest, and the innermost one catches.
bool arena_guard(Arena *arena, GuardedWork *work, void *context, Error *error);
// An empty arena under the same guard as `guarded`, for memory that dies sooner.
static inline Arena arena_scratch(const Arena *guarded) { return (Arena){.escape = guarded->escape}; }
// Jumps as a failed allocation does. It is for memory that a library could not get.
_Noreturn void arena_fail(const Arena *arena);

void *arena_alloc(Arena *arena, size_t count, size_t size); // zeroed
// Like realloc, for memory of this arena or NULL. What is new is not zeroed.
void *arena_resize(Arena *arena, void *items, size_t count, size_t size);
char *arena_printf(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
void arena_free(Arena *arena);
size_t arena_bytes(const Arena *arena); // that it holds

// A growing array. VECTOR_ADD makes room for `n` more items and yields the first.
#define VECTOR(Type)                                                                                                   \
  struct {                                                                                                             \
    __typeof__(Type) *items;                                                                                           \
    size_t count;                                                                                                      \
    size_t capacity;                                                                                                   \
  }
#define VECTOR_ADD(arena, vector, n)                                                                                   \
  (((vector).count += (n)) > (vector).capacity || !(vector).items                                                      \
       ? (void)((vector).items = arena_resize(arena, (vector).items, (vector).capacity = 2 * (vector).count + 8,       \
                                              sizeof *(vector).items))                                                 \
       : (void)0,                                                                                                      \
   &(vector).items[(vector).count - (n)])

// Makes room for `n` more items without counting them, and yields the first.
#define VECTOR_ROOM(arena, vector, n)                                                                                  \
  (__builtin_expect((vector).count + (n) >= (vector).capacity, 0)                                                      \
       ? (void)((vector).items =                                                                                       \
                    arena_resize(arena, (vector).items, (vector).capacity = 2 * ((vector).count + (n)) + 8,            \
                                 sizeof *(vector).items))                                                              \
       : (void)0,                                                                                                      \
   &(vector).items[(vector).count])
