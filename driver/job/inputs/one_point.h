// For a command that runs one point by itself: compiles and captures its CUDA sources, if it has any.
#pragma once
#include "driver/job/inputs/variants.h"

// The point has the first of the inputs' workloads and archs. What the programs have printed goes to standard error.
// Unless this is done, the error says why. Close the variants in either case.
ExitStatus one_point_capture(Arena *arena, Inputs *inputs, Variants *variants, Point *point, Error *error);
// Its first step, for any variants that are noted: makes and opens them, one after the other.
ExitStatus one_point_make_variants(Arena *arena, Inputs *inputs, Variants *variants, Error *error);
