// Ties what the decoder makes to its version, so that nobody can change one and forget the other.
#include "sim/workload/macsim/opcodes.h"
#include "sim/workload/sass/opcode.h"
#include "tests/sim/workload/digest.h"
#include "tests/sim/workload/written.h"
#include <inttypes.h>

// What each revision made of the inputs below. Add a row for a new revision, and never change an old one.
static const uint64_t DIGESTS[] = {
    [1] = 0x904075ccb105c5f1,
    [2] = 0x4ab62f4d841b2119,
    [3] = 0x54ae7c4c29898164,
};

// Between them they have atomics, divergence, bank conflicts, tensor and FP64 work, and each memory space.
#define H100 "tests/validation/h100/kernels/"
static const char *const TRACES[] = {"tests/sim/workload/fixtures/app",
                                     H100 "histogram",
                                     H100 "spmv",
                                     H100 "transpose_conflicts",
                                     H100 "horner_f64",
                                     H100 "mandelbrot",
                                     H100 "hgemm_wmma"};

static uint64_t digest_site(uint64_t digest, DecodedSite site) {
  return digest_add(digest, digest_instruction(&site.instruction, site.label, DIGEST_ALL) + site.traits);
}

// Every opcode of both formats, in every memory space.
static uint64_t digest_macsim_opcodes(uint64_t digest) {
  Map registers = {0};
  for (uint32_t i = 0; i < 256 * 4 * 8; i++) {
    RecordSite site = {.sources = {2, 3, 7},
                       .results = {1},
                       .source_count = 3,
                       .result_count = 1,
                       .opcode = (uint8_t)i,
                       .is_float = i / 256 % 2,
                       .is_load = i / 512 % 2,
                       .space = (uint8_t)(i / 1024),
                       .width = 8,
                       .has_addresses = true};
    digest = digest_site(digest, opcodes_decode_nvbit(&site));
    digest = digest_site(digest, opcodes_decode_newptx(&site, &arena, &registers));
  }
  return digest;
}

static void the_decoder_makes_what_its_revision_made(void **state) {
  (void)state;
  uint64_t digest = digest_macsim_opcodes(opcode_table_digest());
  for (size_t i = 0; i < LENGTH(TRACES); i++) {
    build(TRACES[i], "");
    digest = digest_add(digest, digest_program(&workload.program, DIGEST_ALL));
  }
  assert_int_equal(LENGTH(DIGESTS), DECODER_REVISION + 1);
  if (digest != DIGESTS[DECODER_REVISION])
    fail_msg("traces decode differently: raise DECODER_REVISION, and add the row [%d] = 0x%016" PRIx64,
             DECODER_REVISION + 1, digest);
}

static void only_a_trace_has_a_decoder(void **state) {
  (void)state;
  build("tests/sim/workload/fixtures/app", "");
  assert_string_equal(workload.decoder, arena_printf(&arena, "%d.%08x", DECODER_REVISION, opcode_table_digest()));
  build("chain", "");
  assert_string_equal(workload.decoder, "");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test_teardown(the_decoder_makes_what_its_revision_made, forget_kernel),
                                     cmocka_unit_test_teardown(only_a_trace_has_a_decoder, forget_kernel)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
