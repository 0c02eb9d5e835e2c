// A cubin. What the reader lets through is laid out and relocated as the stand-in runtime would do it.
#include "tests/fuzz/fuzz.h"

#include "driver/capture/binary/cubin.h"
#include <assert.h>

enum { LAID_OUT_LIMIT = 1 << 20 };

static void use_data(Arena *arena, const Cubin *cubin) {
  char **places = arena_alloc(arena, cubin->data.count, sizeof *places);
  for (size_t i = 0; i < cubin->data.count; i++) {
    const CubinData *data = &cubin->data.items[i];
    if (data->size > LAID_OUT_LIMIT) return;
    places[i] = arena_alloc(arena, data->size, 1);
    if (data->content.size) memcpy(places[i], data->content.bytes, data->content.size);
  }
  for (size_t i = 0; i < cubin->variables.count; i++) {
    const CubinVariable *variable = &cubin->variables.items[i];
    assert(cubin_find_variable(cubin, variable->name));
    memset(places[variable->data] + variable->offset, 0, variable->size);
  }
  for (size_t i = 0; i < cubin->relocations.count; i++) {
    const CubinRelocation *relocation = &cubin->relocations.items[i];
    assert(relocation->outside || relocation->target_data < cubin->data.count);
    memset(places[relocation->data] + relocation->offset, 0, sizeof(uint64_t));
  }
}

static bool read_cubin(Arena *arena, void *context, Error *error) {
  Cubin cubin;
  if (!cubin_read(arena, *(Span *)context, &cubin, error)) return false;
  use_data(arena, &cubin);
  for (size_t i = 0; i < cubin.kernels.count; i++) {
    const CubinKernel *kernel = &cubin.kernels.items[i];
    assert(cubin_find_kernel(&cubin, kernel->name) && kernel->parameter_bytes <= CUBIN_PARAMETER_BYTE_LIMIT);
    for (size_t j = 0; j < kernel->parameters.count; j++)
      assert(kernel->parameters.items[j].offset + kernel->parameters.items[j].size <= kernel->parameter_bytes);
  }
  return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Arena arena = {0};
  Error error = {0};
  fuzz_verdict(arena_guard(&arena, read_cubin, &(Span){(const char *)data, size}, &error), &error);
  arena_free(&arena);
  return 0;
}
