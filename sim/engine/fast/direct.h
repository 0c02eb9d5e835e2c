// An SM's window without the ready table, which knows neither of warps that several schedulers share nor of warp_limit.
#pragma once
#include "sim/engine/fast/window.h"

static inline bool direct_is_needed(const Machine *machine) {
  return machine->warp_limit || machine_sub_core_schedulers(machine) > 1;
}

// Runs the SM to the end of a window that is open, and notes when it next has something to do.
void direct_run_window(const Window *window, Sm *sm);
