// Each allocation is a block of its own in a linked list, so that it can be resized and a sanitizer sees its bounds.
#include "sim/base/arena.h"

#include <assert.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct ArenaBlock {
  struct ArenaBlock *older;
  struct ArenaBlock *newer;
  max_align_t data[];
} ArenaBlock;

static bool catch_escape(Arena *arena, GuardedWork *work, void *context, Error *error) {
  if (setjmp(*arena->escape)) return error_memory(error);
  return work(arena, context, error);
}

bool arena_guard(Arena *arena, GuardedWork *work, void *context, Error *error) {
  jmp_buf escape;
  jmp_buf *outer = arena->escape;
  arena->escape = &escape;
  bool ok = catch_escape(arena, work, context, error);
  arena->escape = outer;
  return ok;
}

void arena_fail(const Arena *arena) {
  assert(arena->escape && "memory ran out in an arena that has no guard");
  longjmp(*arena->escape, 1);
}

// SIZE_MAX, which no allocator grants, if the product overflows.
static size_t block_bytes(size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2) return SIZE_MAX;
  return sizeof(ArenaBlock) + bytes;
}

// Points the neighbours of a new or moved block at it.
static void *relink(Arena *arena, ArenaBlock *block) {
  if (!block) arena_fail(arena);
  if (block->older) block->older->newer = block;
  *(block->newer ? &block->newer->older : &arena->newest) = block;
  return block->data;
}

// calloc leaves large blocks untouched, but it goes past the cache that malloc keeps of small ones.
void *arena_alloc(Arena *arena, size_t count, size_t size) {
  enum { SMALL_BYTES = 1024 };
  size_t bytes = block_bytes(count, size);
  if (bytes <= SMALL_BYTES) return memset(arena_resize(arena, NULL, count, size), 0, count * size);
  ArenaBlock *block = bytes == SIZE_MAX ? NULL : calloc(1, bytes);
  if (block) block->older = arena->newest;
  return relink(arena, block);
}

void *arena_resize(Arena *arena, void *items, size_t count, size_t size) {
  size_t bytes = block_bytes(count, size);
  ArenaBlock *old = items ? (ArenaBlock *)((char *)items - offsetof(ArenaBlock, data)) : NULL;
  ArenaBlock *block = bytes == SIZE_MAX ? NULL : realloc(old, bytes);
  if (block && !items) *block = (ArenaBlock){.older = arena->newest};
  return relink(arena, block);
}

char *arena_printf(Arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t bytes = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  va_end(arguments);
  char *text = arena_resize(arena, NULL, bytes, 1);
  va_start(arguments, format);
  vsnprintf(text, bytes, format, arguments);
  va_end(arguments);
  return text;
}

void arena_free(Arena *arena) {
  while (arena->newest) {
    ArenaBlock *block = arena->newest;
    arena->newest = block->older;
    free(block);
  }
}

size_t arena_bytes(const Arena *arena) {
  size_t bytes = 0;
  for (ArenaBlock *block = arena->newest; block; block = block->older) bytes += malloc_usable_size(block);
  return bytes;
}
