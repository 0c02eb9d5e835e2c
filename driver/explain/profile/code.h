// The profile of a kernel's code: a site for each static instruction that ran.
// The decoded form can hold one instruction twice, such as a branch that is taken and not taken. They share a site.
#pragma once
#include "driver/explain/profile/cost.h"
#include "sim/base/map.h"

typedef struct {
  uint32_t pc;
  uint32_t line; // in the kernel's source file; 0 if unknown
  Class kind;
  const char *text; // its opcode, or its operation in the kernel language
  Cost cost;
} Site;

typedef VECTOR(Site) Sites;

typedef struct {
  Sites sites; // in the order in which they were added
  Map places;  // 1 + the index of each
  Cost total;
} Code;

const char *instruction_text(const Kernel *kernel, const Instruction *instruction);
// Adds a launch, which has a cost for each of its instructions.
void code_add(Arena *arena, Code *code, const Kernel *kernel, const Cost *costs);
bool code_is_asynchronous(const Code *code); // it has a wgmma or a bulk copy

// These return copies.
Sites sites_by_pc(Arena *arena, Sites sites);
Sites sites_by_time(Arena *arena, Sites sites);  // the hottest first
Sites sites_by_waste(Arena *arena, Sites sites); // the most wasteful first
// One for each known line, in their order, with the sum of its costs.
Sites sites_of_lines(Arena *arena, Sites sites);
