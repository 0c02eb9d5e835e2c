// A program's file, as it is looked at before a capture.
#include "tests/fuzz/fuzz.h"

#include "driver/capture/binary/executable.h"
#include <assert.h>

static bool check(Arena *arena, void *context, Error *error) {
  const char *driver_call;
  if (!executable_check(arena, *(Span *)context, &driver_call, error)) return false;
  assert(!driver_call || strlen(driver_call) > strlen("cu"));
  return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Arena arena = {0};
  Error error = {0};
  fuzz_verdict(arena_guard(&arena, check, &(Span){(const char *)data, size}, &error), &error);
  arena_free(&arena);
  return 0;
}
