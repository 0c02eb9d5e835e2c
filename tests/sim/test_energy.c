// Holds the price list to an H100's measured power: first at the measured rates, so that timing plays no part, and
// then through the engine.
#include "tests/sim/machine/fixture.h"

#include "sim/engine/simulate.h"
#include "sim/metrics/energy.h"
#include "sim/workload/workload.h"
#include <math.h>
#include <stdio.h>

// What a benchmark does for each instruction that it counts.
typedef struct {
  const char *op;
  Class kind;
  double integer_instructions, wavefronts, l1_sectors, l2_reads, l2_writes, tensor_multiplies;
} Work;

static const Work works[] = {{"sleep", .kind = CLASS_NOP},
                             {"fp32", .kind = CLASS_FP32},
                             {"fp32_3", .kind = CLASS_FP32},
                             {"int", .kind = CLASS_SHIFT},
                             {"imul", .kind = CLASS_IMUL},
                             {"fp16", .kind = CLASS_FP16},
                             {"fp64", .kind = CLASS_FP64},
                             {"sfu", .kind = CLASS_SFU},
                             {"shuffle", .kind = CLASS_SHUFFLE},
                             {"tensor", CLASS_TENSOR, .tensor_multiplies = 16 * 8 * 16},
                             {"shared", CLASS_SHARED_LOAD, .wavefronts = 1},
                             {"l1_load", CLASS_GLOBAL_LOAD, 0.5, .l1_sectors = 4},
                             {"global", CLASS_GLOBAL_LOAD, 3, .l1_sectors = 4, .l2_reads = 4},
                             {"store", CLASS_GLOBAL_STORE, 4, .l1_sectors = 4, .l2_writes = 4}};

// One second of `op`, at `rate` thousand million warp instructions a second.
static Result second_of(const char *op, double rate, double lanes, double sms, bool from_dram) {
  const Work *work = works;
  while (strcmp(work->op, op) != 0) assert_true(++work < works + LENGTH(works));
  double count = rate * 1e9, cycles = 1980e6;
  Result result = {.cycles = (uint64_t)cycles, .sm_cycles = (uint64_t)(cycles * sms)};
  Counters *counted = &result.counters;
  counted->class_instructions[work->kind] = (uint64_t)count;
  counted->class_lanes[work->kind] = (uint64_t)(count * lanes);
  counted->class_instructions[CLASS_INT] = (uint64_t)(count * work->integer_instructions);
  counted->class_lanes[CLASS_INT] = (uint64_t)(count * work->integer_instructions * lanes);
  counted->shared_wavefronts = (uint64_t)(count * work->wavefronts);
  *(work->l2_writes > 0 ? &counted->l1_store_sectors : &counted->l1_load_sectors) =
      (uint64_t)(count * work->l1_sectors);
  counted->l2_read_sectors = (uint64_t)(count * work->l2_reads);
  counted->l2_write_sectors = (uint64_t)(count * work->l2_writes);
  counted->dram_read_bytes = from_dram * counted->l2_read_sectors * SECTOR_BYTES;
  counted->dram_write_bytes = from_dram * counted->l2_write_sectors * SECTOR_BYTES;
  result.unit_work[UNIT_tensor] = count * work->tensor_multiplies;
  return result;
}

static double joules(Machine machine, Result result) { return energy_uj(&machine, &result) / 1e6; }

static Machine measured_h100(void) { return machine_with(machine_named("h100"), "clock_mhz", 1980); }

typedef struct {
  double sum, worst, count;
} Errors;

static void add_error(Errors *errors, const char *row, double watts, double measured) {
  double off = watts / measured - 1;
  print_message("%-76s %6.1f W %+5.1f%%\n", row, watts, 100 * off);
  *errors = (Errors){errors->sum + fabs(off), fmax(errors->worst, fabs(off)), errors->count + 1};
}

static void assert_errors(Errors errors, double mean, double worst) {
  print_message("mean error %.1f%%, worst %.1f%%\n", 100 * errors.sum / errors.count, 100 * errors.worst);
  assert_true(errors.sum / errors.count < mean && errors.worst < worst);
}

static void busy_sms_draw_the_measured_power(void **state) {
  (void)state;
  Arena arena = {0};
  Errors errors = {0};
  for (char *rows = csv_rows(&arena, "tests/validation/h100/power.csv"); *rows;) {
    char op[32], *row = strsep(&rows, "\n");
    double kib, rate, watts;
    assert_int_equal(sscanf(row, "%31[^,],%*d,%lf,%*d,%lf,%lf", op, &kib, &rate, &watts), 4);
    add_error(&errors, row, joules(measured_h100(), second_of(op, rate, 32, 132, kib > 65536)), watts);
  }
  assert_errors(errors, 0.025, 0.07);
  arena_free(&arena);
}

// This board sleeps at 119 to 128 W as it warms up, the first at 134 to 137 W. That difference is taken off.
static void idle_lanes_and_other_units_draw_the_measured_power(void **state) {
  (void)state;
  Arena arena = {0};
  Errors errors = {0};
  for (char *rows = csv_rows(&arena, "tests/validation/power/activity.csv"); *rows;) {
    char op[32], *row = strsep(&rows, "\n");
    double sms, lanes, kib, rate, watts;
    assert_int_equal(sscanf(row, "%31[^,],%lf,%*d,%lf,%lf,%*d,%lf,%lf", op, &sms, &lanes, &kib, &rate, &watts), 6);
    add_error(&errors, row, joules(measured_h100(), second_of(op, rate, lanes, sms, kib > 65536)) - 12, watts);
  }
  assert_errors(errors, 0.05, 0.12);
  arena_free(&arena);
}

static void apply_setting(char *setting, const Workload *workload, Value *values, Machine *machine) {
  const char *name = strsep(&setting, "=");
  Value value = {VALUE_WORD, .word = setting};
  int64_t integer;
  if (text_to_integer(setting, &integer)) value = (Value){VALUE_INTEGER, .integer = integer};
  size_t i = 0;
  while (i < workload->param_count && strcmp(workload->params[i].name, name) != 0) i++;
  if (i < workload->param_count)
    values[i] = value;
  else
    *machine = machine_with(*machine, name, (double)value.integer);
}

static double simulated_watts(Arena *arena, const char *kernel, char *settings) {
  Machine machine = measured_h100();
  Workload workload;
  Program program;
  Result result = {0};
  Error error;
  if (!workload_open(&workload, arena_printf(arena, "tests/validation/power/%s.wfk", kernel), &error))
    fail_msg("%s", error.message);
  Value *values = arena_alloc(arena, workload.param_count, sizeof *values);
  while (settings) apply_setting(strsep(&settings, " "), &workload, values, &machine);
  if (!workload_build(&workload, values, arena, &program, &error) ||
      !simulate(&machine, &program, NULL, &result, &error))
    fail_msg("%s", error.message);
  assert_int_equal(result.status, STATUS_OK);
  workload_close(&workload);
  return energy_uj(&machine, &result) * machine.clock_mhz / (double)result.cycles;
}

static void the_simulated_benchmarks_draw_the_measured_power(void **state) {
  (void)state;
  Arena arena = {0};
  Errors errors = {0};
  for (char *rows = csv_rows(&arena, "tests/validation/power/measured.csv"); *rows;) {
    char kernel[32], settings[128], *row = strsep(&rows, "\n");
    double watts;
    assert_int_equal(sscanf(row, "%*[^,],%*[^,],%31[^,],%127[^,],%lf", kernel, settings, &watts), 3);
    add_error(&errors, row, simulated_watts(&arena, kernel, settings), watts);
  }
  // The worst is dram_2, whose two warps read DRAM a quarter slower here than on the card, and so draw less.
  assert_errors(errors, 0.04, 0.2);
  arena_free(&arena);
}

static void an_idle_lane_and_an_empty_sm_cost_less_but_not_nothing(void **state) {
  (void)state;
  Machine h100 = measured_h100();
  const Result rising[] = {{0},
                           second_of("sleep", 0, 32, 1, false),
                           second_of("sleep", 0, 32, 132, false),
                           second_of("fp32", 100, 0, 132, false),
                           second_of("fp32", 100, 16, 132, false),
                           second_of("fp32", 100, 32, 132, false),
                           second_of("fp32", 200, 16, 132, false)};
  for (size_t i = 1; i < LENGTH(rising); i++) assert_true(joules(h100, rising[i]) > joules(h100, rising[i - 1]));
}

static void a_bigger_cache_costs_more_for_each_access(void **state) {
  (void)state;
  Machine h100 = machine_with(measured_h100(), "static_w_per_mm2", 0);
  Result l1 = second_of("l1_load", 100, 32, 132, false), l2 = second_of("global", 10, 32, 132, false);
  l2.counters.l1_load_sectors = 0;
  assert_true(joules(machine_doubled(h100, "l1_kib"), l1) > 1.05 * joules(h100, l1));
  assert_true(joules(machine_doubled(h100, "l2_kib"), l2) > 1.05 * joules(h100, l2));
}

// Busy SMs pay for the voltage, idle ones for the time.
static void the_same_work_costs_more_at_a_far_higher_or_lower_clock(void **state) {
  (void)state;
  Machine h100 = measured_h100();
  Result work = second_of("fp32", 1000, 32, 132, false);
  assert_true(joules(machine_doubled(h100, "clock_mhz"), work) > 1.3 * joules(h100, work));
  assert_true(joules(machine_with(h100, "clock_mhz", 1400), work) < joules(h100, work));
  assert_true(joules(machine_with(h100, "clock_mhz", 100), work) > joules(h100, work));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(busy_sms_draw_the_measured_power),
                                     cmocka_unit_test(idle_lanes_and_other_units_draw_the_measured_power),
                                     cmocka_unit_test(the_simulated_benchmarks_draw_the_measured_power),
                                     cmocka_unit_test(an_idle_lane_and_an_empty_sm_cost_less_but_not_nothing),
                                     cmocka_unit_test(a_bigger_cache_costs_more_for_each_access),
                                     cmocka_unit_test(the_same_work_costs_more_at_a_far_higher_or_lower_clock)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
