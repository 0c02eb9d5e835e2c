// Searches of short arrays. Each is a plain loop, and in code that is compiled for AVX2 a few vector instructions.
#pragma once
#include "sim/base/bits.h"
#include "sim/engine/host/hints.h"
#ifdef __AVX2__
#include <immintrin.h>
#endif

HOT uint32_t count_four_bits(uint32_t bits) {
#ifdef __AVX2__
  return count_bits(bits);
#else
  static const uint8_t counts[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
  return counts[bits];
#endif
}

// The exclusive or of all pairs of bits.
HOT uint32_t fold_to_two_bits(uint32_t bits) {
#ifdef __AVX2__
  return (count_bits(bits & 0x55555555) & 1) + (2 * count_bits(bits & 0xaaaaaaaa) & 2);
#else
  for (uint32_t half = 16; half >= 2; half /= 2) bits ^= bits >> half;
  return bits & 3;
#endif
}

// A bit for each of the numbers that equals `wanted`. Their count is a multiple of eight.
HOT uint32_t search_equal(const uint32_t *numbers, uint32_t count, uint32_t wanted) {
  uint32_t found = 0;
#ifdef __AVX2__
  for (uint32_t i = 0; i < count; i += 8) {
    __m256i eight = _mm256_loadu_si256((const __m256i *)(numbers + i));
    __m256i equal = _mm256_cmpeq_epi32(eight, _mm256_set1_epi32((int32_t)wanted));
    found |= (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(equal)) << i;
  }
#else
  for (uint32_t i = 0; i < count; i++) found |= (uint32_t)(numbers[i] == wanted) << i;
#endif
  return found;
}

// A bit for each of four short numbers that equals `wanted`.
HOT uint32_t search_equal_shorts(const uint16_t numbers[4], uint16_t wanted) {
#ifdef __AVX2__
  __m128i equal = _mm_cmpeq_epi16(_mm_loadl_epi64((const __m128i *)numbers), _mm_set1_epi16((int16_t)wanted));
  return (uint32_t)_mm_movemask_epi8(_mm_packs_epi16(equal, equal)) & 0xf;
#else
  uint32_t found = 0;
  for (uint32_t i = 0; i < 4; i++) found |= (uint32_t)(numbers[i] == wanted) << i;
  return found;
#endif
}

// Sets those of four short numbers for which `chosen` has a bit.
HOT void store_chosen_shorts(uint16_t numbers[4], uint32_t chosen, uint16_t value) {
#ifdef __AVX2__
  __m128i bits = _mm_setr_epi16(1, 2, 4, 8, 0, 0, 0, 0);
  __m128i is_chosen = _mm_cmpeq_epi16(_mm_and_si128(_mm_set1_epi16((int16_t)chosen), bits), bits);
  __m128i old = _mm_loadl_epi64((const __m128i *)numbers);
  _mm_storel_epi64((__m128i *)numbers, _mm_blendv_epi8(old, _mm_set1_epi16((int16_t)value), is_chosen));
#else
  for (uint32_t i = 0; i < 4; i++) numbers[i] = chosen >> i & 1 ? value : numbers[i];
#endif
}

#ifdef __AVX2__
// The least of eight numbers, in every place.
HOT __m256i vector_least(__m256i numbers) {
  numbers = _mm256_min_epu32(numbers, _mm256_shuffle_epi32(numbers, _MM_SHUFFLE(1, 0, 3, 2)));
  numbers = _mm256_min_epu32(numbers, _mm256_shuffle_epi32(numbers, _MM_SHUFFLE(2, 3, 0, 1)));
  return _mm256_min_epu32(numbers, _mm256_permute2x128_si256(numbers, numbers, 1));
}
#endif

// The place of the least of some numbers, counted upwards from `origin` and going round. Of several, the last.
HOT uint32_t search_least_from(const uint32_t *numbers, uint32_t count, uint32_t origin) {
#ifdef __AVX2__
  if (count == 8) {
    __m256i counted =
        _mm256_sub_epi32(_mm256_loadu_si256((const __m256i *)numbers), _mm256_set1_epi32((int32_t)origin));
    __m256i is_least = _mm256_cmpeq_epi32(counted, vector_least(counted));
    return highest_bit((uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(is_least)));
  }
#endif
  uint32_t least = 0;
  for (uint32_t i = 1; i < count; i++)
    if (numbers[i] - origin <= numbers[least] - origin) least = i;
  return least;
}
