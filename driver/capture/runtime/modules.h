// What the code that nvcc adds to a program registers before main: its modules, kernels and variables.
// The program knows a kernel by the address of its stub on the host, and a variable by that of its twin there.
#pragma once
#include "driver/capture/runtime/module.h"

typedef struct {
  const void *stub;
  const char *name;
  Module *module;
  const CubinKernel *kernel;
  int dynamic_shared_limit; // as the program has set it; or -1
  int preferred_carveout;   // in percent; or -1
} KernelEntry;

// Both load the module. The entry holds until the next registration.
KernelEntry *modules_find_kernel(const void *stub); // or NULL
bool modules_find_variable(const void *twin, char **place, size_t *size);
void modules_reset(void);
