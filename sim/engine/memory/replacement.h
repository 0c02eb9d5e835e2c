// The replacement policies that L1 and L2 share. A policy says what a line is worth, from the line's history, and a
// full set evicts the line of least worth. Each cache's native rule is in its own file, and keeps no history.
#pragma once
#include "sim/base/bits.h"
#include "sim/engine/host/bulk.h"
#include "sim/machine/machine.h"

// Time here counts the lookups of one cache.
typedef struct {
  uint64_t filled;    // when the line came in
  uint64_t last_used; // when it was last looked up, by a read or a write
  uint64_t reuses;    // its lookups since the one that brought it in
} LineHistory;

typedef uint64_t (*LineWorth)(const LineHistory *line, uint64_t now);

static inline uint64_t worth_by_last_use(const LineHistory *line, uint64_t now) {
  (void)now;
  return line->last_used;
}

static inline uint64_t worth_by_fill(const LineHistory *line, uint64_t now) {
  (void)now;
  return line->filled;
}

// A fresh draw for each line at each eviction.
static inline uint64_t worth_at_random(const LineHistory *line, uint64_t now) {
  return mix64(mix64(now) + line->filled);
}

typedef struct {
  LineWorth worth;    // NULL under the native rule
  LineHistory *lines; // for each way of each set
  uint64_t now;
} Replacer;

// Caches with different numbers start at different times, so that their random draws differ.
static inline Replacer replacer_create(Bulk *bulk, CachePolicy policy, size_t line_count, uint32_t cache_number) {
  static const LineWorth worths[] = {
      [REPLACEMENT_native] = NULL,
#define REPLACEMENT(name, worth) worth,
#include "sim/machine/replacements.def"
#undef REPLACEMENT
  };
  if (policy == REPLACEMENT_native) return (Replacer){0};
  return (Replacer){worths[policy], bulk_take(bulk, line_count, sizeof(LineHistory)), (uint64_t)cache_number << 48};
}

// The way that a full set evicts. Of several with the least worth, the first.
static inline uint32_t replacer_choose_victim(const Replacer *replacer, uint32_t set, uint32_t ways) {
  const LineHistory *lines = &replacer->lines[(size_t)set * ways];
  uint32_t victim = 0;
  uint64_t least = UINT64_MAX;
  for (uint32_t way = 0; way < ways; way++) {
    uint64_t worth = replacer->worth(&lines[way], replacer->now);
    if (worth < least) victim = way;
    least = min64(least, worth);
  }
  return victim;
}

// Call it after each lookup, with the place of the line that was found or brought in.
static inline void replacer_note_lookup(Replacer *replacer, size_t place, bool found) {
  LineHistory *line = &replacer->lines[place];
  uint64_t now = replacer->now++;
  *line = found ? (LineHistory){line->filled, now, line->reuses + 1} : (LineHistory){now, now, 0};
}
