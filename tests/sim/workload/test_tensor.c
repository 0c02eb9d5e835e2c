// What the shapes and types of tensor instructions and conversions decode to. The registers are those of the fragments
// in NVIDIA's PTX manual.
#include "sim/base/bits.h"
#include "sim/workload/sass/opcode.h"
#include "sim/workload/sass/tensor.h"
#include "tests/support/support.h"

static const Operand ONE = {REGISTER_GENERAL, 1};

static void a_shape_gives_work_and_registers(void **state) {
  (void)state;
  static const struct {
    const char *opcode;
    uint32_t work, sums, a, b;
  } cases[] = {{"HMMA.884.F32.F32.STEP3", 256, 2, 2, 2},
               {"HMMA.884.F16.F16.STEP1", 512, 2, 2, 2},
               {"HMMA.1688.F16", 1024, 2, 2, 1},
               {"HMMA.16816.F32.BF16", 2048, 4, 4, 2},
               {"HMMA.1684.F32.TF32", 1024, 4, 2, 1},
               {"HMMA.1688.F32.TF32", 2048, 4, 4, 2},
               {"HMMA.SP.16832.F32", 2048, 4, 4, 4},
               {"QMMA.16832.F32.E4M3.E5M2", 2048, 4, 4, 2},
               {"QMMA.16832.F16.E4M3.E4M3", 2048, 2, 4, 2},
               {"QMMA.16832.F32.E2M1.E2M1", 2048, 4, 4, 2},
               {"OMMA.SF.16864.F32.E2M1.E2M1.E8", 2048, 4, 4, 2},
               {"IMMA.8816.S8.S8", 512, 2, 1, 1},
               {"IMMA.16864.U4.S4", 2048, 4, 4, 2},
               {"BMMA.168256.AND.POPC", 2048, 4, 4, 2},
               {"DMMA.884", 256, 4, 2, 2},
               {"DMMA.16x8x16", 2048, 8, 16, 8}};
  for (size_t i = 0; i < LENGTH(cases); i++) {
    Instruction instruction = {.result = ONE, .sources = {ONE, ONE, ONE}};
    opcode_decode(cases[i].opcode, &instruction);
    assert_int_equal(instruction.work, cases[i].work);
    assert_int_equal(instruction.result.count, cases[i].sums);
    assert_int_equal(instruction.sources[0].count, cases[i].a);
    assert_int_equal(instruction.sources[1].count, cases[i].b);
    assert_int_equal(instruction.sources[2].count, cases[i].sums);
  }
}

// Each of these dense products has 32 bytes in a row of A and in a column of B. A sparse one has 64 in B.
static void a_warp_does_a_quarter_of_a_group_product(void **state) {
  (void)state;
  static const struct {
    const char *opcode;
    uint32_t n, sums, column_bytes;
  } cases[] = {{"HGMMA.64x128x16.F32.BF16", 128, 64, 32}, {"HGMMA.64x256x16.F16", 256, 64, 32},
               {"HGMMA.64x8x8.F32.TF32", 8, 4, 32},       {"QGMMA.64x128x32.F32.E4M3.E4M3", 128, 64, 32},
               {"IGMMA.64x64x32.S8.S8", 64, 32, 32},      {"BGMMA.64x64x256.AND.POPC", 64, 32, 32},
               {"HGMMA.SP.64x128x32.F32", 128, 64, 64}};
  for (size_t i = 0; i < LENGTH(cases); i++) {
    Instruction instruction = {.result = ONE};
    tensor_decode(cases[i].opcode, &instruction);
    assert_int_equal(instruction.work, 64 * cases[i].n * 16 / 4);
    assert_int_equal(instruction.result.count, cases[i].sums);
    uint32_t b_bytes = cases[i].n * cases[i].column_bytes;
    assert_int_equal(tensor_shared_bytes(cases[i].opcode, true), b_bytes / 4);
    assert_int_equal(tensor_shared_bytes(cases[i].opcode, false), (b_bytes + 64 * 32) / 4);
  }
}

static void the_types_of_a_conversion_give_its_class_and_result(void **state) {
  (void)state;
  static const struct {
    const char *opcode;
    Class kind;
    uint32_t registers;
  } cases[] = {{"F2F.F16.F32", CLASS_SFU, 1},
               {"MUFU.RCP64H", CLASS_SFU, 1},
               {"F2F.F64.F32", CLASS_CONVERT64, 2},
               {"F2F.F32.F64", CLASS_CONVERT64, 1},
               {"F2I.U32.F64.TRUNC", CLASS_CONVERT64, 1},
               {"F2I.U64.TRUNC", CLASS_CONVERT64, 2},
               {"I2F.U64.RP", CLASS_CONVERT64, 1},
               {"I2F.F64", CLASS_CONVERT64, 2},
               {"FRND.F64.FLOOR", CLASS_CONVERT64, 2}};
  for (size_t i = 0; i < LENGTH(cases); i++) {
    Instruction instruction = {.result = ONE};
    opcode_decode(cases[i].opcode, &instruction);
    assert_int_equal(instruction.kind, cases[i].kind);
    assert_int_equal(instruction.result.count, cases[i].registers);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_shape_gives_work_and_registers),
                                     cmocka_unit_test(a_warp_does_a_quarter_of_a_group_product),
                                     cmocka_unit_test(the_types_of_a_conversion_give_its_class_and_result)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
