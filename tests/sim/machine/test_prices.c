// Holds area and energy to prices.def: each parameter is moved, and its price must move as its line says.
#include "tests/sim/machine/fixture.h"

#include "sim/machine/area.h"
#include "sim/machine/price.h"
#include "sim/metrics/energy.h"
#include <math.h>

// An H100 in which every part exists and no two share hardware.
static Machine with_every_part(void) {
  Machine machine = machine_named("h100");
  machine.l1_unified = 0;
  machine.l1_bank_bytes_per_clock = 256;
  machine.imul_shares = machine.fp16_shares = LENDER_NONE;
  machine.shift_lanes = machine.compare_lanes = 32;
  return machine;
}

// Of a million cycles at 1980 MHz, with the same work on any machine.
static double energy_of(Machine machine) {
  Result result = {.cycles = (uint64_t)(1e6 * machine.clock_mhz / 1980)};
  result.counters.class_instructions[CLASS_FP32] = 100000000;
  result.counters.class_lanes[CLASS_FP32] = result.counters.class_instructions[CLASS_FP32] * WARP_LANES;
  result.counters.l2_read_sectors = 50000000;
  return energy_uj(&machine, &result);
}

static double area_of(Machine machine) { return area_mm2(&machine); }

typedef struct {
  Machine less;
  Machine more;
} Change;

// From a parameter's value to twice that, or from half of it if it is at its most. Words go from the first to the last.
static Change change_of(const Param *param) {
  Change change = {with_every_part(), with_every_part()};
  if (param->kind == VALUE_WORD) {
    machine_assign(&change.less, param, value_of_word(param->words[0]));
    machine_assign(&change.more, param, value_of_word(param->words[(size_t)param->most]));
    return change;
  }
  double value = value_as_real(machine_get(&change.less, param));
  if (value == param->most)
    change.less = machine_with(change.less, param->name, floor(value / 2));
  else
    change.more = machine_with(change.more, param->name, fmin(fmax(2 * value, value + 1), param->most));
  return change;
}

static void each_priced_parameter_moves_its_price(void **state) {
  (void)state;
  for (const Param *param = machine_params; param < machine_params + machine_param_count; param++) {
    Price price = price_of(param);
    if (price == PRICE_UNLISTED) fail_msg("%s needs a line in sim/machine/prices.def", param->name);
    if (price == PRICE_UNPRICED || price == PRICE_NO_HARDWARE) continue;
    Change change = change_of(param);
    Machine cheap = price == PRICE_SHARING ? change.more : change.less;
    Machine dear = price == PRICE_SHARING ? change.less : change.more;
    if (energy_of(dear) <= energy_of(cheap)) fail_msg("%s takes no energy", param->name);
    if (price == PRICE_ENERGY ? area_of(dear) != area_of(cheap) : area_of(dear) <= area_of(cheap))
      fail_msg("the area does not follow %s as prices.def says", param->name);
  }
}

// prices.def gives the reason for each.
static bool moves_prices_without_paying(const Param *param) {
  const char *const names[] = {"reference_clock_mhz", "reference_l2_clock_mhz", "issue_period", "l2_partitions"};
  for (size_t i = 0; i < LENGTH(names); i++)
    if (!strcmp(names[i], param->name)) return true;
  return false;
}

static void an_unpriced_parameter_moves_none(void **state) {
  (void)state;
  for (const Param *param = machine_params; param < machine_params + machine_param_count; param++) {
    if (price_of(param) != PRICE_UNPRICED || moves_prices_without_paying(param)) continue;
    Change change = change_of(param);
    if (area_of(change.less) != area_of(change.more) || energy_of(change.less) != energy_of(change.more))
      fail_msg("%s has a price, which prices.def denies", param->name);
  }
}

static void no_limit_costs_at_least_what_an_h100_has(void **state) {
  (void)state;
  Machine h100 = machine_named("h100");
  for (const Param *param = machine_params; param < machine_params + machine_param_count; param++)
    if (price_of(param) == PRICE_AREA_UNLESS_0 && area_of(machine_with(h100, param->name, 0)) < area_of(h100))
      fail_msg("%s=0 saves area", param->name);
}

// One channel balances itself perfectly, which makes it faster than many.
static void a_few_wide_dram_channels_cost_more_than_many_narrow_ones(void **state) {
  (void)state;
  Machine h100 = machine_named("h100");
  assert_true(area_of(machine_with(h100, "dram_channels", 1)) > area_of(h100) + 50);
  assert_true(area_of(machine_with(h100, "dram_channels", 80)) < area_of(h100));
}

static void the_clock_of_l2_sets_its_voltage_and_above_its_own_takes_area(void **state) {
  (void)state;
  Machine h100 = machine_with(machine_named("h100"), "static_w_per_mm2", 0);
  Machine slower = machine_with(h100, "l2_clock_mhz", h100.l2_clock_mhz / 2);
  Result reads = {.counters.l2_read_sectors = 1000000};
  assert_true(area_of(slower) == area_of(h100));
  assert_true(fabs(energy_uj(&slower, &reads) / energy_uj(&h100, &reads) - 0.8 * 0.8) < 1e-9);
  Machine faster = machine_doubled(h100, "l2_clock_mhz");
  assert_true(energy_uj(&faster, &reads) > 1.4 * 1.4 * energy_uj(&h100, &reads));
  assert_true(area_of(faster) > area_of(machine_doubled(h100, "l2_bytes_per_clock")));
}

static void each_way_adds_its_tag_to_the_energy_of_a_lookup(void **state) {
  (void)state;
  Machine h100 = machine_with(machine_named("h100"), "static_w_per_mm2", 0);
  Machine wide_l1 = machine_doubled(h100, "l1_ways"), wide_l2 = machine_doubled(h100, "l2_ways");
  Result l1_reads = {.counters.l1_load_sectors = 1000000}, l2_reads = {.counters.l2_read_sectors = 1000000};
  assert_true(fabs(energy_uj(&wide_l1, &l1_reads) / energy_uj(&h100, &l1_reads) - 1.1) < 1e-9);
  assert_true(fabs(energy_uj(&wide_l2, &l2_reads) / energy_uj(&h100, &l2_reads) - 1.05) < 1e-3); // the die grows too
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(each_priced_parameter_moves_its_price),
                                     cmocka_unit_test(an_unpriced_parameter_moves_none),
                                     cmocka_unit_test(no_limit_costs_at_least_what_an_h100_has),
                                     cmocka_unit_test(a_few_wide_dram_channels_cost_more_than_many_narrow_ones),
                                     cmocka_unit_test(the_clock_of_l2_sets_its_voltage_and_above_its_own_takes_area),
                                     cmocka_unit_test(each_way_adds_its_tag_to_the_energy_of_a_lookup)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
