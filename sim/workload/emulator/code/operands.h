// From the operands of a statement to those of an op, by the letters of its form (see forms.def).
#pragma once
#include "sim/workload/emulator/code/function.h"
#include "sim/workload/emulator/code/statement.h"

// False if they do not fit. `op` is the function's instruction `index`, and has its modifiers already.
bool operands_bind(Function *function, uint32_t index, const Statement *statement, const char *letters, Op *op);
