// Groups of 16 bytes and vectors of 32. They are AVX2 in code that is compiled for it, and SIMDe's portable code
// elsewhere.
#pragma once
#include "sim/engine/host/hints.h"

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx2.h>

HOT __m128i load_group(const uint8_t *bytes) { return _mm_loadu_si128((const __m128i *)bytes); }
HOT __m256i load_cells(const uint8_t *bytes) { return _mm256_loadu_si256((const __m256i *)bytes); }
HOT uint32_t first_byte(__m128i bytes) { return (uint8_t)_mm_cvtsi128_si32(bytes); }

// A bit for each byte that is the same in both.
HOT uint32_t group_equal(__m128i a, __m128i b) { return (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(a, b)); }
HOT uint32_t cells_equal(__m256i a, __m256i b) { return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(a, b)); }

// The byte of `table` that each of 16 indexes names. They must be below 16, which spares SSE2 a test of each.
HOT __m128i group_look_up(__m128i table, const uint8_t *indexes) {
#if defined(__SSE2__) && !defined(__SSSE3__)
  uint8_t bytes[16];
  uint64_t halves[2] = {0};
  _mm_storeu_si128((__m128i *)bytes, table);
  for (size_t i = 0; i < 16; i++) halves[i / 8] |= (uint64_t)bytes[indexes[i]] << i % 8 * 8;
  return _mm_set_epi64x((int64_t)halves[1], (int64_t)halves[0]);
#else
  return _mm_shuffle_epi8(table, load_group(indexes));
#endif
}

// The same for 32 indexes.
HOT __m256i cells_look_up(__m128i table, const uint8_t *indexes) {
#ifdef __AVX2__
  return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(table), load_cells(indexes));
#else
  return _mm256_set_m128i(group_look_up(table, indexes + 16), group_look_up(table, indexes));
#endif
}

// Takes one byte from `other`.
HOT __m128i group_replace(__m128i bytes, size_t place, __m128i other) {
#define ONLY(place)                                                                                                    \
  { [place] = UINT8_MAX }
  static const uint8_t masks[16][16] = {ONLY(0), ONLY(1), ONLY(2),  ONLY(3),  ONLY(4),  ONLY(5),  ONLY(6),  ONLY(7),
                                        ONLY(8), ONLY(9), ONLY(10), ONLY(11), ONLY(12), ONLY(13), ONLY(14), ONLY(15)};
#undef ONLY
  return _mm_xor_si128(bytes, _mm_and_si128(_mm_xor_si128(bytes, other), load_group(masks[place])));
}

// The least of eight 16-bit numbers, in the first place.
HOT __m128i least_short(__m128i shorts) {
#ifdef __AVX2__
  return _mm_minpos_epu16(shorts);
#else
  shorts = _mm_min_epu16(shorts, _mm_srli_si128(shorts, 8));
  shorts = _mm_min_epu16(shorts, _mm_srli_si128(shorts, 4));
  return _mm_min_epu16(shorts, _mm_srli_si128(shorts, 2));
#endif
}

// The least byte, in every place.
HOT __m128i least_byte(__m128i bytes) {
  return _mm_broadcastb_epi8(least_short(_mm_min_epu8(bytes, _mm_srli_epi16(bytes, 8))));
}
