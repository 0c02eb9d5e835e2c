// A variant is a .cu workload with values for its macros, on one GPU: what is compiled and captured once.
// Variants that differ only in their arguments, or in GPUs of one generation, share the compiled program.
#pragma once
#include "driver/capture/session/gpu_view.h"
#include "driver/capture/source/cuda_source.h"
#include "sim/workload/workload.h"

typedef struct {
  const CudaSource *source;
  GpuView gpu;
  Texts defines; // such as "TILE=16"
  char key[SHA256_HEX_SIZE];

  // Set by variant_open.
  bool is_open;
  CacheRecord record; // its failure says why the variant cannot run
  Workload workload;
} Variant;

Variant variant_of(Arena *arena, const CudaSource *source, const Arch *arch, Texts defines);
// Whether variant_make has nothing to do.
bool variant_is_made(Arena *arena, const Variant *variant, const Cache *cache);

typedef struct {
  bool waits;          // for another process that is making it; otherwise it is left to that one
  bool shows_progress; // of the capture
} VariantOptions;

// Compiles and captures it into the cache. A variant that does not compile or run is no failure here, but a record.
// Several threads may call this at once. It also fails after a request to stop.
bool variant_make(const Variant *variant, const Cache *cache, VariantOptions options, Error *error);
// Takes it from the cache, and runs nothing. If the cache lacks it, or holds a damaged file, it stays closed.
bool variant_open(Arena *arena, Variant *variant, const Cache *cache, Error *error);
// Has variant_make do its work again.
void variant_forget(Arena *arena, const Variant *variant, const Cache *cache);
void variant_close(Variant *variant);
