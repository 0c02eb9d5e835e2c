// The seeded inputs of the kernels of cases.py, which the GPU and the emulator both get.
// The first threads try each pair of edge values. The others mix edges, any bits, everyday numbers, and neighbours of
// an earlier operand. In the last warps all lanes are equal.
#pragma once
#include "sim/base/bits.h"

enum { CASE_THREADS = 2048, CASE_BLOCK = 64, INPUT_WORDS = 12, OUTPUT_WORDS = 4, EDGE_COUNT = 32 };
enum { NEAR_STRIDE = 7 }; // of an approximate case, the answers of every so manyth thread are kept

typedef struct {
  uint32_t bits;
  uint32_t fraction_bits; // 0 for an integer
} InputType;

static inline uint64_t integer_edge(uint32_t index) {
  static const uint32_t edges[EDGE_COUNT] = {
      0,          1,          2,          3,          7,          8,          16,         31,
      32,         33,         63,         64,         0x7f,       0x80,       0xff,       0x100,
      0x7fff,     0x8000,     0xffff,     0x10000,    0x00ffffff, 0x01000001, 0x7f7f8080, 0x7fffffff,
      0x80000000, 0x80000001, 0x80007fff, 0xffff8000, 0xffffff80, 0xffffffe0, 0xfffffffe, 0xffffffff};
  return edges[index];
}

static inline uint64_t float_edge(InputType type, uint32_t index) {
  uint64_t unit = 1ULL << type.fraction_bits, sign = 1ULL << (type.bits - 1);
  uint64_t infinity = sign - unit, one = infinity / 2 / unit * unit;
  const uint64_t edges[EDGE_COUNT / 2] = {0,
                                          1,
                                          unit - 1,
                                          unit,
                                          one - unit,
                                          one - 1,
                                          one,
                                          one + 1,
                                          one + unit / 2,
                                          one + unit + unit / 4,
                                          min64(one + 31 * unit, one + one / 2),
                                          min64(one + 64 * unit, infinity - unit),
                                          infinity - 1,
                                          infinity,
                                          infinity + 5,
                                          infinity + unit / 2 + 3};
  return edges[index / 2] | (index % 2 ? sign : 0);
}

static inline uint64_t edge(InputType type, uint64_t index) {
  return type.fraction_bits ? float_edge(type, index % EDGE_COUNT) : integer_edge(index % EDGE_COUNT);
}

// A float within `spread` powers of two from 1, or a small integer.
static inline uint64_t everyday(InputType type, uint64_t random, uint64_t spread) {
  if (!type.fraction_bits) return random % 70;
  uint64_t unit = 1ULL << type.fraction_bits, sign = 1ULL << (type.bits - 1);
  uint64_t exponent = (sign - unit) / 2 / unit - spread + mix64(random) % (2 * spread + 1);
  return exponent * unit | (random & (sign | (unit - 1)));
}

static inline uint64_t any_number(InputType type, uint64_t random, uint64_t earlier) {
  uint64_t other = mix64(random), sign = 1ULL << (type.bits - 1);
  switch (random % 8) {
  case 0:
  case 1: return edge(type, other);
  case 2:
  case 3: return other;
  case 4: return everyday(type, other, 2);
  case 5: return everyday(type, other, type.bits == 16 ? 14 : 40);
  case 6: return everyday(type, other, 9) & (type.fraction_bits ? ~0ULL << (type.fraction_bits / 2) : ~0ULL);
  default: return (earlier + other % 3 - 1) ^ (other / 3 % 4 ? 0 : sign);
  }
}

// One infinity spoils a whole row of a product of matrices, so only some warps get edges, and few.
static inline uint64_t matrix_number(InputType type, uint64_t random, uint32_t warp) {
  uint64_t other = mix64(random);
  if (warp >= 56 && random % 4) return edge(type, other % (warp % 2 ? 8 : 2));
  if (warp >= 40 && random % 16 == 0) return edge(type, other);
  return everyday(type, other, warp < 16 ? 1 : warp < 32 || type.fraction_bits == 10 ? 6 : 70);
}

// A small letter gives all words one type. A capital is for matrices, whose sums begin at word 8.
static inline InputType input_type(char kind, uint32_t word) {
  const InputType half = {16, 10}, bfloat = {16, 7}, single = {32, 23};
  switch (kind) {
  case 'h':
  case 'G': return half;
  case 'b': return bfloat;
  case 'H': return word < 8 ? half : single;
  case 'B': return word < 8 ? bfloat : single;
  case 'f':
  case 'F': return single;
  case 'd':
  case 'D': return (InputType){64, 52};
  default: return (InputType){32, 0};
  }
}

static inline void make_thread_inputs(char kind, uint32_t thread, uint32_t words[INPUT_WORDS]) {
  const uint32_t equal_from = CASE_THREADS - 4 * 32;
  bool is_matrix = kind < 'a';
  uint64_t random = mix64(thread >= equal_from && !is_matrix ? thread / 32 * 32 : thread), number = 0;
  for (uint32_t bit = 0; bit < 32 * INPUT_WORDS;) {
    InputType type = input_type(kind, bit / 32);
    uint32_t operand = bit / max32(type.bits, 32);
    random = mix64(random);
    number = is_matrix ? matrix_number(type, random, thread / 32) : any_number(type, random, number);
    if (!is_matrix && thread < EDGE_COUNT * EDGE_COUNT && operand < 2 && bit % 32 == 0)
      number = edge(type, operand ? thread : thread / EDGE_COUNT);
    number &= ~0ULL >> (64 - type.bits);
    words[bit / 32] = (bit % 32 ? words[bit / 32] : 0) | (uint32_t)number << bit % 32;
    if (type.bits == 64) words[bit / 32 + 1] = (uint32_t)(number >> 32);
    bit += type.bits;
  }
}

static inline void make_inputs(char kind, uint32_t words[CASE_THREADS][INPUT_WORDS]) {
  for (uint32_t thread = 0; thread < CASE_THREADS; thread++) make_thread_inputs(kind, thread, words[thread]);
}

static inline uint64_t digest_outputs(uint32_t words[CASE_THREADS][OUTPUT_WORDS]) {
  uint64_t digest = 0;
  for (uint32_t i = 0; i < CASE_THREADS * OUTPUT_WORDS; i++)
    digest = mix64(digest + words[i / OUTPUT_WORDS][i % OUTPUT_WORDS]);
  return digest;
}
