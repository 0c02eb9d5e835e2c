// Takes a fault out of a copy of a launch, as a programmer would take it out of the source. The engine then runs the
// copy like any other launch, so it needs to know nothing of faults.
#pragma once
#include "sim/base/arena.h"
#include "sim/kernel/kernel.h"

typedef enum {
  MEND_BANKS,      // an access to shared memory takes only the passes that its width needs
  MEND_COALESCING, // a global access moves its lanes' bytes in as few sectors as hold them
  MEND_SPILLS      // an access to local memory is left out, and each word there takes a register
} Mend;

enum { MEND_WORD_LIMIT = 1 << 27 }; // of the copy's accesses

// Changes the instructions for which `chosen` is true. False if the copy would pass the limit.
// With MEND_SPILLS, the copy may have more registers than a machine allows.
bool mend_launch(Arena *arena, const Kernel *launch, Mend mend, const bool *chosen, Kernel *mended);
