// Conversions between types. Each widens its source to a double, and rounds that to its result.
#pragma once
#include "sim/workload/emulator/execute/doubles.h"
#include "sim/workload/emulator/execute/halves.h"

// An opcode leaves out the types that have 32 bits.
static Type float_type(const Op *op) {
  if (type_is_float(op->types[1])) return op->types[1];
  return type_is_float(op->types[0]) ? op->types[0] : (Type){KIND_FLOAT, 32, 1};
}

static Type integer_type(const Op *op) {
  for (uint32_t i = 0; i < 2; i++)
    if (op->types[i].kind && !type_is_float(op->types[i])) return op->types[i];
  return (Type){KIND_SIGNED, 32, 1};
}

static void read_as_doubles(const Warp *warp, const Op *op, uint32_t i, Type type, DoubleRow values) {
  const uint32_t *words = source(warp, op, i);
  const Source *signs = &op->sources[i];
  FloatRow floats;
  if (type.bits == 64) {
    read_doubles(warp, op, i, 0, values);
    return;
  }
  if (type.bits == 16)
    EACH_LANE(l) floats[l] = half_value(with_signs(signs, words[l]) >> signs->part & 0xffff, type.kind == KIND_BFLOAT);
  else
    read_floats(warp, op, i, floats);
  EACH_LANE(l) values[l] = floats[l];
}

static void round_to_format(const Op *op, Type type, const DoubleRow values, Row d) {
  if (type.bits == 16 && !op->rounding && !has(op, HAS_SATFINITE))
    narrow_to_halves(values, type.kind == KIND_BFLOAT, d);
  else
    EACH_LANE(l) d[l] = format_round(type, values[l], op->rounding, has(op, HAS_SATFINITE));
}

static void put_as(Warp *warp, const Op *op, Type type, const DoubleRow values, uint32_t mask) {
  if (type.bits == 64) {
    PairRow d;
    EACH_LANE(l) d[l] = bits_of_double(values[l]) | (is_nan(values[l]) ? DOUBLE_QUIET : 0);
    put_pair(warp, op, 0, d, mask);
  } else if (type.bits == 32) {
    FloatRow d;
    EACH_LANE(l) d[l] = (float)values[l];
    put_floats(warp, op, d, mask);
  } else {
    Row d;
    round_to_format(op, type, values, d);
    put(warp, op, d, mask);
  }
}

// For a result narrower than a double, a bit that does not fit sticks in the last one that does.
static double wide_integer_value(uint64_t bits, bool has_sign, bool is_for_double) {
  bool is_negative = has_sign && bits >> 63;
  uint64_t size = is_negative ? -bits : bits, lost = size % (1 << 11);
  if (size >> 53 && !is_for_double) size = (size - lost) | (lost ? 1 << 11 : 0);
  double high = (double)(uint32_t)(size >> 32) * 0x1p32, low = (uint32_t)size;
  return !size         ? 0
         : is_negative ? double_of(bits_of_double(high) | DOUBLE_SIGN) + double_of(bits_of_double(low) | DOUBLE_SIGN)
                       : high + low;
}

static void integer_to_float(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *a = source(warp, op, 0);
  Type from = integer_type(op), to = float_type(op);
  uint32_t spare = 32 - min32(from.bits, 32), part = op->sources[0].part;
  DoubleRow values;
  if (from.bits == 64)
    EACH_LANE(l) values[l] = wide_integer_value(pair_at(a, l), from.kind == KIND_SIGNED, to.bits == 64);
  else if (from.kind == KIND_SIGNED)
    EACH_LANE(l) values[l] = (int32_t)(a[l] >> part << spare) >> spare;
  else
    EACH_LANE(l) values[l] = __builtin_fabs((double)(a[l] >> part << spare >> spare)); // 0 is +0 in any rounding
  put_as(warp, op, to, values, mask);
}

static void make_whole(const Op *op, DoubleRow x) {
  switch (op->whole) {
  case ROUND_DOWN: EACH_LANE(l) x[l] = __builtin_floor(x[l]); break;
  case ROUND_UP: EACH_LANE(l) x[l] = __builtin_ceil(x[l]); break;
  case ROUND_TO_ZERO: EACH_LANE(l) x[l] = __builtin_trunc(x[l]); break;
  default: EACH_LANE(l) x[l] = __builtin_rint(x[l]);
  }
}

// For a type of at most 32 bits. Numbers stop at the ends of its range.
static void to_narrow_integers(const DoubleRow whole, Type type, uint32_t for_nan, Row d) {
  double span = power_of_two(type.bits), least = type.kind == KIND_SIGNED ? -span / 2 : 0;
  EACH_LANE(l) {
    uint32_t word = (uint32_t)bits_of_double(clamp(whole[l], least, least + span - 1) + 0x1.8p52);
    d[l] = is_nan(whole[l]) ? for_nan : word;
  }
}

static uint64_t to_wide_integer(double whole, bool has_sign) {
  if (is_nan(whole)) return 1ULL << 63;
  if (has_sign) return whole >= 0x1p63 ? INT64_MAX : whole < -0x1p63 ? 1ULL << 63 : (uint64_t)(int64_t)whole;
  return whole >= 0x1p64 ? UINT64_MAX : whole < 0 ? 0 : (uint64_t)whole;
}

// A NaN becomes the type's highest bit, or 0 with .NTZ.
static void float_to_integer(Warp *warp, Op *op, uint32_t mask) {
  Type to = integer_type(op);
  DoubleRow values;
  read_as_doubles(warp, op, 0, float_type(op), values);
  make_whole(op, values);
  if (to.bits == 64) {
    PairRow d;
    EACH_LANE(l) d[l] = to_wide_integer(values[l], to.kind == KIND_SIGNED);
    put_pair(warp, op, 0, d, mask);
    return;
  }
  Row d;
  to_narrow_integers(
      values, to, has(op, HAS_NTZ) ? 0 : (uint32_t)low_field(1U << (to.bits - 1), to.bits, to.kind == KIND_SIGNED), d);
  put(warp, op, d, mask);
}

// A NaN that was a double keeps its sign and the top of its fraction.
static void put_narrowed_nans(Warp *warp, const Op *op, const DoubleRow values, uint32_t mask) {
  Type to = op->types[0];
  uint32_t sign = 1U << (to.bits - 1), shift = to.bits == 32 ? 29 : to.kind == KIND_BFLOAT ? 45 : 42;
  uint32_t *d = warp_row(warp, op->result);
  EACH_LANE_OF(l, mask) {
    uint64_t bits = bits_of_double(values[l]);
    if (is_nan(values[l]))
      d[l] = (bits & DOUBLE_SIGN ? sign : 0) | ((uint32_t)((bits | DOUBLE_QUIET) >> shift) & (sign - 1));
  }
}

static void float_to_float(Warp *warp, Op *op, uint32_t mask) {
  DoubleRow values;
  read_as_doubles(warp, op, 0, op->types[1], values);
  put_as(warp, op, op->types[0], values, mask);
  if (op->types[1].bits == 64 && op->types[0].bits < 64) put_narrowed_nans(warp, op, values, mask);
}

static void round_to_whole(Warp *warp, Op *op, uint32_t mask) {
  DoubleRow values;
  read_as_doubles(warp, op, 0, float_type(op), values);
  make_whole(op, values);
  put_as(warp, op, float_type(op), values, mask);
}

static void narrow_integer(Warp *warp, Op *op, uint32_t mask) {
  const uint32_t *a = source(warp, op, 0);
  Row d;
  EACH_LANE(l) d[l] = saturate_integer((int32_t)a[l], op->types[0]);
  put(warp, op, d, mask);
}

// The result has `low` in its lowest bits, then `high`, and then as much of source `rest` as fits.
static void put_packed(Warp *warp, const Op *op, const Row high, const Row low, uint32_t rest, uint32_t bits,
                       uint32_t mask) {
  const uint32_t *c = source(warp, op, rest);
  uint32_t field = (1U << bits) - 1;
  Row d;
  EACH_LANE(l) d[l] = (c[l] >> op->sources[rest].part << bits | (high[l] & field)) << bits | (low[l] & field);
  put(warp, op, d, mask);
}

static void pack_integers(Warp *warp, Op *op, uint32_t mask) {
  Row parts[2];
  for (uint32_t i = 0; i < 2; i++)
    EACH_LANE(l) parts[i][l] = saturate_integer((int32_t)source(warp, op, i)[l], op->types[0]);
  put_packed(warp, op, parts[0], parts[1], 2, op->types[0].bits, mask);
}

static void apply_relu(const Op *op, DoubleRow values) {
  if (has(op, HAS_RELU)) EACH_LANE(l) values[l] = values[l] <= 0 ? 0 : values[l];
}

static void pack_floats_as_integers(Warp *warp, Op *op, uint32_t mask) {
  Row parts[2];
  for (uint32_t i = 0; i < 2; i++) {
    DoubleRow values;
    read_as_doubles(warp, op, i, op->types[1], values);
    apply_relu(op, values);
    make_whole(op, values);
    to_narrow_integers(values, op->types[0], 0, parts[i]);
  }
  put_packed(warp, op, parts[0], parts[1], 2, 8, mask);
}

static void narrow_float_source(const Warp *warp, const Op *op, uint32_t i, Type type, Row d) {
  DoubleRow values;
  read_as_doubles(warp, op, i, (Type){KIND_FLOAT, 32, 1}, values);
  apply_relu(op, values);
  round_to_format(op, type, values, d);
}

static void pack_halves(Warp *warp, Op *op, uint32_t mask) {
  Row parts[2];
  for (uint32_t i = 0; i < 2; i++)
    narrow_float_source(warp, op, i, (Type){is_bfloat(op) ? KIND_BFLOAT : KIND_FLOAT, 16, 1}, parts[i]);
  put_packed(warp, op, parts[0], parts[1], 0, 16, mask);
}

static void round_to_tf32(Warp *warp, Op *op, uint32_t mask) {
  Row d;
  narrow_float_source(warp, op, 0, (Type){KIND_TF32, 32, 1}, d);
  put(warp, op, d, mask);
}

static void pack_floats_as_bytes(Warp *warp, Op *op, uint32_t mask) {
  Row parts[2];
  for (uint32_t i = 0; i < 2; i++) narrow_float_source(warp, op, i, op->types[0], parts[i]);
  put_packed(warp, op, parts[0], parts[1], 2, 8, mask);
}

// Converts the two lowest elements of the first source.
static void convert_pair(const Warp *warp, const Op *op, Row parts[2]) {
  const uint32_t *a = source(warp, op, 0);
  for (uint32_t i = 0; i < 2; i++) {
    DoubleRow values;
    EACH_LANE(l) values[l] = format_value(op->types[1], a[l] >> op->sources[0].part >> i * op->types[1].bits);
    apply_relu(op, values);
    round_to_format(op, op->types[0], values, parts[i]);
  }
}

static void pack_halves_as_bytes(Warp *warp, Op *op, uint32_t mask) {
  Row parts[2];
  convert_pair(warp, op, parts);
  put_packed(warp, op, parts[1], parts[0], 1, 8, mask);
}

static void unpack_bytes_as_halves(Warp *warp, Op *op, uint32_t mask) {
  Row parts[2];
  convert_pair(warp, op, parts);
  put_packed(warp, op, parts[1], parts[0], 0, 16, mask);
}
