// A gpgpusim.config. Whatever `import` accepts must give an arch that loads, with no warning about its clocks.
#include "tests/fuzz/fuzz.h"

#include "driver/job/import/gpgpusim/arch_text.h"
#include "sim/io/text.h"
#include <assert.h>
#include <stdlib.h>

static void check_arch(Arena *arena, const Options *options, const ImportedArch *imported) {
  char *text = NULL;
  size_t size;
  FILE *out = open_memstream(&text, &size);
  assert(out);
  arch_text_print(out, arena, options, imported);
  fclose(out);
  Arch arch;
  Error error = {0};
  bool loaded = arch_load(fuzz_text_file("arch.yaml", text), NULL, &arch, &error);
  assert(loaded && !*arch.warning.message && arch.machine.clock_mhz == arch.machine.reference_clock_mhz);
  free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static jmp_buf escape;
  static Arena arena = {.escape = &escape};
  if (setjmp(escape)) abort();
  Error error = {0};
  Options options = {0};
  ImportedArch imported;
  const char *path = fuzz_file("gpgpusim.config", data, size), *text = text_read(&arena, path, &error);
  if (fuzz_verdict(text && options_parse(&arena, path, text, &options, &error) &&
                       rules_apply(&arena, path, &options, &imported, &error),
                   &error))
    check_arch(&arena, &options, &imported);
  arena_free(&arena);
  return 0;
}
