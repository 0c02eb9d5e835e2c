// How the lines of Hopper's products, copies, mbarriers and named barriers are read, in each tracer's form.
#include "tests/sim/workload/async_traces.h"

static void an_opcode_gives_a_products_work_and_operands(void **state) {
  (void)state;
  const struct {
    const char *line;
    uint32_t work;
    uint32_t shared_bytes;
    uint16_t a_registers;
  } cases[] = {{ALL "1 R24 HGMMA.64x128x16.F32.BF16 1 R24 0 0 0 0 Val 1 0\n", 16 * 128 * 16, 1024 + 512, 0},
               {ALL "1 R24 HGMMA.64x128x16.F32 1 R255 0 0 0 0 Val 1 0\n", 16 * 128 * 16, 1024 + 512, 0},
               {ALL "1 R56 HGMMA.64x64x16.F32.BF16 2 R100 R56 1 0 0 0 Val 1 0\n", 16 * 64 * 16, 512, 4},
               {ALL "1 R24 HGMMA.64x64x8.F32.TF32 1 R24 0 0 0 0 Val 1 0\n", 16 * 64 * 16, 512 + 512, 0},
               {ALL "1 R24 QGMMA.64x64x32.F32.E4M3.E4M3 1 R24 0 0 0 0 Val 1 0\n", 16 * 64 * 16, 512 + 512, 0}};
  for (size_t i = 0; i < LENGTH(cases); i++) {
    const Instruction *product = first_issue(cases[i].line).instruction;
    assert_int_equal(product->kind, CLASS_WGMMA);
    assert_int_equal(product->flags, 0);
    assert_int_equal(product->work, cases[i].work);
    assert_int_equal(product->amount, cases[i].shared_bytes);
    assert_int_equal(product->sources[0].count, cases[i].a_registers);
  }
}

#define AWAIT_GROUPS(left) ALL "0 WARPGROUP.DEPBAR.LE 0 0 " left "\n"

// A product takes 64 cycles, and 40 more until its result is there.
static void the_commit_flag_closes_a_group_or_else_each_wait_does(void **state) {
  (void)state;
  Result result = run_trace(
      trace_of(PRODUCT("0 0 0 0") PRODUCT("1 0 0 0") PRODUCT("1 0 0 0") AWAIT_GROUPS("1 0") AWAIT_GROUPS("0 0")));
  assert_string_equal(cycles_of(0, 0, CLASS_NOP), "168 232");
  assert_int_equal(result.counters.unmodelled_instructions, 0);
  result = run_trace(trace_of(PRODUCT("0 0") PRODUCT("0 0") AWAIT_GROUPS("1") PRODUCT("0 0") AWAIT_GROUPS("1")));
  assert_string_equal(cycles_of(0, 0, CLASS_NOP), "2 168");
  assert_int_equal(result.counters.unmodelled_instructions, 3);
}

static void lines_without_operands_have_their_classes(void **state) {
  (void)state;
  assert_classes(ALL "0 WARPGROUP.ARRIVE 0 0 0 0 NoVal\n" ALL "0 WARPGROUP.WAIT 0 0 0 0 NoVal\n" ALL
                     "0 UCGABAR_ARV 0 0 0 0 Val\n" ALL "0 UCGABAR_WAIT 0 0 0 0 Val\n" ALL
                     "0 MEMBAR.ALL.GPU 0 0 0 0 Val\n" ALL "0 MEMBAR.ALL.CTA 0 0 0 0 Val\n" ALL
                     "0 FENCE.VIEW.ASYNC.S 0 0 0 0 NoVal\n" ONE "0 SYNCS.CCTL.IV 1 R0 4 2 0x400 0 0 NoVal\n" NO_LANES
                     "0 UTMALDG.2D 0 0 0 0 NoVal\n",
                 "warpgroup_barrier nop cluster_arrive cluster_wait fence block_fence block_fence nop nop");
}

static void assert_box(const CopyBox *box, uint32_t offset, uint32_t row_bytes, uint32_t rows, uint32_t pitch) {
  assert_int_equal(box_address(box) % (2 << 20), offset);
  assert_int_equal(box->row_bytes, row_bytes);
  assert_int_equal(box->rows, rows);
  assert_int_equal(box->pitch, pitch);
}

static void a_copys_elements_become_rows(void **state) {
  (void)state;
  const CopyWords *copy =
      first_issue(ALL "0 UTMALDG.3D.MULTICAST 0 2 0x00034420 1 0x0001 12 4 4 0x7f0000000100 6 2 2 4092 2 2 0 0 NoVal\n")
          .copy;
  assert_int_equal(copy->bytes, 12 + 4);
  assert_int_equal(copy->mbarrier, 0x34420);
  assert_int_equal(copy->ranks, 1);
  assert_int_equal(copy->box_count, 1);
  assert_box(copy->boxes, 0x100, 6, 2, 4096);
  // The order and the unit of the addresses do not matter.
  assert_box(first_issue(ONE "0 UBLKCP.S.G 0 1 0x400 0 96 0 4 0x7f0000000040 3 -64 32 0 0 NoVal\n").copy->boxes, 0, 96,
             1, 0);
  assert_box(
      first_issue(ONE "0 UBLKCP.S.G 0 16 0x400 0 32 0 3 2 0x7f0000000000 0x7f0000000200 0 0 NoVal\n").copy->boxes, 0,
      16, 2, 512);
  copy = first_issue(ALL "0 UTMALDG.5D.IM2COL 0 2 0x400 0 0 4096 0 0 NoVal\n").copy; // all outside the tensor
  assert_int_equal(copy->bytes, 4096);
  assert_int_equal(copy->box_count, 0);
}

#define STORE                                                                                                          \
  ONE "0 UTMASTG.2D 0 64 0x00000000 0 128 0 4 0x7f0000000000 2 64 0 0 NoVal\n" ONE "0 UTMACMDFLUSH 0 0 0 0 NoVal\n"

// The store's four sectors leave from cycle 10 on, and its buffer is free 20 cycles after them.
static void a_committed_store_is_awaited_by_depbar_or_by_the_warpgroup(void **state) {
  (void)state;
  run_trace(trace_of(STORE ALL "0 DEPBAR.LE 0 0 0 0 Val\n"));
  assert_string_equal(cycles_of(0, 0, CLASS_NOP), "1 34");
  run_trace(trace_of(STORE ALL "0 WARPGROUP.ARRIVE 0 0 0 0 NoVal\n"));
  assert_issued_at(0, 0, CLASS_WARPGROUP_BARRIER, 34);
  run_trace(trace_of(STORE ADD ALL "0 WARPGROUP.ARRIVE 0 0 0 0 NoVal\n"));
  assert_issued_at(0, 0, CLASS_WARPGROUP_BARRIER, 3);
}

static void a_tensor_map_is_fetched_once(void **state) {
  (void)state;
#define AWAITED_STORE STORE ALL "0 DEPBAR.LE 0 0 0 0 Val\n"
  run(trace_of(AWAITED_STORE AWAITED_STORE), ASYNC_MACHINE "tensor_map_latency=100");
  assert_string_equal(cycles_of(0, 0, CLASS_NOP), "1 134 136 169");
}

static void the_lines_of_mbarriers_give_counts_bytes_and_phases(void **state) {
  (void)state;
  const MbarrierUse *use =
      first_issue(ALL "1 UR63 SYNCS.EXCH.64 2 R0 UR10 8 1 0x34420 0 0 0 Val 1 0 1 0 1 fff90000001ffe40\n")
          .mbarriers->uses;
  assert_int_equal(use->place, place_make(OWN_RANK, 0x34420));
  assert_int_equal(use->init.count, 224);
  assert_int_equal(use->init.first_phase, 1);
  use = first_issue(EXPECT("0x400")).mbarriers->uses;
  assert_int_equal(use->arrive.arrivals, 1);
  assert_int_equal(use->arrive.bytes, 128);
  use =
      first_issue(ALL "1 R255 SYNCS.ARRIVE.TRANS64.A1T0 2 R0 R255 4 1 0x468 0 0 0 Val 1 0 1 0 1 55\n").mbarriers->uses;
  assert_int_equal(use->arrive.arrivals, 32);
  assert_int_equal(use->arrive.bytes, 0);
  const MbarrierWords *words =
      first_issue("00000003 1 R255 SYNCS.ARRIVE.TRANS64.RED.A1T0 2 R7 R255 4 1 0x30430 16777216 0 0 Val 1 0\n")
          .mbarriers;
  assert_int_equal(words->count, 2);
  assert_int_equal(words->uses[0].place, place_make(OWN_RANK, 0x30430));
  assert_int_equal(words->uses[1].place, place_make(1, 0x30430));
  use = first_issue("00000002 0 STAS.64 2 R8 R3 8 2 0x10344a0010344b0 0 0 NoVal\n").mbarriers->uses;
  assert_int_equal(use->place, place_make(1, 0x344a0));
  assert_int_equal(use->arrive.arrivals, 0);
  assert_int_equal(use->arrive.bytes, -8);
  Issue check = first_issue(CHECK("0x400", ODD));
  assert_int_equal(check.mbarriers->uses->check.parity, 1);
  assert_int_equal(check.instruction->sources[0].count, 0); // R0 stands for a uniform address
}

static void a_barriers_number_and_threads_are_immediates_or_in_registers(void **state) {
  (void)state;
  const struct {
    const char *line;
    Class kind;
    uint8_t number;
    uint16_t warps;
    uint16_t flags;
  } cases[] = {{SYNC, CLASS_BARRIER, 0, 0, 0},
               {ALL "0 BAR.SYNC 0 0 2 64 Val\n", CLASS_BARRIER, 2, 2, 0},
               {ALL "0 BAR.SYNC 0 0 2 128 Val\n", CLASS_BARRIER, 2, 0, 0},
               {ALL "0 BAR.ARV 0 0 3 96 Val\n", CLASS_BARRIER, 3, 3, FLAG_ARRIVE_ONLY},
               {ALL "1 R3 BAR.ARV 0 0 64 0 Val 1 00000005\n", CLASS_BARRIER, 5, 2, FLAG_ARRIVE_ONLY},
               {ALL "0 BAR.SYNC 1 R4 0 1 0 Val 1 00000060\n", CLASS_BARRIER, 1, 3, 0},
               {ALL "1 R3 BAR.SYNC 1 R3 0 0 0 Val 1 00400007 1 00400007\n", CLASS_BARRIER, 7, 2, 0},
               // Late version 5 has no values.
               {ALL "0 BAR.SYNC 0 0 2 64\n", CLASS_BARRIER, 2, 2, 0},
               {ALL "1 R3 BAR.SYNC 0 0 64 0\n", CLASS_NOP, 0, 0, FLAG_UNMODELLED},
               // Early version 5 has one immediate, and older ones have none.
               {ALL "0 BAR.SYNC 0 0 1\n", CLASS_BARRIER, 1, 0, 0},
               {ALL "0 BAR.SYNC 0 0 128\n", CLASS_BARRIER, 0, 0, 0},
               {ALL "0 BAR.SYNC 0 0 64\n", CLASS_NOP, 0, 0, FLAG_UNMODELLED},
               {ALL "0 BAR.SYNC 1 R4 0 1\n", CLASS_NOP, 0, 0, FLAG_UNMODELLED},
               {ALL "0 BAR.SYNC 0 0\n", CLASS_BARRIER, 0, 0, 0},
               {ALL "0 BAR.ARV 0 0\n", CLASS_NOP, 0, 0, FLAG_UNMODELLED}};
  for (size_t i = 0; i < LENGTH(cases); i++) {
    const Instruction *barrier = first_issue(cases[i].line).instruction;
    if (barrier->kind != cases[i].kind || barrier->barrier != cases[i].number ||
        barrier->barrier_warps != cases[i].warps || barrier->flags != cases[i].flags)
      fail_msg("wrong for %s", cases[i].line);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {TRACE_TEST(an_opcode_gives_a_products_work_and_operands),
                                     TRACE_TEST(the_commit_flag_closes_a_group_or_else_each_wait_does),
                                     TRACE_TEST(lines_without_operands_have_their_classes),
                                     TRACE_TEST(a_copys_elements_become_rows),
                                     TRACE_TEST(a_committed_store_is_awaited_by_depbar_or_by_the_warpgroup),
                                     TRACE_TEST(a_tensor_map_is_fetched_once),
                                     TRACE_TEST(the_lines_of_mbarriers_give_counts_bytes_and_phases),
                                     TRACE_TEST(a_barriers_number_and_threads_are_immediates_or_in_registers)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
