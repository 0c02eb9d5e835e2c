// A hash table from 64-bit keys to 64-bit values. A zeroed Map is empty.
#pragma once
#include "sim/base/arena.h"
#include <stdint.h>

typedef struct {
  struct MapEntry *entries;
  size_t count;
  size_t capacity;
} Map;

// The value of `key`, which is 0 for a new key. The pointer holds until the next call.
uint64_t *map_slot(Arena *arena, Map *map, uint64_t key);
uint64_t map_get(const Map *map, uint64_t key); // 0 if it has no such key
// A key for a word. Two words can have the same.
uint64_t map_key(const char *word);
