// One kernel has many spellings: _Z5scaleIfLi4EEvPT_, "void scale<float, (int)4>(T1 *)", or just "scale".
#pragma once
#include "analysis/table/table.h"

typedef struct {
  const char **names; // NULL for a missing one
  size_t count;
} KernelNames;

// Replaces each name in both lists by a short label. Two labels are equal if the names are those of one kernel.
// The instances of a template, and overloads, stay apart if both lists tell them apart.
void kernel_names_unify(Arena *arena, KernelNames own, KernelNames other);
