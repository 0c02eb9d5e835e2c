// Any format is a sign, an exponent and a fraction of some widths. Rounding is done on integers.
#include "sim/workload/emulator/numbers/formats.h"

#include "sim/base/bits.h"

typedef struct {
  uint32_t exponent_bits;
  uint32_t fraction_bits;
  uint32_t padding;  // zeros below the fraction
  uint32_t greatest; // the bits of the greatest finite number, without padding
} Format;

static Format format_of(Type type) {
  switch (type.kind) {
  case KIND_BFLOAT: return (Format){8, 7, 0, 0x7f7f};
  case KIND_TF32: return (Format){8, 10, 13, 0x3fbff};
  case KIND_E4M3: return (Format){4, 3, 0, 0x7e}; // it has no infinity
  case KIND_E5M2: return (Format){5, 2, 0, 0x7b};
  default: return type.bits == 16 ? (Format){5, 10, 0, 0x7bff} : (Format){8, 23, 0, 0x7f7fffff};
  }
}

static int32_t bias_of(Format format) { return (1 << (format.exponent_bits - 1)) - 1; }
static uint32_t sign_of(Format format) { return 1U << (format.exponent_bits + format.fraction_bits); }

double format_value(Type type, uint32_t bits) {
  Format format = format_of(type);
  uint32_t unit = 1U << format.fraction_bits;
  uint32_t magnitude = bits >> format.padding & (sign_of(format) - 1), exponent = magnitude / unit;
  uint64_t sign = bits >> format.padding & sign_of(format) ? DOUBLE_SIGN : 0;
  if (magnitude > format.greatest)
    return double_of(sign | DOUBLE_INFINITY | (uint64_t)(magnitude % unit) << (52 - format.fraction_bits));
  double significand = magnitude % unit + (exponent ? unit : 0);
  int32_t scale = (int32_t)max32(exponent, 1) - bias_of(format) - (int32_t)format.fraction_bits;
  return double_of(sign | bits_of_double(significand * power_of_two(scale)));
}

static bool rounds_outwards(Rounding rounding, bool is_negative) {
  return rounding == (is_negative ? ROUND_DOWN : ROUND_UP);
}

// The result may lie above the greatest number.
static uint64_t round_magnitude(Format format, uint64_t magnitude, Rounding rounding, bool is_negative) {
  const uint64_t unit = 1ULL << 52;
  int32_t exponent = (int32_t)(magnitude / unit) - 1023 + bias_of(format);
  uint64_t significand = magnitude % unit + (magnitude >= unit ? unit : 0);
  uint32_t shift = min32(52 - format.fraction_bits + (uint32_t)(exponent < 1 ? 1 - exponent : 0), 60);
  uint64_t kept = significand >> shift, rest = significand - (kept << shift), half = 1ULL << (shift - 1);
  if (rounding == ROUND_NEAREST)
    kept += rest > half || (rest == half && kept % 2);
  else
    kept += rest && rounds_outwards(rounding, is_negative);
  return kept + (exponent < 1 ? 0 : (uint64_t)(exponent - 1) << format.fraction_bits);
}

uint32_t format_round(Type type, double value, Rounding rounding, bool stays_finite) {
  Format format = format_of(type);
  bool is_negative = bits_of_double(value) & DOUBLE_SIGN;
  uint64_t magnitude = bits_of_double(value) & ~DOUBLE_SIGN;
  if (magnitude > DOUBLE_INFINITY) return (sign_of(format) - 1) << format.padding;
  uint64_t bits = round_magnitude(format, magnitude, rounding, is_negative);
  bool overflows = magnitude == DOUBLE_INFINITY || rounding == ROUND_NEAREST || rounds_outwards(rounding, is_negative);
  if (bits > format.greatest) bits = format.greatest + (overflows && !stays_finite);
  return ((uint32_t)bits | (is_negative ? sign_of(format) : 0)) << format.padding;
}
