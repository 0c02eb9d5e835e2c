// Small integer helpers, hashes, and searches of short arrays.
#pragma once
#include <stdbool.h>
#include <stdint.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif
#ifdef __AVX2__
#include <immintrin.h>
#endif

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define HOT static inline __attribute__((always_inline))
#define APART static __attribute__((noinline)) // so that its caller keeps the host's registers
#ifndef FOR_HOST
#define FOR_HOST(name) name // see avx2.c
#endif
#define RARELY(condition) __builtin_expect(!!(condition), 0)
#define USUALLY(condition) __builtin_expect(!!(condition), 1)

static inline uint64_t max64(uint64_t a, uint64_t b) { return a > b ? a : b; }
static inline uint64_t min64(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline uint32_t max32(uint32_t a, uint32_t b) { return a > b ? a : b; }
static inline uint32_t min32(uint32_t a, uint32_t b) { return a < b ? a : b; }
static inline uint64_t divide_up(uint64_t a, uint64_t b) { return (a + b - 1) / b; }
static inline uint64_t round_up(uint64_t value, uint64_t unit) { return divide_up(value, unit) * unit; }
// These two have no branch, for where the host could not predict one.
static inline uint32_t only_if(bool condition, uint32_t value) { return value & -(uint32_t)condition; }
static inline uint32_t next_in_ring(uint32_t index, uint32_t count) { return only_if(index + 1 != count, index + 1); }

static inline uint32_t lowest_bit(uint64_t bits) { return (uint32_t)__builtin_ctzll(bits); }
static inline uint32_t count_bits(uint64_t bits) { return (uint32_t)__builtin_popcountll(bits); }

// Each bit of the result depends on each bit of `x`, and no two inputs give one result.
static inline uint64_t mix64(uint64_t x) {
  x = (x ^ x >> 32) * 0xd6e8feb86659fd93U + 1;
  x = (x ^ x >> 32) * 0xd6e8feb86659fd93U;
  return x ^ x >> 32;
}

// A quicker one, whose upper bits are the good ones.
static inline uint32_t mix32(uint32_t x) {
  x *= 0x9e3779b1U;
  return (x ^ x >> 15) * 0x85ebca6bU;
}

// Maps a well-mixed word onto 0 .. count - 1 without a division.
static inline uint32_t scale32(uint32_t hash, uint32_t count) { return (uint32_t)((uint64_t)hash * count >> 32); }

// A bit for each of eight tags that equals `tag`.
static inline uint32_t match_eight(const uint32_t *tags, uint32_t tag) {
  uint32_t found = 0;
#if defined __AVX2__
  __m256i equal = _mm256_cmpeq_epi32(_mm256_loadu_si256((const __m256i *)tags), _mm256_set1_epi32((int)tag));
  found = (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(equal));
#else
  for (uint32_t i = 0; i < 8; i++) found |= (uint32_t)(tags[i] == tag) << i;
#endif
  return found;
}

// The same for sixteen.
static inline uint32_t match_sixteen(const uint32_t *tags, uint32_t tag) {
  return match_eight(tags, tag) | match_eight(tags + 8, tag) << 8;
}

// A bit for each of four 16-bit numbers, the lowest first, that equals `number`.
static inline uint32_t match_shorts(uint64_t shorts, uint16_t number) {
#ifdef __SSE2__
  __m128i equal = _mm_cmpeq_epi16(_mm_set_epi64x(0, (int64_t)shorts), _mm_set1_epi16((int16_t)number));
  return (uint32_t)_mm_movemask_epi8(_mm_packs_epi16(equal, equal)) & 0xf;
#else
  uint32_t found = 0;
  for (uint32_t i = 0; i < 4; i++) found |= (uint32_t)((uint16_t)(shorts >> 16 * i) == number) << i;
  return found;
#endif
}

// A bit for each of 64 bytes that equals `byte`.
static inline uint64_t match_bytes(const uint8_t *bytes, uint8_t byte) {
  uint64_t found = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
  for (uint32_t i = 0; i < 64; i += 16) {
    __m128i equal = _mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)(bytes + i)), _mm_set1_epi8((char)byte));
    found |= (uint64_t)_mm_movemask_epi8(equal) << i;
  }
#else
  for (uint32_t i = 0; i < 64; i++) found |= (uint64_t)(bytes[i] == byte) << i;
#endif
  return found;
}

// Deals each aligned run of numbers, as long as the largest power of two that fits, out to different places among
// 0 .. count - 1. Where a run starts is hashed, so that no stride crowds one place.
static inline uint32_t spread_evenly(uint32_t number, uint32_t count) {
  uint32_t bits = 31 - (uint32_t)__builtin_clz(count);
  uint32_t place = (number & ((1U << bits) - 1)) + scale32(mix32(number >> bits), count);
  return place - (place >= count ? count : 0);
}
