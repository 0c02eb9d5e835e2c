// What a captured program can learn about its GPU. Two archs with equal views share their captures.
#pragma once
#include "sim/io/sha256.h"
#include "sim/machine/arch.h"

typedef struct {
  char name[sizeof((Arch *)0)->title];
  uint32_t sm;     // its compute capability, such as 90, which the code is compiled for
  Machine machine; // all zero, but for the parameters that a program can ask for
} GpuView;

// With `sm` 0, it is the arch's own generation, held within those of the emulator.
GpuView gpu_view_of(const Arch *arch, uint32_t sm);
void gpu_view_hash(const GpuView *view, Sha256 *hash);
