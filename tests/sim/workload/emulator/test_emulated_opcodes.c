// The kernels of tests/validation/opcodes, one for each arithmetic instruction and modifier, on seeded inputs.
#include "tests/support/support.h"

#include "sim/workload/emulator/listing.h"
#include "sim/workload/emulator/numbers/formats.h"
#include "tests/sim/workload/emulator/rig.h"
#include "tests/validation/opcodes/inputs.h"
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define FOLDER "tests/validation/opcodes/"

static Listing *listings[3]; // for sm_90, sm_80 and sm_75
static uint32_t inputs[CASE_THREADS][INPUT_WORDS];
static uint32_t outputs[CASE_THREADS][OUTPUT_WORDS];

static void run_case(Function *function, bool portable) {
  static char kind;
  Rig rig;
  assert_non_null(function);
  if (kind != *function->name) make_inputs(kind = *function->name, inputs);
  memset(outputs, 0, sizeof outputs);
  rig_prepare(&rig, function, inputs, sizeof inputs, outputs, sizeof outputs);
  rig.device.portable = portable;
  rig.launch.grid[0] = CASE_THREADS / CASE_BLOCK;
  rig.launch.block[0] = CASE_BLOCK;
  rig.launch.instruction_budget = 100000;
  if (!rig_run(&rig)) fail_msg("%s", rig.error.message);
}

__attribute__((format(printf, 1, 2))) static void run_named(const char *format, ...) {
  char name[128];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(name, sizeof name, format, arguments);
  va_end(arguments);
  run_case(listing_function(listings[0], name), false);
}

static uint64_t pair_in(const uint32_t *words) { return (uint64_t)words[1] << 32 | words[0]; }

// The bounds are the PTX manual's, with half a last place for the emulator's own rounding.
static bool is_near_float(const char *name, double found, double measured) {
  bool is_wave = strstr(name, "sin") || strstr(name, "cos");
  double relative = strstr(name, "tanh") ? 0x1p-11 : 0x1.4p-22;
  double absolute = is_wave ? 0x1.6ap-21 : strstr(name, "lg2") ? 0x1p-22 : 0x1p-149;
  return fabs(found - measured) <= absolute + (is_wave ? 0 : relative * fabs(measured));
}

static bool differ_by_one(uint64_t a, uint64_t b) { return max64(a, b) - min64(a, b) <= 1; }

// Halves, and the high words of doubles, may differ in their last place.
static bool is_near(const char *name, uint64_t found, uint64_t measured) {
  if (*name == 'f')
    return found == measured || is_near_float(name, float_of((uint32_t)found), float_of((uint32_t)measured));
  if (*name == 'd') return differ_by_one(found >> 32, measured >> 32) && (uint32_t)found == (uint32_t)measured;
  return differ_by_one(found >> 16, measured >> 16) && differ_by_one(found & 0xffff, measured & 0xffff);
}

static void assert_answers(const char *name, char *answers) {
  if (!strstr(name, "_near")) {
    if (digest_outputs(outputs) != strtoull(answers, NULL, 16)) fail_msg("%s differs from the GPU", name);
    return;
  }
  for (uint32_t t = 0; t < CASE_THREADS; t += NEAR_STRIDE) {
    unsigned long long measured = strtoull(answers, &answers, 16), found = pair_in(outputs[t]);
    if (!is_near(name, found, measured))
      fail_msg("%s of %x is %llx, and %llx on the GPU", name, inputs[t][0], found, measured);
  }
}

static void the_answers_are_those_of_a_gpu(void **state) {
  TextLines lines = {0};
  Error error;
  size_t count = 0, length;
  (void)state;
  assert_true(text_open(&lines, FOLDER "answers.txt.xz", &error));
  for (const char *line; (line = text_next(&lines, &length, &error));) {
    if (*line == '#') continue;
    char *name = strdup(line), *answers = name + strcspn(name, " ");
    *answers = '\0';
    run_case(listing_function(listings[0], name), false);
    assert_answers(name, answers + 1);
    free(name);
    count++;
  }
  text_close(&lines);
  assert_int_equal(count, listings[0]->functions.count);
}

// The compiler often takes other instructions for an older GPU, so each side checks the other. The code for sm_80 runs
// without AVX2.
static void each_generation_and_each_host_gives_the_same_bits(void **state) {
  (void)state;
  assert_true(listings[2]->functions.count > 700);
  for (size_t i = 0; i < listings[0]->functions.count; i++) {
    const char *name = listings[0]->functions.items[i]->name;
    run_case(listings[0]->functions.items[i], false);
    uint64_t digest = digest_outputs(outputs);
    for (size_t older = 1; older < LENGTH(listings); older++) {
      Function *function = listing_function(listings[older], name);
      if (function || older == 1) run_case(function ? function : listings[0]->functions.items[i], older == 1);
      if (digest_outputs(outputs) != digest) fail_msg("%s differs for sm_%u", name, listings[older]->sm);
    }
  }
}

static const char *const float_cases[][2] = {
    {"add", "_a1"}, {"mul", "_a1"}, {"div", "_a1"}, {"fma", "_a1_a2"}, {"sqrt", ""}};
static const char *const double_operands[] = {"_d1", "_d1", "_d1", "_d1_d2", ""};

// These are not inlined, so that they happen while the rounding is set.
__attribute__((noinline)) static void host_float(size_t operation, const uint32_t *words, volatile double *result) {
  float a = float_of(words[0]), b = float_of(words[1]), c = float_of(words[2]);
  *result = operation == 0   ? a + b
            : operation == 1 ? a * b
            : operation == 2 ? a / b
            : operation == 3 ? fmaf(a, b, c)
                             : sqrtf(a);
}

__attribute__((noinline)) static void host_double(size_t operation, const uint32_t *words, volatile double *result) {
  double a = double_of(pair_in(words)), b = double_of(pair_in(words + 2)), c = double_of(pair_in(words + 4));
  *result = operation == 0   ? a + b
            : operation == 1 ? a * b
            : operation == 2 ? a / b
            : operation == 3 ? fma(a, b, c)
                             : sqrt(a);
}

static void assert_like_host(size_t operation, int rounding, bool is_double) {
  for (uint32_t t = 0; t < CASE_THREADS; t++) {
    volatile double expected;
    double found = is_double ? double_of(pair_in(outputs[t])) : float_of(outputs[t][0]);
    fesetround(rounding);
    (is_double ? host_double : host_float)(operation, inputs[t], &expected);
    fesetround(FE_TONEAREST);
    if (is_nan(expected) ? !is_nan(found) : bits_of_double(found) != bits_of_double(expected))
      fail_msg("%s gives %a and not %a in thread %u", float_cases[operation][0], found, expected, t);
  }
}

// A quotient or a root takes dozens of instructions, and has slow paths.
static void arithmetic_rounds_as_ieee_754_says(void **state) {
  static const char *const names[] = {"rn", "rz", "rm", "rp"};
  static const int roundings[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  (void)state;
  for (size_t operation = 0; operation < LENGTH(float_cases); operation++)
    for (size_t r = 0; r < LENGTH(names); r++) {
      run_named("f_%s_%s_f32_r0_a0%s", float_cases[operation][0], names[r], float_cases[operation][1]);
      assert_like_host(operation, roundings[r], false);
      run_named("d_%s_%s_f64_q_d0%s", float_cases[operation][0], names[r], double_operands[operation]);
      assert_like_host(operation, roundings[r], true);
    }
}

// `a`, `b` and `c` are words, `x` and `y` pairs, and `f` a float. Threads for which `applies` is false are left out.
#define ASSERT_CASE(name, applies, expected)                                                                           \
  run_named(name);                                                                                                     \
  for (uint32_t t = 0; t < CASE_THREADS; t++) {                                                                        \
    uint32_t a = inputs[t][0], b = inputs[t][1], c = inputs[t][2];                                                     \
    uint64_t x = pair_in(inputs[t]), y = pair_in(inputs[t] + 2);                                                       \
    float f = float_of(a);                                                                                             \
    (void)b, (void)c, (void)x, (void)y, (void)f;                                                                       \
    if ((applies) && pair_in(outputs[t]) != (uint64_t)(expected)) fail_msg("%s is wrong in thread %u", name, t);       \
  }

__extension__ typedef __int128 Wide;

static void integers_are_as_in_c(void **state) {
  (void)state;
  ASSERT_CASE("i_div_u32_r0_a0_a1", b, a / b)
  ASSERT_CASE("i_rem_s32_r0_a0_a1", b, (uint32_t)((int64_t)(int32_t)a % (int32_t)b))
  ASSERT_CASE("i_div_s64_q_d0_d1", y, (Wide)(int64_t)x / (int64_t)y)
  ASSERT_CASE("i_rem_u64_q_d0_d1", y, x % y)
  ASSERT_CASE("i_mul_hi_s64_q_d0_d1", true, (Wide)(int64_t)x * (int64_t)y >> 64)
  ASSERT_CASE("i_sub_u64_q_d0_d1", true, x - y)
  ASSERT_CASE("i_setp_le_s64_p_d0_d1", true, (int64_t)x <= (int64_t)y)
  ASSERT_CASE("i_shr_s64_q_d0_a2", true, (int64_t)x >> min32(c, 63))
  ASSERT_CASE("i_shl_b64_q_d0_a2", true, c < 64 ? x << c : 0)
  ASSERT_CASE("i_clz_b64_r0_d0", true, x ? __builtin_clzll(x) : 64)
  ASSERT_CASE("i_bfe_u32_r0_a0_3_9", true, a >> 3 & 511)
  ASSERT_CASE("i_lop3_b32_r0_a0_a1_a2_0xca", true, (a & b) | (~a & c))
}

static void conversions_are_as_in_c_and_stop_at_the_ends(void **state) {
  (void)state;
  ASSERT_CASE("i_cvt_rn_f32_u64_r0_d0", true, bits_of_float((float)x))
  ASSERT_CASE("i_cvt_rn_f64_s64_q_d0", true, bits_of_double((double)(int64_t)x))
  ASSERT_CASE("f_cvt_rmi_s32_f32_r0_a0", true,
              isnan(f) ? 0 : (uint32_t)(int32_t)fmax(fmin(floorf(f), INT32_MAX), INT32_MIN))
  ASSERT_CASE("f_cvt_rni_u32_f32_r0_a0", true, isnan(f) ? 0 : (uint32_t)fmax(fmin(rintf(f), UINT32_MAX), 0))
  ASSERT_CASE("f_cvt_rz_bf16_f32_x_a0", !isnan(f), a >> 16)
  ASSERT_CASE("f_cvt_rn_bf16_f32_x_a0", !isnan(f), (a + 0x7fff + (a >> 16 & 1)) >> 16)
  ASSERT_CASE("f_cvt_sat_f32_f32_r0_a0", true, f > 0 ? bits_of_float(fminf(f, 1)) : 0)
}

// Each half, and each number halfway to the next.
static void both_ways_of_rounding_to_a_half_agree(void **state) {
  (void)state;
  for (uint32_t bits = 0; bits < 2 << 16; bits++) {
    bool is_bfloat = bits >> 16;
    Type type = {is_bfloat ? KIND_BFLOAT : KIND_FLOAT, 16, 1};
    uint32_t half = bits & 0xffff;
    double value = half_value(half, is_bfloat), next = half_value((half + 1) & 0xffff, is_bfloat);
    if (!isfinite(next) || is_nan(value)) continue;
    assert_true(value == format_value(type, half));
    assert_int_equal(nearest_half(value, is_bfloat), half);
    assert_int_equal(nearest_half((value + next) / 2, is_bfloat), half + half % 2);
    assert_int_equal(format_round(type, (value + next) / 2, ROUND_NEAREST, false), half + half % 2);
    assert_int_equal(format_round(type, (value + next) / 2, ROUND_DOWN, false), half + (half >> 15));
  }
  assert_true(half_value(0x3555, false) == 0x1.554p-2F && half_value(1, false) == 0x1p-24F);
}

static double reciprocal(double x) { return 1 / x; }
static double reciprocal_root(double x) { return 1 / sqrt(x); }

// The code multiplies the argument of a sine first, which loses more than the function does.
static void special_functions_are_within_a_last_place(void **state) {
  static const struct {
    const char *name;
    double (*exact)(double);
    double slack;
  } functions[] = {
      {"rcp", reciprocal, 0}, {"rsqrt", reciprocal_root, 0}, {"sqrt", sqrt, 0},    {"ex2", exp2, 0}, {"lg2", log2, 0},
      {"tanh", tanh, 0},      {"sin", sin, 0x1p-22},         {"cos", cos, 0x1p-22}};
  (void)state;
  for (size_t i = 0; i < LENGTH(functions); i++) {
    run_named("f_%s_approx_f32_r0_a0_near", functions[i].name);
    for (uint32_t t = 0; t < CASE_THREADS; t++) {
      double x = float_of(inputs[t][0]), exact = functions[i].exact(x), found = float_of(outputs[t][0]);
      bool is_near =
          fabs(found - exact) <= 0x1p-22 * fabs(exact) + 0x1p-149 + functions[i].slack * (fabs(x) + 0x1p-100);
      if (!is_near && found != (float)exact && !(is_nan(found) && is_nan(exact)))
        fail_msg("%s of %a is %a and not %a", functions[i].name, x, found, exact);
    }
  }
}

static int read_listings(void **state) {
  static const char *const paths[] = {FOLDER "sm_90.sass.xz", FOLDER "sm_80.sass.xz", FOLDER "sm_75.sass.xz"};
  Error error;
  (void)state;
  for (size_t i = 0; i < LENGTH(paths); i++)
    if (!(listings[i] = listing_read(paths[i], &error))) return 1;
  return 0;
}

static int close_listings(void **state) {
  (void)state;
  for (size_t i = 0; i < LENGTH(listings); i++) listing_close(listings[i]);
  return 0;
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_answers_are_those_of_a_gpu),
                                     cmocka_unit_test(each_generation_and_each_host_gives_the_same_bits),
                                     cmocka_unit_test(arithmetic_rounds_as_ieee_754_says),
                                     cmocka_unit_test(integers_are_as_in_c),
                                     cmocka_unit_test(conversions_are_as_in_c_and_stop_at_the_ends),
                                     cmocka_unit_test(both_ways_of_rounding_to_a_half_agree),
                                     cmocka_unit_test(special_functions_are_within_a_last_place)};
  return cmocka_run_group_tests(tests, read_listings, close_listings);
}
