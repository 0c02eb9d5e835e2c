// Works out what the 32 lanes of one access cost: passes through the banks, and lines with their sectors.
#include "sim/kernel/access.h"

#include "sim/base/bits.h"

enum { WORD_BYTES = 4, PIECE_LIMIT = 4 * WARP_LANES };

// The passes for these lanes: the most different words that one bank must deliver. Lanes that read one word share it.
static uint32_t bank_passes(uint32_t mask, const uint64_t *addresses, uint32_t width, bool shares_words) {
  uint64_t seen[SHARED_BANKS][WARP_LANES];
  uint8_t depth[SHARED_BANKS] = {0};
  uint32_t piece = max32(width, WORD_BYTES), shift = lowest_bit(piece), banks = LINE_BYTES / piece, passes = 0;
  for (; mask; mask &= mask - 1) {
    uint64_t word = addresses[lowest_bit(mask)] >> shift;
    uint32_t bank = (uint32_t)word & (banks - 1), i = 0;
    while (i < depth[bank] && !(shares_words && seen[bank][i] == word)) i++;
    if (i == depth[bank]) seen[bank][depth[bank]++] = word;
    passes = max32(passes, depth[bank]);
  }
  return passes;
}

// Whether each lane names the same address as the lane `distance` away.
static bool lanes_pair_up(uint32_t mask, const uint64_t *addresses, uint32_t distance) {
  for (uint32_t lane = 0; lane < WARP_LANES; lane++)
    if (mask >> lane & mask >> (lane ^ distance) & 1 && addresses[lane] != addresses[lane ^ distance]) return false;
  return true;
}

// A pass moves 128 bytes, so wide accesses go by half or quarter warps; by twice as many lanes if they read
// shared memory in pairs. A group with no active lane still takes its pass.
static uint32_t wavefronts(Class kind, uint32_t width, uint32_t mask, const uint64_t *addresses) {
  uint32_t group = LINE_BYTES / max32(width, WORD_BYTES), total = 0;
  if (group < WARP_LANES && kind == CLASS_SHARED_LOAD &&
      (lanes_pair_up(mask, addresses, 1) || lanes_pair_up(mask, addresses, 2)))
    group *= 2;
  for (uint32_t first = 0; first < WARP_LANES; first += group) {
    uint32_t lanes = (uint32_t)(((1ULL << group) - 1) << first);
    total += max32(bank_passes(mask & lanes, addresses, width, kind != CLASS_SHARED_ATOMIC), mask != 0);
  }
  return total;
}

typedef struct {
  uint64_t number;
  uint32_t collisions[LINE_SECTORS]; // of an atomic: the most lanes that name one address in the sector
  uint32_t bytes[LINE_SECTORS];      // a bit for each byte touched
} TouchedLine;

static TouchedLine *touch(TouchedLine *lines, uint32_t *count, uint64_t address, uint32_t width) {
  uint64_t number = address / LINE_BYTES;
  uint32_t offset = (uint32_t)(address % LINE_BYTES) & ~(width - 1);
  uint32_t i = *count;
  while (i && lines[i - 1].number != number) i--;
  if (!i) {
    lines[*count] = (TouchedLine){.number = number};
    i = ++*count;
  }
  lines[i - 1].bytes[offset / SECTOR_BYTES] |= (UINT32_MAX >> (SECTOR_BYTES - width)) << offset % SECTOR_BYTES;
  return &lines[i - 1];
}

static uint32_t lanes_at(uint32_t mask, const uint64_t *addresses, uint64_t address) {
  uint32_t lanes = 0;
  for (; mask; mask &= mask - 1) lanes += addresses[lowest_bit(mask)] == address;
  return lanes;
}

static uint32_t gather_lines(Class kind, uint32_t width, uint32_t mask, const uint64_t *addresses, TouchedLine *lines) {
  uint32_t count = 0;
  for (uint32_t left = mask; left; left &= left - 1) {
    uint32_t lane = lowest_bit(left);
    uint64_t address = addresses[lane] & ~(uint64_t)(width - 1);
    if (class_space(kind) == MEMORY_LOCAL) {
      for (uint64_t at = address; at < address + width; at += WORD_BYTES)
        touch(lines, &count, at / WORD_BYTES * LINE_BYTES + lane * WORD_BYTES + at % WORD_BYTES,
              min32(width, WORD_BYTES));
      continue;
    }
    TouchedLine *line = touch(lines, &count, address, width);
    uint32_t *collisions = &line->collisions[address % LINE_BYTES / SECTOR_BYTES];
    if (kind == CLASS_GLOBAL_ATOMIC) *collisions = max32(*collisions, lanes_at(mask, addresses, addresses[lane]));
  }
  return count;
}

static uint32_t line_word(const TouchedLine *line) {
  uint32_t sectors = 0;
  for (uint32_t s = 0; s < LINE_SECTORS; s++) sectors |= (uint32_t)(line->bytes[s] != 0) << s;
  return (uint32_t)(line->number % ACCESS_LINE_LIMIT) << ACCESS_LINE_SHIFT | sectors;
}

static uint32_t detail_word(Class kind, const TouchedLine *line) {
  uint32_t partial = 0;
  uint32_t collisions = 0;
  uint32_t bytes = 0;
  for (uint32_t s = 0; s < LINE_SECTORS; s++) {
    partial |= (uint32_t)(line->bytes[s] && line->bytes[s] != UINT32_MAX) << s;
    collisions += line->collisions[s];
    bytes += count_bits(line->bytes[s]);
  }
  return partial | (class_action(kind) == ACTION_ATOMIC ? collisions : bytes / WORD_BYTES) << LINE_SECTORS;
}

// Local lines wrap within their word, as a generator may move them by a negative amount.
static uint32_t region_of(Class kind, const TouchedLine *line) {
  return class_space(kind) == MEMORY_GLOBAL ? (uint32_t)(line->number / ACCESS_LINE_LIMIT) : 0;
}

uint32_t access_coalesce(Class kind, uint32_t width, uint32_t mask, const uint64_t addresses[WARP_LANES],
                         uint32_t words[ACCESS_WORD_LIMIT]) {
  TouchedLine lines[PIECE_LIMIT];
  uint32_t count = class_has_lines(kind) ? gather_lines(kind, width, mask, addresses, lines) : 0;
  // Each lane's local memory is in a bank of its own.
  uint32_t passes = class_space(kind) == MEMORY_LOCAL ? (uint32_t)divide_up(mask ? width : 0, WORD_BYTES)
                                                      : wavefronts(kind, width, mask, addresses);
  uint32_t region = count ? region_of(kind, &lines[0]) : 0;
  uint32_t used = 1;
  for (uint32_t i = 0; i < count; i++) {
    words[used++] = line_word(&lines[i]);
    if (access_stride(kind) == 2) words[used++] = detail_word(kind, &lines[i]);
    if (region_of(kind, &lines[i]) != region) region = ACCESS_MIXED_REGIONS;
  }
  for (uint32_t i = 0; i < count && region == ACCESS_MIXED_REGIONS; i++) words[used++] = region_of(kind, &lines[i]);
  words[0] = count | passes << 8 | region << ACCESS_REGION_SHIFT;
  return used;
}
