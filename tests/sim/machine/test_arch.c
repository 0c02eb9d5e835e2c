#include "tests/sim/machine/fixture.h"

#include "sim/base/embedded.h"
#include "sim/io/document.h"
#include "sim/machine/cards.h"
#include <stdio.h>

static Arch loaded(const char *name, const char *folder) {
  Arch arch;
  Error error;
  if (!arch_load(name, folder, &arch, &error)) fail_msg("%s", error.message);
  return arch;
}

static void assert_refused(const char *name, const char *message) {
  Arch arch;
  Error error;
  assert_false(arch_load(name, NULL, &arch, &error));
  assert_contains(error.message, message);
}

static void the_archs_have_their_products_cuda_cores(void **state) {
  (void)state;
  const struct {
    const char *name;
    int64_t cores;
  } products[] = {{"gtx480", 480}, {"gtx560ti", 384}, {"gtx680", 1536},   {"tk1", 192},   {"gt730", 384},
                  {"k40", 2880},   {"gtx980", 2048},  {"tx1", 256},       {"p100", 3584}, {"gtx1080", 2560},
                  {"v100", 5120},  {"t4", 2560},      {"a100", 6912},     {"a40", 10752}, {"l40", 18176},
                  {"h100", 16896}, {"rtx3070", 5888}, {"rtx3090", 10496}, {"orin", 2048}, {"rtx4090", 16384},
                  {"b200", 18944}, {"rtx5090", 21760}};
  for (size_t i = 0; i < LENGTH(products); i++) {
    Machine machine = machine_named(products[i].name);
    assert_int_equal(machine.sms * machine.fp32_lanes, products[i].cores);
  }
}

// An arch that changes its base's clock must also say at which clock its latencies hold.
static void each_builtin_runs_at_its_reference_clock(void **state) {
  (void)state;
  for (const Embedded *builtin = embedded_archs; builtin->name; builtin++) {
    Machine machine = machine_named(builtin->name);
    assert_true(machine.clock_mhz == machine.reference_clock_mhz);
    assert_true(machine.l2_clock_mhz == machine.reference_l2_clock_mhz);
    assert_true(machine.l1_latency < machine.l2_latency && machine.l2_latency < machine.dram_latency);
    assert_true((double)machine.l2_slices * machine.l2_bytes_per_clock * machine.l2_clock_mhz >
                1e3 * machine.dram_gbps);
  }
}

static void each_alias_leads_to_its_own_arch_in_any_case(void **state) {
  (void)state;
  Arena arena = {0};
  Error error;
  for (const Embedded *builtin = embedded_archs; builtin->name; builtin++) {
    const Node *aliases = document_find(document_parse(&arena, builtin->path, builtin->text, &error), "aliases");
    for (size_t i = 0; aliases && i < aliases->count; i++) {
      Arch arch = loaded(aliases->items[i].text, NULL);
      assert_string_equal(arch.name, builtin->name);
    }
  }
  arena_free(&arena);
  assert_int_equal(machine_named("Volta").sms, 80);
  assert_int_equal(machine_named("SM_70").sms, 80);
  assert_int_equal(machine_named("H100").sms, 132);
}

static void a_builtin_answers_to_the_spellings_of_people_and_tools(void **state) {
  (void)state;
  const char *const names[][2] = {{"sm_86", "a40"},
                                  {"sm_89", "l40"},
                                  {"sm_87", "orin"},
                                  {"sm_100", "b200"},
                                  {"sm_120", "rtx5090"},
                                  {"sm_90a", "h100"},
                                  {"sm_100f", "b200"},
                                  {"sm90", "h100"},
                                  {"compute_80", "a100"},
                                  {"8.6", "a40"},
                                  {"12.0", "rtx5090"},
                                  {"RTX 4090", "rtx4090"},
                                  {"rtx_3090", "rtx3090"},
                                  {"Tesla K40c", "k40"},
                                  {"NVIDIA GeForce RTX 3070", "rtx3070"},
                                  {"GTX 560 Ti", "gtx560ti"},
                                  {"Jetson AGX Orin", "orin"},
                                  {"H100 SXM (Hopper, GH100)", "h100"},
                                  {"H100-SXM", "h100"}};
  for (size_t i = 0; i < LENGTH(names); i++) {
    Arch arch = loaded(names[i][0], NULL);
    assert_string_equal(arch.name, names[i][1]);
  }
  scratch_file("mine/rtx-4090", "sms: 7\n");
  assert_int_equal(loaded("rtx-4090", scratch_path("mine")).machine.sms, 7);
  scratch_file("mine/orin", "sms: 7\n");
  assert_contains(loaded("orin", scratch_path("mine")).warning.message, "for the file of that name, write './orin'");
  assert_string_equal(loaded("b200", scratch_path("mine")).warning.message, "");
}

static void another_card_is_pointed_to_its_generation(void **state) {
  (void)state;
  const char *const names[][2] = {{"rtx4070", "rtx4090"},
                                  {"H100 (PCIe)", "h100"},
                                  {"GeForce RTX 3080", "rtx3090"},
                                  {"rtx3060ti", "rtx3070"},
                                  {"rtx2080", "t4"},
                                  {"a10", "a40"},
                                  {"l4", "l40"},
                                  {"b100", "b200"},
                                  {"rtx5080", "rtx5090"},
                                  {"xavier", "v100"},
                                  {"h800", "h100"},
                                  {"RTX 5000", "t4"},
                                  {"RTX 5000 Ada", "l40"},
                                  {"RTX A6000", "a40"},
                                  {"RTX PRO 6000", "rtx5090"},
                                  {"A100-SXM4-40GB", "a100"},
                                  {"Orin Nano", "orin"},
                                  {"Jetson Nano", "tx1"},
                                  {"gtx1080ti", "gtx1080"},
                                  {"gtx750ti", "gtx980"},
                                  {"p1000", "gtx1080"},
                                  {"P100-PCIE", "p100"},
                                  {"k80", "k40"},
                                  {"gtx660", "gtx680"},
                                  {"gtx460", "gtx560ti"},
                                  {"c2050", "gtx480"},
                                  {"sm_121", "rtx5090"},
                                  {"sm_103a", "b200"},
                                  {"sm_50", "gtx980"}};
  for (size_t i = 0; i < LENGTH(names); i++) {
    char hint[64];
    snprintf(hint, sizeof hint, "the nearest built-in is '%s'", names[i][1]);
    assert_refused(names[i][0], hint);
  }
  assert_refused("rtx4070", "`warpfarm probe`");
}

static void the_nearest_builtin_goes_by_generation_then_name_then_size(void **state) {
  (void)state;
  const struct {
    uint32_t sm;
    int64_t sms;
    const char *name;
    const char *nearest;
  } gpus[] = {{86, 28, NULL, "rtx3070"},
              {86, 84, NULL, "a40"},
              {86, 84, "NVIDIA GeForce RTX 3090 Ti", "rtx3090"},
              {89, 58, "NVIDIA L4", "l40"},
              {75, 82, "RTX 3090", "t4"},
              {72, 8, "Xavier", "v100"},
              {110, 20, NULL, "b200"},
              {130, 200, "unheard of", "rtx5090"},
              {13, 30, NULL, "gtx480"}};
  for (size_t i = 0; i < LENGTH(gpus); i++) {
    Arch arch;
    Error error;
    assert_true(cards_nearest(gpus[i].sm, gpus[i].sms, gpus[i].name, &arch, &error));
    assert_string_equal(arch.name, gpus[i].nearest);
  }
}

static void a_clock_and_latencies_without_their_reference_clock_get_a_warning(void **state) {
  (void)state;
  Arch arch = loaded(scratch_file("own.yaml", "base: h100\nclock_mhz: 1132\ndram_latency: 480\n"), NULL);
  assert_contains(arch.warning.message, "own.yaml:3: dram_latency counts cycles of the base's 1980 MHz");
  assert_contains(arch.warning.message, "add 'reference_clock_mhz: 1132'");
  assert_true(arch.machine.reference_clock_mhz == 1980);
  arch = loaded(scratch_file("user.yaml", "base: own.yaml\nsms: 4\n"), NULL);
  assert_contains(arch.warning.message, "own.yaml:3: ");
  const char *const quiet[] = {"base: h100\nclock_mhz: 1132\n",
                               "base: h100\nl2_latency: 200\n",
                               "base: h100\nclock_mhz: 1980\nl2_latency: 200\n",
                               "clock_mhz: 1132\nl2_latency: 200\n",
                               "base: h100\nclock_mhz: 1132\nl2_latency: 200\nreference_clock_mhz: 1980\n",
                               "base: own.yaml\nreference_clock_mhz: 1132\n"};
  for (size_t i = 0; i < LENGTH(quiet); i++) {
    arch = loaded(scratch_file("user.yaml", quiet[i]), NULL);
    assert_string_equal(arch.warning.message, "");
  }
}

static void assert_sourced(const char *path, const char *line, const char *manual) {
  const char *comment = strstr(line, " # ");
  if (!comment || (comment[3] != '[' && strncmp(comment + 3, "estimate", 8) != 0))
    fail_msg("%s: '%s' names no [SOURCE] and is no estimate", path, line);
  for (const char *key = comment; key && (key = strchr(key, '[')); key++) {
    char row[64];
    snprintf(row, sizeof row, "\n| `%.*s` |", (int)strcspn(key + 1, "]"), key + 1);
    if (!strstr(manual, row)) fail_msg("%s: docs/reference/archs.md does not explain the source in '%s'", path, line);
  }
}

static void each_value_names_its_source_or_is_an_estimate(void **state) {
  (void)state;
  Arena arena = {0};
  Error error;
  const char *manual = text_read(&arena, "docs/reference/archs.md", &error);
  assert_non_null(manual);
  for (const Embedded *builtin = embedded_archs; builtin->name; builtin++) {
    size_t values = 0;
    assert_contains(manual, arena_printf(&arena, "\n| `%s` |", builtin->name));
    for (char *text = arena_printf(&arena, "%s", builtin->text); text;) {
      const char *line = strsep(&text, "\n");
      if (!machine_find_param(arena_printf(&arena, "%.*s", (int)strcspn(line, ":"), line))) continue;
      assert_sourced(builtin->path, line, manual);
      values++;
    }
    assert_true(values > 0);
  }
  arena_free(&arena);
}

static void a_file_builds_on_a_base_found_from_its_own_folder(void **state) {
  (void)state;
  scratch_file("designs/parts/half.yaml", "sms: 40\nbase: volta\ntitle: Half a V100\n");
  scratch_file("designs/fast.v2.yaml", "\xef\xbb\xbf"
                                       "base: parts/half.yaml\r\nclock_mhz: 2000\r\npolicy: lrr");
  Arch arch = loaded("fast.v2.yaml", scratch_path("designs"));
  Machine expected = machine_named("v100");
  expected.sms = 40;
  expected.clock_mhz = 2000;
  expected.policy = POLICY_lrr;
  assert_memory_equal(&arch.machine, &expected, sizeof expected);
  assert_string_equal(arch.name, "fast.v2");
  assert_string_equal(arch.title, "based on half");
  arch = loaded(scratch_path("designs/parts/half.yaml"), "elsewhere");
  assert_string_equal(arch.title, "Half a V100");
}

static void a_file_may_take_the_name_of_its_builtin_base(void **state) {
  (void)state;
  assert_int_equal(machine_named(scratch_file("h100", "base: h100\nsms: 7\n")).sms, 7);
}

static void without_a_base_the_other_clocks_follow_clock_mhz(void **state) {
  (void)state;
  Machine machine = machine_named(scratch_file("own.yaml", "clock_mhz: 1500\n"));
  assert_true(machine.reference_clock_mhz == 1500 && machine.l2_clock_mhz == 1500);
  machine = machine_named(scratch_file("own.yaml", "l2_clock_mhz: 700\nclock_mhz: 1500\n"));
  assert_true(machine.reference_clock_mhz == 1500 && machine.l2_clock_mhz == 700);
}

static void the_l2_clock_of_an_arch_file_is_its_own_unless_it_names_another(void **state) {
  (void)state;
  const struct {
    const char *text;
    double own_mhz;
  } files[] = {{"clock_mhz: 1500\n", 1500},
               {"l2_clock_mhz: 700\n", 700},
               {"base: h100\nclock_mhz: 900\n", 1700},
               {"base: h100\nl2_clock_mhz: 900\n", 900},
               {"base: h100\nreference_l2_clock_mhz: 1700\nl2_clock_mhz: 900\n", 1700}};
  for (size_t i = 0; i < LENGTH(files); i++)
    assert_true(machine_named(scratch_file("own.yaml", files[i].text)).reference_l2_clock_mhz == files[i].own_mhz);
}

static void each_fault_names_its_file_and_line(void **state) {
  (void)state;
  const char *const cases[][2] = {
      {"base: h100\nthreads_per_core: 64\n",
       "bad.yaml:2: unknown parameter 'threads_per_core'; did you mean 'threads_per_sm'?"},
      {"bsae: h100\n", "bad.yaml:1: unknown parameter 'bsae'; did you mean 'base'?"},
      {"\nsms: 0\n", "bad.yaml:2: sms must be a whole number from 1 to 4096"},
      {"sms:\n", "bad.yaml:1: sms must be"},
      {"sms: [1, 2]\n", "bad.yaml:1: sms takes one value"},
      {"sms: 1\nbase: voltaa\n", "bad.yaml:2: unknown arch 'voltaa'"},
      {"base: [h100]\n", "bad.yaml:1: base takes one arch"},
      {"base:\n", "bad.yaml:1: the arch's name is empty"},
      {"base: ./bad.yaml\n", "bad.yaml:1: a cycle of bases"},
      {"base: other.yaml\n", "other.yaml:2: a cycle of bases"},
      {"- sms\n", "bad.yaml:1: an arch file holds"},
      {"# a GPU\n\n-gpgpu_n_clusters 46\n", "bad.yaml: this is a configuration of GPGPU-Sim"},
      {"", "bad.yaml:1: an arch file holds"}};
  scratch_file("other.yaml", "sms: 2\nbase: bad.yaml\n");
  for (size_t i = 0; i < LENGTH(cases); i++) assert_refused(scratch_file("bad.yaml", cases[i][0]), cases[i][1]);
  assert_refused("hoper", "did you mean 'hopper'?");
  assert_refused("radeon_rx_7900", "the built-in archs are a100, a40, ");
  assert_refused("tests", "tests: ");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_archs_have_their_products_cuda_cores),
      cmocka_unit_test(each_builtin_runs_at_its_reference_clock),
      cmocka_unit_test(each_alias_leads_to_its_own_arch_in_any_case),
      cmocka_unit_test(a_builtin_answers_to_the_spellings_of_people_and_tools),
      cmocka_unit_test(another_card_is_pointed_to_its_generation),
      cmocka_unit_test(the_nearest_builtin_goes_by_generation_then_name_then_size),
      cmocka_unit_test(a_clock_and_latencies_without_their_reference_clock_get_a_warning),
      cmocka_unit_test(each_value_names_its_source_or_is_an_estimate),
      cmocka_unit_test(a_file_builds_on_a_base_found_from_its_own_folder),
      cmocka_unit_test(a_file_may_take_the_name_of_its_builtin_base),
      cmocka_unit_test(without_a_base_the_other_clocks_follow_clock_mhz),
      cmocka_unit_test(the_l2_clock_of_an_arch_file_is_its_own_unless_it_names_another),
      cmocka_unit_test(each_fault_names_its_file_and_line)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
