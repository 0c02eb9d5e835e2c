// A fit does not simulate a row for a parameter whose part of the machine the row does not use. That must lose nothing.
#include "driver/farm/fit/trials.h"
#include "tests/support/support.h"

static const char TABLE[] = "workload,op,warps,blocks,length,size,m,n,k,cycles\n"
                            "chain,fp32,1,,8,,,,,100\n"
                            "chain,int+imul,8,,8,,,,,100\n"
                            "chain,fp64+sfu,8,3,8,,,,,100\n"
                            "chain,shared,32,9,8,,,,,100\n"
                            "chain,shuffle,,,8,,,,,100\n"
                            "chase,,,,16,,,,,100\n"
                            "reduction,,,4,4,,,,,100\n"
                            "matmul,,,,,32,,,,100\n"
                            "ws_gemm,,,,,,128,256,64,100\n";

static double error_of(Runner *runner, Arena *arena, Trial trial, Uses *uses) {
  Batch batch = {.machine = runner->measured->space.inputs.archs.items->machine};
  Error error;
  *VECTOR_ADD(arena, batch.trials, 1) = trial;
  assert_true(trials_run(runner, arena, &batch, &error));
  *uses = trials_uses(runner, &batch, 0);
  return *trials_errors(runner, &batch, 0);
}

static void unused_parameters_have_no_effect(void **state) {
  (void)state;
  Arena arena = {0};
  Measured measured;
  Origins origins;
  VariedSet set = {0};
  Error error;
  const char *base = scratch_file("base.yaml", "base: h100\nsms: 2\nl2_kib: 512\n");
  if (!measured_read(&arena, scratch_file("measured.csv", TABLE), base, &measured, &error) ||
      !origins_read(&arena, base, &origins, &error) ||
      !varied_choose(&arena, (Texts){0}, &measured, &origins, &set, &error))
    fail_msg("%s", error.message);
  Ranks ranks = {.count = 1};
  Runner runner = trials_start(&ranks, 1, &measured);
  size_t skipped = 0;
  for (size_t row = 0; row < measured.row_count; row++) {
    Uses uses, unused;
    double before = error_of(&runner, &arena, (Trial){.row = row, .param = TRIAL_UNCHANGED}, &uses);
    for (const Varied *varied = set.items; varied < set.items + set.count; varied++) {
      if (uses >> varied->use & 1) continue;
      Trial slowest = {row, (uint64_t)(varied->param - machine_params),
                       varied->slower > 0 ? varied->high : varied->low};
      if (error_of(&runner, &arena, slowest, &unused) != before)
        fail_msg("%s changes %s", varied->param->name, measured_describe(&arena, &measured, row));
      skipped++;
    }
  }
  assert_true(skipped > measured.row_count * set.count / 2);
  measured_close(&measured);
  arena_free(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(unused_parameters_have_no_effect)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
