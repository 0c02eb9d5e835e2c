// A warp's turn: it runs until it waits, ends, reads global memory, spins, or has run for long.
#pragma once
#include "sim/workload/emulator/state/warp.h"

// Leaves the number of instructions that it ran in Run.turn_length. turn.c is compiled twice: for any host, and through
// turn_avx2.c for one that has AVX2, FMA and BMI2. Both give the same bits.
void turn_take(Warp *warp);
void turn_take_avx2(Warp *warp);
