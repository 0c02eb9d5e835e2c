// The lines of a kernel's source, as far as they can be had.
#pragma once
#include "driver/explain/profile/kernels.h"

typedef VECTOR(const char *) SourceLines; // line n is item n - 1

// A written kernel and a built-in program have their text. For a capture, it is the file that the capture names, as
// that file is now.
SourceLines source_read(Arena *arena, const Outcome *outcome, const RunKernel *kernel);
const char *source_line(SourceLines lines, uint32_t line); // empty if there is none
// "gemm.cu:12", "line 12" or "pc 0x01a0", by what is known. A long name of a file is cut.
const char *source_place(Arena *arena, const Kernel *kernel, const Site *site, size_t name_characters);
