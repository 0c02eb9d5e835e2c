// The words after an opcode's dots, such as FTZ and RZ in FFMA.FTZ.RZ.
#pragma once
#include "sim/base/error.h"
#include "sim/workload/emulator/code/op.h"

// Whether a list whose words are parted by `separator` has the first `length` bytes of `word`.
bool modifiers_list_has(const char *list, char separator, const char *word, size_t length);
// Whether the opcode's modifiers fit a list of forms.def. If not, *stray is the first that does not, or NULL if a
// required one is missing.
bool modifiers_fit(const char *opcode, const char *list, const char **stray);
// Writes what they mean into the op.
void modifiers_apply(const char *opcode, Op *op);
