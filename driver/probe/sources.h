// Each microbenchmark exists twice: in CUDA for the GPU, and as a twin in the kernel language for the simulator.
// cmake/probe.cmake puts both into the program.
#pragma once
#include "sim/base/embedded.h"

extern const Embedded probe_cuda_sources[]; // the files of cuda/
extern const Embedded probe_twins[];        // the files of twins/
