// The turn once more. On x86-64 the build compiles this file for AVX2, and grid.c asks the host at run time.
#include "sim/workload/emulator/execute/turn.h"

#define turn_take turn_take_avx2
#include "sim/workload/emulator/execute/turn.c" // NOLINT(bugprone-suspicious-include)
