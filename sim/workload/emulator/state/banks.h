// The constant banks of a launch. Bank 0 is the driver's: the sizes of the launch, the windows, and the parameters.
#pragma once
#include "sim/workload/emulator/state/warp.h"

// Makes bank 0, and fills the function's fixed rows. An op that would read a constant that has no value will refuse.
void banks_prepare(Run *run);
// False for a word that the driver would fill with something that the emulator does not know, or in a missing bank.
bool banks_define(const Run *run, uint32_t bank, uint32_t offset);
// Among generic addresses, the banks follow one another, but with bank 3 first.
static inline uint32_t banks_place(uint32_t bank) { return bank < 4 ? 3 - bank : bank; }
