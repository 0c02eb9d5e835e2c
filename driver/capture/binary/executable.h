// What a program's file tells before it runs: whether the stand-in runtime can take the place of CUDA in it.
#pragma once
#include "driver/capture/binary/span.h"
#include "sim/base/arena.h"

// Fails if the program has the static runtime or another release's, or calls a library such as cuBLAS. What is no ELF
// file, such as a script, passes. `driver_call` becomes a function of the driver API that it imports, or NULL.
bool executable_check(Arena *arena, Span bytes, const char **driver_call, Error *error);
