// The tensor cores' products, D = A B + C, and the instructions that move their matrices. All lanes take part.
//
// A matrix is spread over the warp as the PTX manual shows for mma. Lane 4g + t holds, of each block of 8 rows of A
// and of each column of B, the elements that fill word t of a run of four words. Of C it has columns 2t and 2t + 1 of
// rows g and g + 8.
#pragma once
#include "sim/workload/emulator/execute/access.h"
#include "sim/workload/emulator/execute/doubles.h"

enum { MATRIX_M_LIMIT = 16, MATRIX_N = 8, MATRIX_K_LIMIT = 64 };

// Both are indexed by k first, so that loops over the rows or the columns of the result read neighbours.
typedef uint32_t Factor[MATRIX_K_LIMIT][MATRIX_M_LIMIT];
typedef uint32_t Sums[MATRIX_N][MATRIX_M_LIMIT];

// Element [k][i] is of row i of A, or of column i of B. `count` is how many rows or columns there are.
INLINED void read_factor(const uint32_t *words, uint32_t count, uint32_t depth, uint32_t bits, Factor factor) {
  uint32_t per_word = 32 / bits, blocks = count / 8;
  for (uint32_t r = 0; r < blocks * depth / (4 * per_word); r++)
    for (uint32_t t = 0; t < 4; t++)
      for (uint32_t j = 0; j < per_word; j++)
        for (uint32_t g = 0; g < 8; g++)
          factor[(r / blocks * 4 + t) * per_word + j][r % blocks * 8 + g] =
              words[r * WARP_LANES + 4 * g + t] >> j * bits & UINT32_MAX >> (32 - bits);
}

// Of element e of a lane's C.
static inline uint32_t sum_row(uint32_t lane, uint32_t e) { return lane / 4 + e / 2 * 8; }
static inline uint32_t sum_column(uint32_t lane, uint32_t e) { return lane % 4 * 2 + e % 2; }

static void read_sums(const Warp *warp, const Op *op, bool are_halves, Sums sums) {
  const uint32_t *c = source(warp, op, 2);
  for (uint32_t e = 0; e < matrix_m(op) / 4; e++) EACH_LANE(l)
  sums[sum_column(l, e)][sum_row(l, e)] =
      are_halves ? c[e / 2 * WARP_LANES + l] >> e % 2 * 16 & 0xffff : c[e * WARP_LANES + l];
}

static void put_sums(Warp *warp, const Op *op, bool are_halves, Sums sums, uint32_t mask) {
  Row d[4] = {0};
  for (uint32_t e = 0; e < matrix_m(op) / 4; e++)
    EACH_LANE(l) d[are_halves ? e / 2 : e][l] |= sums[sum_column(l, e)][sum_row(l, e)] << (are_halves ? e % 2 * 16 : 0);
  for (uint32_t word = 0; word < matrix_m(op) / (are_halves ? 8 : 4); word++) put_word(warp, op, word, d[word], mask);
}

INLINED void multiply_integer_matrices(Warp *warp, const Op *op, uint32_t bits, uint32_t mask) {
  uint32_t rows = matrix_m(op), depth = matrix_k(op), signs[2];
  Factor a, b;
  Sums sums;
  for (uint32_t i = 0; i < 2; i++) signs[i] = op->types[i].kind == KIND_SIGNED ? 1U << (bits - 1) : 0;
  read_factor(source(warp, op, 0), rows, depth, bits, a);
  read_factor(source(warp, op, 1), MATRIX_N, depth, bits, b);
  read_sums(warp, op, false, sums);
  for (uint32_t n = 0; n < MATRIX_N; n++) {
    uint32_t products[MATRIX_M_LIMIT] = {0};
    for (uint32_t k = 0; k < depth; k++)
      for (uint32_t m = 0; m < rows; m++)
        products[m] += ((a[k][m] ^ signs[0]) - signs[0]) * ((b[k][n] ^ signs[1]) - signs[1]);
    for (uint32_t m = 0; m < rows; m++) {
      int64_t sum = (int64_t)(int32_t)sums[n][m] + (int32_t)products[m];
      sums[n][m] = has(op, HAS_SAT) ? saturate_integer(sum, (Type){KIND_SIGNED, 32, 1}) : (uint32_t)sum;
    }
  }
  put_sums(warp, op, false, sums, mask);
}

static void multiply_byte_matrices(Warp *warp, Op *op, uint32_t mask) { multiply_integer_matrices(warp, op, 8, mask); }
static void multiply_nibble_matrices(Warp *warp, Op *op, uint32_t mask) {
  multiply_integer_matrices(warp, op, 4, mask);
}

static void multiply_bit_matrices(Warp *warp, Op *op, uint32_t mask) {
  uint32_t rows = matrix_m(op), words = matrix_k(op) / 32;
  Factor a, b;
  Sums sums;
  read_factor(source(warp, op, 0), rows, words, 32, a);
  read_factor(source(warp, op, 1), MATRIX_N, words, 32, b);
  read_sums(warp, op, false, sums);
  for (uint32_t n = 0; n < MATRIX_N; n++)
    for (uint32_t k = 0; k < words; k++)
      for (uint32_t m = 0; m < rows; m++)
        sums[n][m] += count_bits(op->operation == OPERATION_AND ? a[k][m] & b[k][n] : a[k][m] ^ b[k][n]);
  put_sums(warp, op, false, sums, mask);
}

static double fused_with_nan(double a, double b, double c) {
  double sum = __builtin_fma(a, b, c);
  if (!is_nan(sum)) return sum;
  return double_of(is_nan(b) || is_nan(c) || is_nan(a) ? bits_of_double(is_nan(b)   ? b
                                                                        : is_nan(c) ? c
                                                                                    : a) |
                                                             DOUBLE_QUIET
                                                       : DOUBLE_NAN);
}

// A chain of fused multiply-adds, in the order of k.
static void multiply_double_matrices(Warp *warp, Op *op, uint32_t mask) {
  uint32_t blocks = matrix_m(op) / 8;
  DoubleRow a, b, sums[4];
  PairRow d;
  for (uint32_t e = 0; e < 2 * blocks; e++) read_doubles(warp, op, 2, 2 * e, sums[e]);
  for (uint32_t run = 0; run < matrix_k(op) / 4; run++)
    for (uint32_t e = 0; e < 2 * blocks; e++) {
      read_doubles(warp, op, 0, 2 * (run * blocks + e / 2), a);
      read_doubles(warp, op, 1, 2 * run, b);
      for (uint32_t t = 0; t < 4; t++)
        EACH_LANE(l) sums[e][l] = fused_with_nan(a[l / 4 * 4 + t], b[sum_column(l, e) * 4 + t], sums[e][l]);
    }
  for (uint32_t e = 0; e < 2 * blocks; e++) {
    EACH_LANE(l) d[l] = bits_of_double(sums[e][l]);
    put_pair(warp, op, 2 * e, d, mask);
  }
}

// An 8 x 8 matrix of 16-bit elements has the row g in the lanes 4g to 4g + 3.
static void transpose_words(const Row from, Row to) {
  EACH_LANE(l) {
    const uint32_t *pair = &from[l % 4 * 8 + l / 8];
    uint32_t shift = l / 4 % 2 * 16;
    to[l] = (pair[0] >> shift & 0xffff) | pair[4] >> shift << 16;
  }
}

static void transpose_matrix(Warp *warp, Op *op, uint32_t mask) {
  Row d;
  transpose_words(source(warp, op, 0), d);
  put(warp, op, d, mask);
}

// Eight lanes give the addresses of the rows of each matrix. Returns the number of matrices.
static uint32_t locate_matrices(Warp *warp, Op *op, bool writes, uint32_t mask, Access *access) {
  uint32_t count = max32(op->variant, 1);
  locate(warp, op, 0, SPACE_SHARED, 16, writes, ALL_LANES >> (WARP_LANES - 8 * count), access);
  record_access(warp, access, mask);
  return count;
}

static void load_matrices(Warp *warp, Op *op, uint32_t mask) {
  Access access;
  for (uint32_t i = 0, count = locate_matrices(warp, op, false, mask, &access); i < count; i++) {
    Row rows, columns;
    for (uint32_t g = 0; g < 8; g++) memcpy(&rows[4 * g], access.bytes[8 * i + g], 16);
    if (has(op, HAS_TRANSPOSE)) transpose_words(rows, columns);
    put_word(warp, op, i, has(op, HAS_TRANSPOSE) ? columns : rows, mask);
  }
}

static void store_matrices(Warp *warp, Op *op, uint32_t mask) {
  Access access;
  for (uint32_t i = 0, count = locate_matrices(warp, op, true, mask, &access); i < count; i++) {
    const uint32_t *words = source(warp, op, 0) + i * WARP_LANES;
    Row transposed;
    transpose_words(words, transposed);
    for (uint32_t g = 0; g < 8; g++)
      memcpy(access.bytes[8 * i + g], &(has(op, HAS_TRANSPOSE) ? transposed : words)[4 * g], 16);
  }
  warp_note_write(warp);
}
