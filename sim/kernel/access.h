// Coalescing: from the addresses of a warp's lanes to the few words that the engine needs.
//
// An access is a header, then a word for each line that it touches: the line's number above its mask of sectors.
// Stores and atomics follow each such word with a detail word. Shared memory has no lines, only the header.
// Adding n << ACCESS_LINE_SHIFT to each line word moves the access by n lines, and nothing else changes.
#pragma once
#include "sim/kernel/kernel.h"

enum { ACCESS_LINE_SHIFT = 4, ACCESS_LINE_LIMIT = 1 << 28, ACCESS_WORD_LIMIT = 1 + 2 * 4 * WARP_LANES };

// The line that a line word names, for a warp with this shift.
static inline uint32_t access_line(uint32_t word, uint32_t shift) { return (word + shift) >> ACCESS_LINE_SHIFT; }
// The header: the lines, and the passes that the 32 banks need to move the data.
static inline uint32_t access_lines(uint32_t header) { return header & 0xff; }
static inline uint32_t access_wavefronts(uint32_t header) { return header >> 8 & 0xff; }
// Words for each line.
static inline uint32_t access_stride(Class kind) {
  return class_has_lines(kind) && class_action(kind) != ACTION_LOAD ? 2 : 1;
}

// A line word reaches 32 GiB, which is one region. The header names the region of all its lines, or else says
// ACCESS_MIXED_REGIONS, and then a word with each line's region follows the line words.
enum { ACCESS_REGION_SHIFT = 16, ACCESS_REGION_LIMIT = 512, ACCESS_MIXED_REGIONS = 0xffff };

static inline uint32_t access_region(uint32_t header) { return header >> ACCESS_REGION_SHIFT; }

// The length of an access, header included.
static inline uint32_t access_words(uint32_t header, uint32_t stride) {
  return 1 + access_lines(header) * (stride + (access_region(header) == ACCESS_MIXED_REGIONS));
}

// The number of the access's line `index` among all the lines of a workload, for a warp with this shift.
static inline uint64_t access_line_at(const uint32_t *access, uint32_t stride, uint32_t index, uint32_t shift) {
  uint64_t region = access_region(*access);
  if (region == ACCESS_MIXED_REGIONS) region = access[1 + access_lines(*access) * stride + index];
  return region * ACCESS_LINE_LIMIT + access_line(access[1 + index * stride], shift);
}

static inline uint32_t access_sectors_at(const uint32_t *access, uint32_t stride, uint32_t index) {
  return access[1 + index * stride] % (1 << ACCESS_LINE_SHIFT);
}

// Only a store or an atomic has a detail word.
static inline uint32_t access_detail_at(const uint32_t *access, uint32_t index) { return access[2 + 2 * index]; }

// The detail word: the sectors that are written only in part, and an amount. For a store that is the whole
// words written. For an atomic it is the passes at L2: for each sector, the most lanes that name one address in it.
static inline uint32_t access_partial(uint32_t detail) { return detail & 0xf; }
static inline uint32_t access_amount(uint32_t detail) { return detail >> 4; }

// Lane i, if in `mask`, touches `width` bytes (1, 2, 4, 8, 16, or 32 of global memory) at addresses[i], rounded down
// to a multiple of the width. Global addresses are within ACCESS_REGION_LIMIT regions. A local address is an offset in
// the thread's own memory; the hardware interleaves the lanes word by word, so word n of a warp is its line n. Returns
// the words written.
uint32_t access_coalesce(Class kind, uint32_t width, uint32_t mask, const uint64_t addresses[WARP_LANES],
                         uint32_t words[ACCESS_WORD_LIMIT]);
