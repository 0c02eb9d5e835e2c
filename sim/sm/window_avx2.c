// The windows once more. On x86-64 the build compiles this file for AVX2 and BMI2, and gpu.c asks the host at run time.
#define WINDOW_ENTRY sm_run_windows_avx2
#include "sim/sm/window.c" // NOLINT(bugprone-suspicious-include)
