// The tags of L2: lines of four sectors, in sets. Its native replacement is second chance.
#pragma once
#include "sim/engine/host/wide_tags.h"
#include "sim/engine/memory/replacement.h"
#include "sim/engine/memory/request.h"

// The state of a line, in eight bytes. The three masks have a bit for each sector.
typedef struct {
  uint8_t valid;             // L2 has it, or has asked for it
  uint8_t lacking_words : 7; // in valid sectors, neither written nor fetched
  bool referenced : 1;       // it was used again since the hand last passed it
  uint64_t dirty : LINE_SECTORS;
  uint64_t arriving : LINE_SECTORS;         // it has been asked for, and may still be on its way
  uint64_t ready_cycle : MEMORY_CYCLE_BITS; // when the arriving sectors are there
} L2Entry;

// A set's two arrays, which lie one after the other. Each has an item for each way.
typedef struct {
  L2Entry *entries;
  uint32_t *tags; // see wide_tags.h
} L2Set;

// A set's other memory means nothing until this says so.
typedef struct {
  uint16_t used_ways; // the other ways hold no line
  uint16_t hand;      // the next way that second chance considers
  uint16_t cleaner;   // the next way that l2_find_excess_dirty considers
} L2SetUse;

typedef struct {
  char *sets;
  L2SetUse *uses; // of each set
  uint32_t ways;
  uint32_t dirty_limit; // of lines in a set
  bool is_usual;        // it has the usual ways and the native rule
  HighTags high;
  Replacer replacer;
} L2Tags;

// If the line was not found, its entry still describes the line that had to go, and the caller must clear it.
typedef struct {
  L2Entry *entry;
  bool found;
  Line evicted_line; // if the entry is dirty
} L2Lookup;

HOT size_t l2_set_bytes(size_t ways) { return round_up(ways * (sizeof(L2Entry) + sizeof(uint32_t)), sizeof(L2Entry)); }

static inline void l2_tags_allocate(L2Tags *tags, Bulk *bulk, size_t set_count, CachePolicy policy) {
  tags->sets = bulk_take(bulk, set_count * l2_set_bytes(tags->ways) + TAGS_SLACK_BYTES, 1);
  tags->uses = bulk_take_zeroed(bulk, set_count, sizeof *tags->uses);
  tags->is_usual = tags->ways == USUAL_L2_WAYS && policy == REPLACEMENT_native;
  tags->high = tags_create(bulk, set_count * tags->ways);
  tags->replacer = replacer_create(bulk, policy, set_count * tags->ways, 0);
}

HOT L2Set l2_set_at(const L2Tags *tags, uint32_t index, uint32_t ways) {
  L2Entry *entries = (L2Entry *)(tags->sets + index * l2_set_bytes(ways));
  return (L2Set){entries, (uint32_t *)(entries + ways)};
}

// The hand passes over the referenced ways, which lose that mark, and stops at the first other one.
HOT uint32_t l2_second_chance(L2SetUse *use, L2Entry *entries, uint32_t ways) {
  uint32_t victim = use->hand;
  for (; entries[victim].referenced; victim = (victim + 1) % ways) entries[victim].referenced = false;
  use->hand = (uint16_t)((victim + 1) % ways);
  return victim;
}

HOT uint32_t l2_choose_victim(L2Tags *tags, uint32_t index, uint32_t ways, bool is_native) {
  L2SetUse *use = &tags->uses[index];
  L2Entry *entries = l2_set_at(tags, index, ways).entries;
  if (use->used_ways == ways)
    return is_native ? l2_second_chance(use, entries, ways) : replacer_choose_victim(&tags->replacer, index, ways);
  entries[use->used_ways] = (L2Entry){0};
  return use->used_ways++;
}

HOT L2Lookup l2_look_up_as(L2Tags *tags, uint32_t index, Line line, uint32_t ways, bool is_native) {
  L2Set set = l2_set_at(tags, index, ways);
  SetTags set_tags = {set.tags, &tags->high, (size_t)index * ways, ways};
  uint32_t way = tags_find(set_tags, line);
  L2Lookup lookup = {.found = way < tags->uses[index].used_ways};
  if (lookup.found) {
    set.entries[way].referenced = true;
  } else {
    way = l2_choose_victim(tags, index, ways, is_native);
    if (set.entries[way].dirty) lookup.evicted_line = tags_get(set_tags, way);
    tags_set(set_tags, way, line);
  }
  if (!is_native) replacer_note_lookup(&tags->replacer, set_tags.first + way, lookup.found);
  lookup.entry = &set.entries[way];
  return lookup;
}

// Finds a line in a set, or makes room for it.
APART L2Lookup l2_look_up(L2Tags *tags, uint32_t index, Line line) {
  return l2_look_up_as(tags, index, line, tags->ways, !tags->replacer.worth);
}

// If the set has as many dirty lines as it may, finds one that must be cleaned. The ways take turns.
APART L2Lookup l2_find_excess_dirty(L2Tags *tags, uint32_t index) {
  L2Set set = l2_set_at(tags, index, tags->ways);
  L2SetUse *use = &tags->uses[index];
  uint32_t dirty = 0;
  for (uint32_t way = 0; way < use->used_ways; way++) dirty += set.entries[way].dirty != 0;
  if (dirty < tags->dirty_limit) return (L2Lookup){0};
  uint32_t way = use->cleaner;
  while (!set.entries[way].dirty) way = next_in_ring(way, use->used_ways);
  use->cleaner = (uint16_t)next_in_ring(way, use->used_ways);
  SetTags set_tags = {set.tags, &tags->high, (size_t)index * tags->ways, tags->ways};
  return (L2Lookup){.entry = &set.entries[way], .found = true, .evicted_line = tags_get(set_tags, way)};
}

// Notes that sectors have been asked for. A line keeps one time for all that it awaits, which is the latest.
HOT void l2_note_requested(L2Entry *entry, uint32_t sectors, Cycle now, Cycle arrival) {
  uint32_t still_arriving = entry->ready_cycle > now ? entry->arriving : 0;
  entry->valid |= (uint8_t)sectors;
  entry->arriving = (still_arriving | sectors) & ALL_SECTORS;
  entry->ready_cycle = memory_cycle(max64(entry->ready_cycle, arrival));
}

// When those of these sectors that were asked for earlier are there.
HOT Cycle l2_sectors_ready(const L2Entry *entry, uint32_t sectors) {
  return sectors & entry->arriving ? entry->ready_cycle : 0;
}

// The bytes of a sector that is written in part are merged in L2, with no read from DRAM.
HOT void l2_note_written(L2Entry *entry, uint32_t sectors, uint32_t words) {
  uint32_t lacking = entry->lacking_words + SECTOR_BYTES / 4 * count_sectors(sectors & ~(uint32_t)entry->valid);
  entry->lacking_words = (lacking - min32(lacking, words)) & 0x7f;
  entry->valid |= (uint8_t)sectors;
  entry->dirty |= sectors & ALL_SECTORS;
}
