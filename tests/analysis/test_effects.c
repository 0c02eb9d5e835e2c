// The model, on seeded samples of made-up responses whose effects are known.
#include "analysis/model/effects.h"
#include "analysis/model/portable.h"
#include "tests/support/random.h"
#include "tests/support/support.h"
#include <math.h>

static Arena arena;

// Numbers are powers of two from 1 to 32, and `policy` is 0, 1 or 2.
enum { SMS, DRAM, SCHEDULERS, IDLE_A, IDLE_B, IDLE_C, POLICY, IDLE_WORD, COLUMN_COUNT };
static const char *const NAMES[] = {"sms", "dram", "schedulers", "idle_a", "idle_b", "idle_c", "policy", "idle_word"};
static const char *const WORDS[] = {"lrr", "gto", "oldest"};

typedef double Truth(const double *values);

static double noise(Random *random) {
  double sum = -6;
  for (int i = 0; i < 12; i++) sum += random_below(random, 1 << 20) / 0x1p20;
  return sum;
}

static Effects sample(uint64_t seed, size_t rows, Truth *truth, double deviation) {
  Random random = random_from(seed);
  Table table = {.row_count = rows};
  for (size_t i = 0; i < COLUMN_COUNT; i++)
    table_add(&arena, &table,
              (Column){NAMES[i], .kind = i < POLICY ? VALUE_INTEGER : VALUE_WORD, ROLE_PARAMETER, ORIGIN_SWEEP});
  double *response = arena_alloc(&arena, rows, sizeof *response);
  for (size_t row = 0; row < rows; row++) {
    double values[COLUMN_COUNT];
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
      uint32_t level = random_below(&random, i < POLICY ? 6 : 3);
      values[i] = i < POLICY ? 1U << level : level;
      column_set(&table.columns[i], row, i < POLICY ? value_of_integer(1 << level) : value_of_word(WORDS[level]));
    }
    response[row] = truth(values) + deviation * noise(&random);
  }
  Sheet *sheet = arena_alloc(&arena, 1, sizeof *sheet);
  Factors *factors = arena_alloc(&arena, 1, sizeof *factors);
  *sheet = sheet_of_table(&arena, &table);
  *factors = factors_find(sheet);
  return effects_find(&arena, factors, response);
}

static const Effect *effect_of(Effects effects, size_t column) {
  size_t i = 0;
  while (strcmp(factor_name(effects.list[i].factor), NAMES[column]) != 0) i++;
  return &effects.list[i];
}

static double range_of(const Effect *effect) {
  return effect->heights[effect->highest] - effect->heights[effect->lowest];
}

static void assert_idle(Effects effects, size_t column) {
  const Effect *effect = effect_of(effects, column);
  if (effect->is_supported || effect->interacts || effect->share != 0) fail_msg("%s has a false effect", NAMES[column]);
}

// A power law, a knee at 4, a best value in the middle, and a word.
static double additive(const double *v) {
  return 0.6 * log(v[SMS]) + 0.8 * log(fmin(v[DRAM], 4)) - 0.3 * fabs(log(v[SCHEDULERS] / 8)) + 0.25 * (v[POLICY] == 1);
}

static void test_effects_are_ranked_and_none_is_false(void **state) {
  (void)state;
  static const size_t ORDER[] = {SMS, DRAM, SCHEDULERS, POLICY};
  const double ranges[] = {0.6 * log(32), 0.8 * log(4), 0.3 * log(8), 0.25};
  for (uint64_t seed = 0; seed < random_seed_count(3); seed++) {
    Effects effects = sample(seed, 100, additive, 0.05);
    for (size_t i = 0; i < LENGTH(ORDER); i++) {
      const Effect *effect = &effects.list[i];
      assert_string_equal(factor_name(effect->factor), NAMES[ORDER[i]]);
      assert_true(effect->is_supported && !effect->interacts);
      assert_true(fabs(range_of(effect) - ranges[i]) < effect_margin(effect, effect->highest, effect->lowest) + 0.03);
    }
    assert_int_equal(effect_of(effects, SCHEDULERS)->highest, 3);
    for (size_t i = IDLE_A; i < COLUMN_COUNT; i++)
      if (i != POLICY) assert_idle(effects, i);
    assert_true(effects.error > 0.04 && effects.error < 0.1 && effects.explained > 0.98);
  }
}

// The slower of two bottlenecks decides.
static double roofline(const double *v) { return log(fmin(v[SMS], 2 * v[DRAM])); }

static void test_bottlenecks_interact(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < random_seed_count(2); seed++) {
    Effects effects = sample(seed, 80, roofline, 0);
    assert_true(effect_of(effects, SMS)->is_supported && effect_of(effects, SMS)->interacts);
    assert_true(effect_of(effects, DRAM)->is_supported && effect_of(effects, DRAM)->interacts);
    for (size_t i = SCHEDULERS; i < COLUMN_COUNT; i++) assert_idle(effects, i);
  }
}

static double nothing(const double *v) { return 0 * v[0]; }

static void test_noise_has_no_effects(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < random_seed_count(8); seed++) {
    Effects effects = sample(seed, 12 + 8 * (seed % 8), nothing, seed ? 1 : 0);
    for (size_t i = 0; i < effects.count; i++)
      if (effects.list[i].is_supported || effects.list[i].interacts)
        fail_msg("with seed %d, %s has a false effect", (int)seed, factor_name(effects.list[i].factor));
    assert_true(effects.fitted_rows < 30 || effects.explained < 0.4);
  }
}

static void test_few_rows_support_nothing(void **state) {
  (void)state;
  for (size_t rows = 1; rows < EFFECTS_LEAST_ROWS; rows++) {
    Effects effects = sample(rows, rows, additive, 0);
    for (size_t i = 0; i < effects.count; i++) assert_false(effects.list[i].is_supported);
  }
}

static void test_portable_functions_agree_with_the_library(void **state) {
  (void)state;
  for (int i = -300; i <= 300; i++) {
    double x = i / 10.0;
    double below = erfc(-x / 4 * M_SQRT1_2) / 2;
    assert_true(fabs(portable_exp(x) / exp(x) - 1) < 1e-14);
    assert_true(fabs(portable_log(exp(x)) - x) < 1e-14);
    assert_true(fabs(portable_decay(fabs(x)) - exp(-fabs(x))) < 1e-12);
    assert_true(fabs(normal_below(x / 4) - below) < 1e-7);
    assert_true(fabs(normal_shortfall(x / 4) / (x / 4 * below + exp(-x * x / 32) / sqrt(2 * M_PI)) - 1) < 0.02);
  }
}

// A search that is begun on one host may be resumed on another, so not even the last bit may depend on the compiler,
// its flags or the CPU. A change to the model needs new figures here.
static void test_the_bits_are_the_same_everywhere(void **state) {
  (void)state;
  enum { COUNT = 37, WIDTH = 3 };
  Random random = random_from(1);
  double inputs[COUNT * WIDTH];
  double response[COUNT];
  double link[COUNT];
  for (size_t i = 0; i < COUNT; i++) {
    double *design = inputs + i * WIDTH;
    design[0] = random_below(&random, 3);
    for (size_t j = 1; j < WIDTH; j++) design[j] = scale_place(scale_make(1, 1, 99), random_between(&random, 1, 99));
    response[i] = portable_log(2 + design[0] + portable_exp(design[1] * design[2]));
  }
  Examples examples = {COUNT - 1, inputs + WIDTH, response + 1};
  Tuning tuning = tuning_start(&arena, (InputKinds){WIDTH, (bool[]){true, false, false}});
  tuning_improve(&arena, &tuning, examples, 10, 0.5);
  Process process = process_fit(&arena, &tuning, examples);
  double mean = process_mean(&process, inputs, link);
  double shortfall = normal_shortfall((response[0] - mean) / sqrt(process_variance(&process, inputs, link)));
  assert_true(fabs(mean - response[0]) < 0.05);
  assert_string_equal(arena_printf(&arena, "%a %a", mean, shortfall), "0x1.286100d2e1216p+0 0x1.d1972fcc01c5ep-2");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_effects_are_ranked_and_none_is_false),
                                     cmocka_unit_test(test_bottlenecks_interact),
                                     cmocka_unit_test(test_noise_has_no_effects),
                                     cmocka_unit_test(test_few_rows_support_nothing),
                                     cmocka_unit_test(test_the_bits_are_the_same_everywhere),
                                     cmocka_unit_test(test_portable_functions_agree_with_the_library)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
