// A cache's tags have 64 bits, but few workloads need more than 32, and narrow sets are kinder to the host's cache.
// So a set holds the low halves, and the high halves lie in a table that stays untouched until one is not 0.
#pragma once
#include "sim/engine/host/bulk.h"
#include "sim/engine/host/search.h"
#include <string.h>

typedef struct {
  uint32_t *halves; // for each way of each set
  size_t count;
  bool in_use; // if not, all are 0
} HighTags;

// The tags of one set.
typedef struct {
  uint32_t *low;
  HighTags *high;
  size_t first; // the set's place among the high halves
  uint32_t ways;
} SetTags;

// A search takes so many tags at a time, and may read that far past a set's last one.
enum { TAGS_AT_ONCE = 16, TAGS_SLACK_BYTES = TAGS_AT_ONCE * sizeof(uint32_t) };

static inline HighTags tags_create(Bulk *bulk, size_t count) {
  count += TAGS_AT_ONCE;
  return (HighTags){.halves = arena_resize(bulk->arena, NULL, count, sizeof(uint32_t)), .count = count};
}

// A bit for each of some ways that has this tag. Ways that were never set may be among them.
HOT uint32_t tags_match(SetTags set, uint32_t first_way, uint32_t count, uint64_t tag) {
  uint32_t found = search_equal(set.low + first_way, count, (uint32_t)tag);
  if (USUALLY(!set.high->in_use)) return tag >> 32 ? 0 : found;
  return found & search_equal(set.high->halves + set.first + first_way, count, (uint32_t)(tag >> 32));
}

// The first way that has this tag. If no way in use has it, some larger number.
HOT uint32_t tags_find(SetTags set, uint64_t tag) {
  uint32_t count = set.ways > TAGS_AT_ONCE / 2 ? TAGS_AT_ONCE : TAGS_AT_ONCE / 2;
  for (uint32_t first_way = 0;; first_way += count) {
    uint32_t found = tags_match(set, first_way, count, tag);
    if (found || first_way + count >= set.ways) return first_way + lowest_bit(found | 1U << count);
  }
}

HOT uint64_t tags_get(SetTags set, uint32_t way) {
  return (set.high->in_use ? (uint64_t)set.high->halves[set.first + way] << 32 : 0) | set.low[way];
}

HOT void tags_set(SetTags set, uint32_t way, uint64_t tag) {
  set.low[way] = (uint32_t)tag;
  if (USUALLY(!set.high->in_use && !(tag >> 32))) return;
  if (!set.high->in_use) memset(set.high->halves, 0, set.high->count * sizeof *set.high->halves);
  set.high->in_use = true;
  set.high->halves[set.first + way] = (uint32_t)(tag >> 32);
}
