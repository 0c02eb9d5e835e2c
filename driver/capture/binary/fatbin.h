// A fatbin holds the device code of one source file: cubins and PTX, each for one generation of GPU.
#pragma once
#include "driver/capture/binary/span.h"
#include "sim/base/arena.h"

typedef struct {
  Span bytes;  // unpacked. PTX is a text without its zero byte
  uint32_t sm; // such as 90
  bool is_ptx;
  bool is_specific; // for this generation alone, as sm_90a is
} FatbinImage;

// The size of a fatbin that lies in memory, from its header.
uint64_t fatbin_size(const void *fatbin);
// Chooses the code to run as `sm`: the newest cubin that is not newer, or else such PTX, or else the oldest cubin.
// Only cubins of the emulator's generations count. The image lives in the fatbin or in the arena.
bool fatbin_choose(Arena *arena, Span fatbin, uint32_t sm, FatbinImage *image, Error *error);
