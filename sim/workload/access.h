// Coalescing: from the addresses of a warp's lanes to the few words that the engine needs.
//
// An access is a header, then a word for each line that it touches: the line's number above its mask of sectors.
// Stores and atomics follow each such word with a detail word. Shared memory has no lines, only the header.
// Adding n << ACCESS_LINE_SHIFT to each line word moves the access by n lines, and nothing else changes.
#pragma once
#include "sim/workload/kernel.h"

enum { ACCESS_LINE_SHIFT = 4, ACCESS_LINE_LIMIT = 1 << 28, ACCESS_WORD_LIMIT = 1 + 2 * 4 * WARP_LANES };

// The line that a line word names, for a warp with this shift.
static inline uint32_t access_line(uint32_t word, uint32_t shift) { return (word + shift) >> ACCESS_LINE_SHIFT; }
// The header: the lines, and the passes that the 32 banks need to move the data.
static inline uint32_t access_lines(uint32_t header) { return header & 0xff; }
static inline uint32_t access_wavefronts(uint32_t header) { return header >> 8 & 0xff; }
// Words for each line.
static inline uint32_t access_stride(Class kind) {
  return kind == CLASS_GLOBAL_STORE || kind == CLASS_GLOBAL_ATOMIC || kind == CLASS_LOCAL_STORE ? 2 : 1;
}
// The detail word: the sectors that are written only in part, and an amount. For a store that is the whole
// words written. For an atomic it is the passes at L2: for each sector, the most lanes that name one address in it.
static inline uint32_t access_partial(uint32_t detail) { return detail & 0xf; }
static inline uint32_t access_amount(uint32_t detail) { return detail >> 4; }

// Lane i, if in `mask`, touches `width` bytes (1, 2, 4, 8 or 16) at addresses[i], rounded down to a multiple of the
// width. Global addresses are below ACCESS_LINE_LIMIT lines. A local address is an offset in the thread's own memory;
// the hardware interleaves the lanes word by word, so word n of a warp is its line n. Returns the words written.
uint32_t access_coalesce(Class kind, uint32_t width, uint32_t mask, const uint64_t addresses[WARP_LANES],
                         uint32_t words[ACCESS_WORD_LIMIT]);
