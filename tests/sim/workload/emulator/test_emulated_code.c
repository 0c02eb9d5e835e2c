// A few instructions at a time, written by hand: the order in which lanes run, calls, and all that is refused.
#include "tests/sim/workload/emulator/recorded.h"

#include "sim/base/bits.h"
#include <fenv.h>
#include <stdio.h>

static Rig rig;
static Listing *listing;
static uint32_t out[64];
static uint32_t in[16];

static int close_listing(void **state) {
  (void)state;
  listing_close(listing);
  listing = NULL;
  return 0;
}

// The instructions are parted by semicolons, and the first has the pc 0x40. Before them R0 is the lane, R2:R3 its own
// word of `out`, and R4:R5 the address of `in`.
static void prepare(const char *instructions) {
  char all[2048], text[4096] = "code for sm_90\nFunction : k\n";
  snprintf(all, sizeof all,
           "S2R R0, SR_TID.X; LDC.64 R2, c[0x0][0x210]; IMAD.WIDE R2, R0, 0x4, R2; LDC.64 R4, c[0x0][0x218]; %s",
           instructions);
  uint32_t pc = 0;
  for (const char *next = strtok(all, ";"); next; next = strtok(NULL, ";"), pc += INSTRUCTION_BYTES)
    snprintf(text + strlen(text), sizeof text - strlen(text), "/*%04x*/ %s ;\n", pc, next);
  close_listing(NULL);
  assert_non_null(listing = listing_read(scratch_file("k.sass", text), &rig.error));
  memset(out, 0, sizeof out);
  memset(in, 0, sizeof in);
  rig_prepare(&rig, listing_function(listing, "k"), out, sizeof out, in, sizeof in);
  rig.launch.instruction_budget = 100000;
}

static void run(void) {
  if (!rig_run(&rig)) fail_msg("%s", rig.error.message);
}

// Such as "50:32 60:8", for the pcs from 0x50 on, with their lanes.
static const char *issues(void) {
  static char text[512];
  Workload workload;
  uint32_t shift;
  run_recorded(&rig, &workload);
  const Kernel *kernel = workload.program.launches;
  *text = '\0';
  for (const Step *step = kernel->steps + kernel_block(kernel, 0, &shift)->steps + 5; step_lanes(*step) != STEP_END;
       step++)
    snprintf(text + strlen(text), sizeof text - strlen(text), "%s%x:%u", *text ? " " : "",
             kernel->instructions[step_index(*step)].pc, step_lanes(*step));
  workload_close(&workload);
  return text;
}

static void the_side_with_fewer_lanes_runs_first(void **state) {
  (void)state;
#define TWO_SIDES "BSSY B0, 0xa0; @P0 BRA 0x80; BRA 0x90; NOP; BSYNC B0; EXIT"
  prepare("ISETP.LT.AND P0, PT, R0, 0x8, PT;" TWO_SIDES);
  assert_string_equal(issues(), "50:32 60:8 80:8 90:8 70:24 90:24 a0:32");
  prepare("ISETP.LT.AND P0, PT, R0, 0x10, PT;" TWO_SIDES);
  assert_string_equal(issues(), "50:32 60:16 70:16 90:16 80:16 90:16 a0:32");
}

static void nobody_awaits_lanes_that_have_left(void **state) {
  (void)state;
  prepare("ISETP.LT.AND P0, PT, R0, 0x8, PT; BSSY B0, 0x90; @P0 BRA 0xa0; @P0 EXIT; BSYNC B0; EXIT; BREAK B0; EXIT");
  assert_string_equal(issues(), "50:32 60:8 a0:8 b0:8 70:0 80:24 90:24");
}

static void a_warp_in_two_parts_arrives_once_at_a_barrier(void **state) {
  (void)state;
  prepare("ISETP.LT.AND P0, PT, R0, 0x8, PT; @P0 BRA 0x80; BAR.SYNC 0x0; EXIT; BAR.SYNC 0x0; EXIT");
  assert_string_equal(issues(), "50:8 80:8 60:0 70:24 90:8");
}

static void each_lane_jumps_by_its_own_register(void **state) {
  (void)state;
  prepare("LOP3.LUT R6, R0, 0x3, RZ, 0xc0, !PT; LEA R6, R6, 0x70, 0x4; BRX R6 -0x70;"
          "IADD3 R7, R7, 0x1, RZ; IADD3 R7, R7, 0x1, RZ; IADD3 R7, R7, 0x1, RZ; STG.E [R2.64], R7; EXIT");
  run();
  for (uint32_t i = 0; i < WARP_LANES; i++) assert_int_equal(out[i], 3 - i % 4);
}

static void predicates_go_to_a_register_and_back(void **state) {
  (void)state;
  prepare("R2P PR, R0, 0x1e; MOV R6, 0x55; P2R.B1 R6, PR, R6, 0x7f; STG.E [R2.64], R6; EXIT");
  run();
  for (uint32_t i = 0; i < WARP_LANES; i++) assert_int_equal(out[i], (i & 0x1e) << 8 | 0x55);
}

static void a_uniform_register_is_written_for_lanes_that_do_not_run(void **state) {
  (void)state;
  prepare("ISETP.GE.AND P0, PT, R0, 0x5, PT; @P0 R2UR UR4, R0; UIADD3 UR4, UR4, 0x2, URZ; MOV R6, UR4; STG.E [R2.64], "
          "R6; EXIT");
  run();
  for (uint32_t i = 0; i < WARP_LANES; i++) assert_int_equal(out[i], 7);
}

static bool answer_call(void *context, HostCall call, const Caller *caller, uint64_t *result, Error *error) {
  uint32_t word;
  (void)context;
  assert_false(emulator_read(caller, RIG_SECOND + sizeof in - 3, &word, sizeof word));
  assert_true(emulator_read(caller, caller->arguments[1], &word, sizeof word));
  *result = word + 100 * caller->thread[0];
  return call == HOST_CALL_VPRINTF || error_set(error, "no");
}

static void the_host_reads_a_callers_stack_and_answers(void **state) {
  (void)state;
#define CALL_OF(number)                                                                                                \
  "LDC R1, c[0x0][0x28]; IADD3 R6, R1, -0x8, RZ; STL [R6], R0; LDC R7, c[0x0][0x24]; MOV R8, " number ";"              \
  "MOV R9, 0x7e02; CALL.ABS.NOINC R8; STG.E [R2.64], R4; EXIT"
  prepare(CALL_OF("0x0"));
  rig.device.call = answer_call;
  run();
  for (uint32_t i = 0; i < WARP_LANES; i++) assert_int_equal(out[i], 101 * i);
  prepare(CALL_OF("0x1"));
  rig.device.call = answer_call;
  assert_false(rig_run(&rig));
  assert_contains(rig.error.message, "no, at pc 0xa0 (CALL.ABS.NOINC R8) of k, in thread (0,0,0) of block (0,0,0)");
}

static void an_access_near_a_buffer_warns(void **state) {
  (void)state;
  prepare("MOV R6, 0x7; STG.E [R4.64+0x40], R6; LDG.E R6, [R4.64+0x40]; STG.E [R2.64], R6; EXIT");
  out[0] = 1;
  run();
  assert_contains(rig.report.warning.message, "a write of 4 bytes is at offset 64 of a buffer of 64 bytes, at pc 0x50");
  assert_int_equal(out[0], 0);
  prepare("MOV R6, 0x7; STG.E [R4.64+0x3c], R6; LDG.E R6, [R4.64+0x3c]; STG.E [R2.64], R6; EXIT");
  rig.buffers[1].size -= rig.buffers[1].padding = 4;
  run();
  assert_contains(rig.report.warning.message, "offset 60 of a buffer of 60 bytes");
  assert_int_equal(out[0], 7);
  prepare("LDG.E R6, [R4.64+-0x4]; EXIT");
  run();
  assert_contains(rig.report.warning.message, "a read of 4 bytes is at offset -4");
  prepare("LDS R6, [R0.X4+0xf84]; EXIT");
  run();
  assert_contains(rig.report.warning.message, "at 0x1000 is outside the 4096 bytes of shared memory");
  assert_contains(rig.report.warning.message, "thread (31,0,0)");
}

static void what_cannot_run_is_named(void **state) {
  static const char *const cases[][2] = {
      {"FROB R1, R2", "does not know the instruction FROB, at pc 0x40 (FROB R1, R2) of k"},
      {"FROB", "compile with -lineinfo"},
      {"FADD.FTZ.ODD R1, R2, R3", "does not know the modifier .ODD in FADD.FTZ.ODD"},
      {"FADD.RM.RP R1, R2, R3", "does not know the modifier .RP"},
      {"ISETP.LT P0, PT, R1, R2, PT", "knows ISETP.LT only with more modifiers"},
      {"IADD3 R1, |R2|, R3, RZ", "does not know IADD3 with such operands"},
      {"MOV R1, R2, R3", "does not know MOV with such operands"},
      {"MOV R1, cx[UR4][0x0]", "does not know the operand 'cx[UR4][0x0]'"},
      {"S2R R1, SR_PM0", "(S2R R1, SR_PM0)"},
      {"MOV R1, c[0x0][0x1f0]", "has no value for this constant"},
      {"LDC R1, c[0x3][R0]", "has no value for this constant"},
      {"SULD.D.BA.2D R1, [R2], 0x0, 0x58", "has no surfaces"},
      {"UCGABAR_ARV", "has no block clusters"},
      {"LDG.E R6, [R4.64+0x100000]", "a read of 4 bytes at 0x200040100000 is far outside any buffer"},
      {"STG.E [RZ.64], R0", "a write of 4 bytes at 0x0 is far outside any buffer"},
      {"LDG.E.64 R6, [R2.64]",
       "at 0x200000000004 is not aligned, at pc 0x40 (LDG.E.64 R6, [R2.64]) of k, in thread (1,"},
      {"STS [0x100000], R0", "far outside the 4096 bytes of shared memory"},
      {"STL [RZ], R0", "beyond the greatest stack"},
      {"BRX R0 0x1", "a jump goes to 0x51"},
      {"CALL.ABS.NOINC R4", "calls a function at 0x200040000000"},
      {"BPT.TRAP 0x1", "has reached a trap"},
      {"NOP", "runs past the end of the code"},
      {"BRA 0x40", "may never end: no block has ended within 100000 warp instructions, at pc 0x40"},
      {"ISETP.LT.AND P0, PT, R0, 0x20, PT; @P0 BAR.SYNC 0x1; BAR.SYNC 0x2; EXIT", "never ends: barrier 2 waits for"},
      {"ISETP.LT.AND P0, PT, R0, 0x8, PT; @P0 WARPSYNC.ALL; BAR.SYNC 0x0; EXIT", "never ends: lanes 0x000000ff wait"},
  };
  (void)state;
  for (size_t i = 0; i < LENGTH(cases); i++) {
    prepare(cases[i][0]);
    rig.launch.block[0] = 64;
    assert_false(rig_run(&rig));
    assert_contains(rig.error.message, cases[i][1]);
  }
  prepare("@P1 FROB R1; EXIT; FROB R1");
  run();
  rig.launch.block[0] = 1025;
  assert_false(rig_run(&rig));
  assert_contains(rig.error.message, "a block of (1025,1,1) threads");
}

static void the_callers_rounding_neither_counts_nor_changes(void **state) {
  (void)state;
  prepare("MOV R6, 0x3f800000; MOV R7, 0x30000000; FADD R6, R6, R7; STG.E [R2.64], R6; EXIT");
  fesetround(FE_UPWARD);
  run();
  assert_int_equal(fegetround(), FE_UPWARD);
  fesetround(FE_TONEAREST);
  assert_int_equal(out[0], 0x3f800000);
}

static void a_broken_listing_names_its_line(void **state) {
  static const char *const cases[][2] = {
      {"hello\n", "k.sass: is not what 'cuobjdump -sass' prints"},
      {"code for sm_70\n", "k.sass:1: the code is for sm_70, and the emulator runs sm_75 to sm_90"},
      {"code for sm_80\n/*0000*/ NOP;\n", "k.sass:2: an instruction comes before"},
      {"code for sm_80\nFunction : k\n/*0010*/ NOP;\n", "k.sass:3: the pc should be 0x0"},
      {"code for sm_80\nFunction : k\n/*0000*/ MOV R1,\n", "k.sass:3: the instruction does not end with a semicolon"}};
  (void)state;
  for (size_t i = 0; i < LENGTH(cases); i++) {
    assert_null(listing_read(scratch_file("k.sass", cases[i][0]), &rig.error));
    assert_contains(rig.error.message, cases[i][1]);
  }
  prepare("EXIT");
  assert_false(listing_add_lines(
      listing, scratch_file("k.lines", ".text.k:\n//## File \"k.cu\", line 3\n/*0100*/ NOP;\n"), &rig.error));
  assert_contains(rig.error.message, "k.lines:3: the pc lies beyond the code of k");
}

static void a_convergence_barrier_moves_to_another(void **state) {
  (void)state;
  prepare("BMOV.32 B0, 0x7; BMOV.32.CLEAR B1, B0; BMOV.32 R6, B0; BMOV.32 R7, B1; IMAD R6, R6, 0x10, R7;"
          "STG.E [R2.64], R6; EXIT");
  run();
  assert_int_equal(out[0], 7);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_side_with_fewer_lanes_runs_first),
                                     cmocka_unit_test(nobody_awaits_lanes_that_have_left),
                                     cmocka_unit_test(a_warp_in_two_parts_arrives_once_at_a_barrier),
                                     cmocka_unit_test(each_lane_jumps_by_its_own_register),
                                     cmocka_unit_test(predicates_go_to_a_register_and_back),
                                     cmocka_unit_test(a_convergence_barrier_moves_to_another),
                                     cmocka_unit_test(a_uniform_register_is_written_for_lanes_that_do_not_run),
                                     cmocka_unit_test(the_host_reads_a_callers_stack_and_answers),
                                     cmocka_unit_test(an_access_near_a_buffer_warns),
                                     cmocka_unit_test(what_cannot_run_is_named),
                                     cmocka_unit_test(the_callers_rounding_neither_counts_nor_changes),
                                     cmocka_unit_test(a_broken_listing_names_its_line)};
  return cmocka_run_group_tests(tests, NULL, close_listing);
}
