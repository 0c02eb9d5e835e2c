// A CUDA source, in which the included files are looked for.
#include "tests/fuzz/fuzz.h"

#include "driver/capture/session/files.h"
#include "driver/capture/source/includes.h"

static bool gather(Arena *arena, void *context, Error *error) {
  SourceFiles files = {0};
  Words warnings = {0};
  SourceFile *source = VECTOR_ADD(arena, files, 1);
  *source = (SourceFile){.name = "main.cu", .path = context};
  return files_read(arena, source->path, &source->bytes, error) &&
         includes_gather(arena, (Texts){0}, NULL, &files, &warnings, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (fuzz_may_leave_folder(data, size)) return -1;
  Arena arena = {0};
  Error error = {0};
  fuzz_text_file("a.h", "#include \"main.cu\"\n");
  fuzz_verdict(arena_guard(&arena, gather, (void *)fuzz_file("main.cu", data, size), &error), &error);
  arena_free(&arena);
  return 0;
}
