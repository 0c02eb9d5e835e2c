// What goes wrong in a kernel. Each message is given the source line, the kernel, the pc and text of the warp's
// instruction, and the thread.
#pragma once
#include "sim/workload/emulator/state/warp.h"

// Ends the launch, by a jump to Run.on_fault.
_Noreturn void fault(const Warp *warp, uint32_t lane, const char *format, ...) __attribute__((format(printf, 3, 4)));
// The same, for a message that is in Run.error already.
_Noreturn void fault_as_said(const Warp *warp, uint32_t lane);
// Only a launch's first warning is kept.
void fault_warn(const Warp *warp, uint32_t lane, const char *format, ...) __attribute__((format(printf, 3, 4)));
