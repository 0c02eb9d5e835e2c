// A fatbin, and the cubin that is chosen from it.
#include "tests/fuzz/fuzz.h"

#include "driver/capture/binary/cubin.h"
#include "driver/capture/binary/fatbin.h"

static bool read_fatbin(Arena *arena, void *context, Error *error) {
  FatbinImage image;
  Cubin cubin;
  return fatbin_choose(arena, *(Span *)context, 86, &image, error) &&
         (image.is_ptx || cubin_read(arena, image.bytes, &cubin, error));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Arena arena = {0};
  Error error = {0};
  fuzz_verdict(arena_guard(&arena, read_fatbin, &(Span){(const char *)data, size}, &error), &error);
  arena_free(&arena);
  return 0;
}
