// A module is the device code and data of one source file. Nothing is read before it is needed: programs hold much
// that they never use, and a listing takes the toolkit a good part of a second.
#pragma once
#include "driver/capture/binary/cubin.h"
#include "driver/capture/runtime/runtime.h"

typedef struct {
  const void *fatbin;
  // Set by module_load.
  Arena arena;
  Span image; // the cubin's bytes
  uint32_t sm;
  Cubin cubin;
  char **data; // where each of the cubin's data lies in the GPU's memory; NULL until it is loaded
  // Set by module_function.
  Listing *listing;
} Module;

// These end the program if they fail.
void module_load(Module *module);
Function *module_function(Module *module, const char *name);
// Gives the data of a loaded module their first values.
void module_reset(const Module *module);
