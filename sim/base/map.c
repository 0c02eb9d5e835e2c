// Open addressing, at most half full.
#include "sim/base/map.h"

#include "sim/base/bits.h"
#include <stdbool.h>

typedef struct MapEntry {
  uint64_t key;
  uint64_t value;
  bool used;
} MapEntry;

static MapEntry *probe(const Map *map, uint64_t key) {
  size_t i = mix64(key) & (map->capacity - 1);
  while (map->entries[i].used && map->entries[i].key != key) i = (i + 1) & (map->capacity - 1);
  return &map->entries[i];
}

static void grow(Arena *arena, Map *map) {
  Map old = *map;
  map->capacity = max64(64, 2 * old.capacity);
  map->entries = arena_alloc(arena, map->capacity, sizeof *map->entries);
  for (size_t i = 0; i < old.capacity; i++)
    if (old.entries[i].used) *probe(map, old.entries[i].key) = old.entries[i];
}

uint64_t *map_slot(Arena *arena, Map *map, uint64_t key) {
  if (2 * map->count >= map->capacity) grow(arena, map);
  MapEntry *entry = probe(map, key);
  map->count += !entry->used;
  entry->used = true;
  entry->key = key;
  return &entry->value;
}

uint64_t map_get(const Map *map, uint64_t key) { return map->capacity ? probe(map, key)->value : 0; }

uint64_t map_key(const char *word) {
  uint64_t key = 0;
  for (; *word; word++) key = mix64(key + (unsigned char)*word);
  return key;
}
