// A kernel: its lines in the listing, and the ops that they become at its first launch.
#pragma once
#include "sim/base/map.h"
#include "sim/workload/emulator/code/op.h"

enum { FUNCTION_INSTRUCTION_LIMIT = 1 << 22 };

typedef struct {
  const char *text;
  uint32_t immediate; // bits 32 to 63 of the encoding. A float is taken from here, as its text can lose bits
  bool has_encoding;
  const char *file; // of the source; NULL if unknown
  uint32_t line;
} ListedInstruction;

// Two fixed rows that each launch fills from a constant bank.
typedef struct {
  uint32_t row;
  uint32_t bank;
  uint32_t offset;
} FixedConstant;

// An op that reads such rows.
typedef struct {
  uint32_t op;
  uint32_t constant; // an index in Function.constants
} ConstantUse;

typedef struct Function {
  const char *name;
  uint32_t sm;             // such as 90
  const char *source_file; // NULL if unknown
  VECTOR(ListedInstruction) listed;
  Arena *arena;

  // Made by function_translate.
  Op *ops;                // one for each listed instruction, and one that refuses to run past them
  uint32_t row_count;     // that a warp needs
  VECTOR(uint32_t) fixed; // the words of the rows of FILE_FIXED
  Map fixed_by_value;     // 1 + the first of two rows, for an immediate; 1 + an index in `constants`, for a constant
  VECTOR(FixedConstant) constants;
  VECTOR(ConstantUse) constant_uses;
} Function;

// An instruction that is not known becomes an op that refuses to run.
void function_translate(Function *function);
// The form that runs if nothing forbids it.
static inline uint16_t op_usual_form(const Op *op) { return op->rounding ? FORM_round_around : op->own_form; }
