// The readers of device code, on what nvcc made of tests/e2e/cuda/fill.cu. The expected values are that source's.
#include "driver/capture/binary/cubin.h"
#include "driver/capture/binary/executable.h"
#include "driver/capture/binary/fatbin.h"
#include "driver/capture/session/files.h"
#include "driver/capture/session/gpu_view.h"
#include "sim/base/bits.h"
#include "tests/support/support.h"

static Arena arena;
static Error error;

static Span seed(const char *name) {
  Span bytes;
  assert_true(files_read(&arena, arena_printf(&arena, "tests/fuzz/seeds/%s", name), &bytes, &error));
  return bytes;
}

static int32_t first_word_of(const Cubin *cubin, const char *name) {
  const CubinVariable *variable = cubin_find_variable(cubin, name);
  assert_non_null(variable);
  return (int32_t)span_number(cubin->data.items[variable->data].content, variable->offset, 4);
}

static void a_kernel_has_its_parameters_and_resources(void **state) {
  (void)state;
  const struct {
    const char *name;
    uint32_t sm, parameter_base, shared_bytes;
  } cases[] = {{"cubin/fill-sm75", 75, 0x160, 4}, {"cubin/fill-sm90", 90, 0x210, 1024 + 4}};
  for (size_t i = 0; i < LENGTH(cases); i++) {
    Cubin cubin;
    assert_true(cubin_read(&arena, seed(cases[i].name), &cubin, &error));
    const CubinKernel *kernel = cubin_find_kernel(&cubin, "fill");
    assert_int_equal(cubin.kernels.count, 1);
    assert_int_equal(cubin.virtual_sm, cases[i].sm);
    assert_int_equal(kernel->parameter_base, cases[i].parameter_base);
    assert_int_equal(kernel->shared_section_bytes, cases[i].shared_bytes);
    assert_int_equal(kernel->thread_limit, 256);
    assert_in_range(kernel->registers, 4, 32);
    assert_int_equal(kernel->parameters.count, 2);
    assert_memory_equal(kernel->parameters.items, ((CubinParameter[]){{0, 4}, {8, 8}}), 2 * sizeof(CubinParameter));
    assert_false(kernel->has_relocations || cubin.has_lines);
  }
}

static void variables_have_their_values_and_addresses(void **state) {
  (void)state;
  Cubin cubin;
  assert_true(cubin_read(&arena, seed("cubin/fill-sm75"), &cubin, &error));
  assert_int_equal(first_word_of(&cubin, "factor"), 3);
  assert_int_equal(first_word_of(&cubin, "table"), 4);
  assert_int_equal(cubin.data.items[cubin_find_variable(&cubin, "factor")->data].bank, 3);
  assert_int_equal(cubin.data.items[cubin_find_variable(&cubin, "launches")->data].content.size, 0);
  const CubinVariable *table = cubin_find_variable(&cubin, "table"), *chosen = cubin_find_variable(&cubin, "chosen");
  size_t found = 0;
  for (const CubinRelocation *at = cubin.relocations.items; at < cubin.relocations.items + cubin.relocations.count;
       at++)
    found += at->data == chosen->data && at->offset == chosen->offset && at->target_data == table->data &&
             at->target_offset == table->offset + sizeof(int);
  assert_int_equal(found, 1);
}

static void the_newest_code_that_fits_is_chosen(void **state) {
  (void)state;
  const struct {
    const char *name;
    uint32_t wanted, chosen;
    bool is_ptx;
  } cases[] = {{"fatbin/three", 75, 75, false},
               {"fatbin/three", 80, 75, false},
               {"fatbin/three", 90, 86, false},
               {"fatbin/plain", 75, 90, false},
               {"fatbin/ptx", 90, 80, true}};
  FatbinImage image;
  for (size_t i = 0; i < LENGTH(cases); i++) {
    Span fatbin = seed(cases[i].name);
    Cubin cubin;
    assert_int_equal(fatbin_size(fatbin.bytes), fatbin.size);
    assert_true(fatbin_choose(&arena, fatbin, cases[i].wanted, &image, &error));
    assert_int_equal(image.sm, cases[i].chosen);
    assert_int_equal(image.is_ptx, cases[i].is_ptx);
    assert_int_equal(cubin_read(&arena, image.bytes, &cubin, &error), !image.is_ptx);
  }
  assert_false(fatbin_choose(&arena, seed("fatbin/ptx"), 75, &image, &error));
  assert_contains(error.message, "build it with -arch=sm_75");
}

static void no_cut_file_passes(void **state) {
  (void)state;
  Span fatbin = seed("fatbin/three"), bytes = seed("cubin/fill-sm90");
  FatbinImage image;
  Cubin cubin;
  for (uint64_t size = 0; size < fatbin.size; size++)
    assert_false(fatbin_choose(&arena, (Span){fatbin.bytes, size}, 90, &image, &error));
  for (uint64_t size = 0; size < bytes.size / 2; size++)
    assert_false(cubin_read(&arena, (Span){bytes.bytes, size}, &cubin, &error));
}

static void a_program_tells_what_it_imports(void **state) {
  (void)state;
  const char *driver_call;
  assert_true(executable_check(&arena, seed("executable/driver"), &driver_call, &error));
  assert_string_equal(driver_call, "cuInit");
  assert_false(executable_check(&arena, seed("cubin/fill-sm90"), &driver_call, &error));
  assert_contains(error.message, "is a cubin");
}

static void an_arch_is_compiled_for_within_the_emulators_generations(void **state) {
  (void)state;
  const struct {
    const char *arch;
    uint32_t sm;
  } cases[] = {{"gtx480", 75},
               {"v100", 75},
               {"t4", 75},
               {"a100", 80},
               {"a40", 86},
               {"l40", 89},
               {"orin", 87},
               {"h100", 90},
               {"b200", 90},
               {"rtx5090", 90},
               {scratch_file("half.yaml", "base: a100\nsms: 54"), 80},
               {scratch_file("next.yaml", "base: a100\naliases: [sm_120]"), 90}};
  for (size_t i = 0; i < LENGTH(cases); i++) {
    Arch arch;
    assert_true(arch_load(cases[i].arch, NULL, &arch, &error));
    assert_int_equal(gpu_view_of(&arch, 0).sm, cases[i].sm);
    assert_int_equal(gpu_view_of(&arch, 86).sm, 86);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_kernel_has_its_parameters_and_resources),
                                     cmocka_unit_test(variables_have_their_values_and_addresses),
                                     cmocka_unit_test(the_newest_code_that_fits_is_chosen),
                                     cmocka_unit_test(no_cut_file_passes),
                                     cmocka_unit_test(a_program_tells_what_it_imports),
                                     cmocka_unit_test(an_arch_is_compiled_for_within_the_emulators_generations)};
  int failed = cmocka_run_group_tests(tests, NULL, NULL);
  arena_free(&arena);
  return failed;
}
