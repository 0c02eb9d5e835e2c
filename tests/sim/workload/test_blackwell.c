// Blackwell's opcodes, with the modifiers and operands that nvcc 13.0 gives them for sm_100a and sm_120a.
#include "tests/sim/workload/async_traces.h"

#define OP(opcode) ALL "0 " opcode " 0 0 0 0 NoVal\n"

static void assert_registers(Operand operand, uint32_t first, uint32_t count) {
  assert_int_equal(operand.first, REGISTER_GENERAL + first);
  assert_int_equal(operand.count, count);
}

static void each_new_opcode_has_its_class(void **state) {
  (void)state;
  assert_classes(OP("FFMA2") OP("FHADD") OP("FMNMX3") OP("IADD.64") OP("CREDUX.MAX.S32") OP("OMMA.SF.16864.F32"),
                 "fp32 fp32 compare int shuffle tensor");
  assert_classes(OP("LDCU.64") OP("CS2UR") OP("UFFMA") OP("UI2FP.F32.S32") OP("UVIRTCOUNT.DEALLOC.SMPOOL"),
                 "uniform uniform uniform uniform nop");
  assert_classes(OP("UTCHMMA.2CTA") OP("LDTM.x8") OP("STTM.x8") OP("UTCCP.T.S") OP("UMEMSETS"),
                 "tensor! shuffle! shuffle! nop! nop!");
  assert_true(first_issue(OP("LDCU")).instruction->flags & FLAG_CONSTANT);
}

static void pairs_and_tensor_memory_fill_several_registers(void **state) {
  (void)state;
  const Instruction *instruction = first_issue(ALL "1 R4 FFMA2 3 R4 R6 R8 0 0 0 NoVal\n").instruction;
  assert_registers(instruction->result, 4, 2);
  assert_int_equal(instruction->work, 2 * WARP_LANES);
  assert_registers(first_issue(ALL "1 R2 IADD.64 2 R18 R2 0 0 0 NoVal\n").instruction->result, 2, 2);
  assert_registers(first_issue(ALL "1 R16 LDTM.x32 1 UR4 0 0 0 NoVal\n").instruction->result, 16, 32);
  assert_registers(first_issue(ALL "1 R4 LDTM.16dp256bit.x2 1 UR4 0 0 0 NoVal\n").instruction->result, 4, 8);
  assert_registers(first_issue(ALL "0 STTM.x16 2 UR4 R16 0 0 0 NoVal\n").instruction->sources[1], 16, 16);
}

static void an_access_of_256_bits_moves_a_sector_for_each_lane(void **state) {
  (void)state;
  const Kernel *kernel = trace_of(ALL "1 R8 LDG.E.ENL2.256 2 R4 R12 32 1 0x7f0000100000 32 0 0 NoVal\n" ALL
                                      "0 STG.E.ENL2.256 3 R12 R4 R8 32 1 0x7f0000200000 32 0 0 NoVal\n");
  const Instruction *load = issue_at(kernel, 0, 0).instruction, *store = issue_at(kernel, 0, 1).instruction;
  if (!load || !store) abort();
  assert_registers(load->result, 4, 8);
  assert_registers(load->sources[0], 12, 1);
  assert_registers(store->sources[2], 8, 4);
  // The store fills its sectors, so only the load reads DRAM.
  assert_int_equal(run_trace(kernel).counters.dram_read_bytes, WARP_LANES * SECTOR_BYTES);
}

static void a_wait_for_products_in_tensor_memory_is_no_deadlock(void **state) {
  (void)state;
  const Kernel *kernel = trace_of(INIT("0x400") OP("UTCHMMA") OP("UTCBAR") TRY);
  assert_string_equal(classes_of(kernel), "mbarrier_init! tensor! nop! mbarrier_check! branch*");
  assert_int_equal(run_trace(kernel).status, STATUS_OK);
}

int main(void) {
  const struct CMUnitTest tests[] = {TRACE_TEST(each_new_opcode_has_its_class),
                                     TRACE_TEST(pairs_and_tensor_memory_fill_several_registers),
                                     TRACE_TEST(an_access_of_256_bits_moves_a_sector_for_each_lane),
                                     TRACE_TEST(a_wait_for_products_in_tensor_memory_is_no_deadlock)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
