// The tags of one SM's L1: lines of four sectors, in sets. Its native rule evicts the least recently used line,
// except in a loop that is a little too long for the cache, of which l1_protection keeps a part.
// A sector that is on its way holds the number of the request that fills it. It cannot hold a time, since L2 may not
// have served that request yet.
#pragma once
#include "sim/engine/host/bulk.h"
#include "sim/engine/host/wide_tags.h"
#include "sim/engine/memory/placement.h"
#include "sim/engine/memory/replacement.h"
#include <string.h>

enum { L1_TAG_BANKS = 4 }; // see l1_tag_bank

// The state of a line. From the lowest bit up: the sectors that L1 has or has asked for (4), those of them that may
// still be on their way (4), and the value of L1.clock at its last use (24). The native rule evicts the least state.
typedef uint32_t L1State;
enum { L1_ARRIVING_SHIFT = LINE_SECTORS, L1_TICK = 1 << 2 * LINE_SECTORS };

// The low bits of a read's number. l1_limit_fill_ages keeps them from meaning two reads.
typedef uint16_t L1Fill;

// A set's three arrays, which lie one after another. Each has an item for each way.
typedef struct {
  uint32_t *tags; // see wide_tags.h
  L1State *states;
  L1Fill (*fills)[LINE_SECTORS]; // the read that brings each arriving sector
} L1Set;
enum { L1_WAY_BYTES = sizeof(uint32_t) + sizeof(L1State) + LINE_SECTORS * sizeof(L1Fill) };

typedef struct {
  char *sets;
  uint16_t *used_ways; // of each set; the other ways hold no line
  uint32_t set_count;
  uint32_t ways;
  uint32_t clock;       // goes up by L1_TICK for each line that comes in, and by hit_tick; it wraps round
  uint32_t reuse_bonus; // how much older a line counts until it has been hit
  uint32_t protection;  // the age below which a line is protected
  uint32_t hit_tick;    // what a hit adds to the clock: L1_TICK with protection, and otherwise 0
  bool is_usual;        // it has the usual ways and the native rule
  HighTags high_tags;
  Replacer replacer;
} L1;

// One line that is in L1.
typedef struct {
  L1State *state;
  L1Fill *fills;
} L1Entry;

// However little shared memory leaves, there is room for one usual set.
static inline uint32_t l1_lines_in(uint32_t size_kib) { return max32(size_kib * 1024 / LINE_BYTES, USUAL_L1_WAYS); }

static inline void l1_create(L1 *l1, Bulk *bulk, const Machine *machine, uint32_t sm_number) {
  uint32_t most_lines = l1_lines_in((uint32_t)machine->l1_kib);
  l1->used_ways = bulk_take(bulk, divide_up(most_lines, (uint64_t)machine->l1_ways), sizeof *l1->used_ways);
  l1->sets = bulk_take(bulk, (size_t)most_lines * L1_WAY_BYTES + TAGS_SLACK_BYTES, 1);
  l1->high_tags = tags_create(bulk, most_lines);
  l1->replacer = replacer_create(bulk, (CachePolicy)machine->l1_replacement, most_lines, 1 + sm_number);
}

static inline void l1_empty(L1 *l1) { memset(l1->used_ways, 0, l1->set_count * sizeof *l1->used_ways); }

// Empties the cache, unless it has this shape already. A launch's carve-out decides the size, so l1_ways need not
// divide it. Lines that are too few for another set become further ways, or more ways would mean a smaller cache.
static inline void l1_resize(L1 *l1, const Machine *machine, uint32_t size_kib) {
  uint32_t lines = l1_lines_in(size_kib);
  uint32_t set_count = max32(lines / (uint32_t)machine->l1_ways, 1);
  uint32_t ways = lines / set_count;
  if (set_count == l1->set_count && ways == l1->ways) return;
  l1->set_count = set_count;
  l1->ways = ways;
  l1->reuse_bonus = (uint32_t)machine->l1_reuse_bonus * (lines / USUAL_L1_WAYS) * L1_TICK; // whatever the ways
  l1->protection = (uint32_t)(machine->l1_protection * set_count * ways) * L1_TICK;
  l1->hit_tick = l1->protection ? L1_TICK : 0;
  l1->is_usual = ways == USUAL_L1_WAYS && !l1->replacer.worth;
  l1_empty(l1);
}

// A miss holds a line until it is filled, and seven in eight lines can be held.
static inline uint32_t l1_miss_limit(const L1 *l1) { return max32(l1->set_count * l1->ways * 7 / 8, WARP_LANES); }

HOT L1Set l1_set_at(const L1 *l1, uint32_t index, size_t ways) {
  uint32_t *tags = (uint32_t *)(l1->sets + index * ways * L1_WAY_BYTES);
  return (L1Set){tags, tags + ways, (L1Fill(*)[LINE_SECTORS])(tags + 2 * ways)};
}

HOT uint32_t l1_set_of(const L1 *l1, Line line) { return place_by_golden_ratio(line, l1->set_count); }

// Folding spreads a run of lines, and every power-of-two stride, evenly over the banks.
HOT uint32_t l1_tag_bank(Line line) { return fold_to_two_bits((uint32_t)line); }

HOT uint32_t l1_sectors(L1Entry entry) { return *entry.state & ALL_SECTORS; }
HOT uint32_t l1_arriving_sectors(L1Entry entry) { return *entry.state >> L1_ARRIVING_SHIFT & ALL_SECTORS; }

HOT uint32_t l1_age(const L1 *l1, L1State state) { return l1->clock - (state - state % L1_TICK); }

// The way that was used last.
APART uint32_t l1_last_used(const L1 *l1, const L1State *states) {
  uint32_t youngest = 0;
  for (uint32_t way = 1; way < l1->ways; way++)
    if (l1_age(l1, states[way]) < l1_age(l1, states[youngest])) youngest = way;
  return youngest;
}

// A line is protected for some lookups after its use. If even the oldest is, the set is taken to be in a loop that is a
// little too long for it. The line that such a loop needs last is the one that it has just used.
HOT uint32_t l1_choose_victim(L1 *l1, uint32_t index, uint32_t ways, bool is_native) {
  if (l1->used_ways[index] < ways) return l1->used_ways[index]++;
  if (!is_native) return replacer_choose_victim(&l1->replacer, index, ways);
  const L1State *states = l1_set_at(l1, index, ways).states;
  uint32_t oldest = search_least_from(states, ways, l1->clock + L1_TICK);
  return l1_age(l1, states[oldest]) < l1->protection ? l1_last_used(l1, states) : oldest;
}

// Only a use of a sector that the line had counts as a hit, which lets lines that were useful once outlast new ones for
// a while.
HOT L1Entry l1_touch_as(L1 *l1, Line line, uint32_t sectors, uint32_t ways, bool is_native) {
  uint32_t index = l1_set_of(l1, line);
  L1Set set = l1_set_at(l1, index, ways);
  SetTags tags = {set.tags, &l1->high_tags, (size_t)index * ways, ways};
  uint32_t way = tags_find(tags, line);
  bool found = way < l1->used_ways[index];
  L1State held = found ? set.states[way] % L1_TICK : 0;
  if (!found) {
    way = l1_choose_victim(l1, index, ways, is_native);
    tags_set(tags, way, line);
  }
  l1->clock += found ? l1->hit_tick : L1_TICK;
  if (!is_native) replacer_note_lookup(&l1->replacer, tags.first + way, found);
  set.states[way] = (l1->clock - only_if(!(held & sectors), l1->reuse_bonus)) | held;
  return (L1Entry){&set.states[way], set.fills[way]};
}

APART L1Entry l1_touch_unusual(L1 *l1, Line line, uint32_t sectors) {
  return l1_touch_as(l1, line, sectors, l1->ways, !l1->replacer.worth);
}

// Finds the line, or brings it in with no sectors. The usual cache gets code that is compiled for its constants.
HOT L1Entry l1_touch(L1 *l1, Line line, uint32_t sectors) {
  if (RARELY(!l1->is_usual)) return l1_touch_unusual(l1, line, sectors);
  return l1_touch_as(l1, line, sectors, USUAL_L1_WAYS, true);
}

HOT void l1_note_written(L1Entry entry, uint32_t sectors) { *entry.state |= sectors; }

HOT void l1_note_requested(L1Entry entry, uint32_t sectors, uint64_t request) {
  *entry.state |= sectors | sectors << L1_ARRIVING_SHIFT;
  store_chosen_shorts(entry.fills, sectors, (L1Fill)request);
}

// The number of the read that fills an arriving sector, given how many have been sent.
HOT uint64_t l1_fill_request(L1Entry entry, uint32_t sector, uint64_t sent) {
  return sent - (L1Fill)(sent - entry.fills[sector]);
}

// The sectors that have the same fill as this one.
HOT uint32_t l1_filled_with(L1Entry entry, uint32_t sector) {
  return search_equal_shorts(entry.fills, entry.fills[sector]);
}

// Makes all fills that are more than `age` reads old just that old. It must be called at least once in every
// L1_AGE_INTERVAL reads, so that no age passes 16 bits.
enum { L1_AGE_INTERVAL = 1 << 14, L1_AGE_LIMIT = 1 << 15 };

static inline void l1_limit_fill_ages(L1 *l1, uint64_t sent, uint32_t age) {
  for (uint32_t index = 0; index < l1->set_count; index++)
    for (uint32_t way = 0; way < l1->used_ways[index]; way++) {
      L1Set set = l1_set_at(l1, index, l1->ways);
      L1Entry entry = {&set.states[way], set.fills[way]};
      for (uint32_t left = l1_arriving_sectors(entry); left; left &= left - 1)
        if (sent - l1_fill_request(entry, lowest_bit(left), sent) > age)
          entry.fills[lowest_bit(left)] = (L1Fill)(sent - age);
    }
}

HOT void l1_note_arrived(L1Entry entry, uint32_t sectors) { *entry.state &= ~(sectors << L1_ARRIVING_SHIFT); }
