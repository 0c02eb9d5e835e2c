// Memory that dies together. A zeroed Arena is empty; arena_free releases all that came from it.
// When memory runs out, a function returns NULL, or, if `escape` is set, jumps there instead: an entry point that
// owns the arena calls setjmp once, and the code beneath it needs no checks.
#pragma once
#include <setjmp.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  struct ArenaBlock *newest;
  jmp_buf *escape;
} Arena;

void *arena_alloc(Arena *arena, size_t count, size_t size); // zeroed
// Like realloc, for memory of this arena or NULL. What is new is not zeroed.
void *arena_resize(Arena *arena, void *items, size_t count, size_t size);
char *arena_printf(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
void arena_free(Arena *arena);

// A growing array. VECTOR_ADD makes room for `n` more items and yields the first; it needs an arena with an escape.
#define VECTOR(Type)                                                                                                   \
  struct {                                                                                                             \
    __typeof__(Type) *items;                                                                                           \
    size_t count, capacity;                                                                                            \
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

enum { HOST_LINE_BYTES = 64 };

// For hot data that should not straddle lines of the host's cache. Allocate HOST_LINE_BYTES more than is needed.
static inline void *align_to_host_line(void *memory) { return (char *)memory + -(uintptr_t)memory % HOST_LINE_BYTES; }
