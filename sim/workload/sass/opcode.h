// What a SASS opcode such as LDG.E.64 means for timing: its class, its work, and the registers that a trace leaves out.
#pragma once
#include "sim/kernel/kernel.h"

enum {
  TRAIT_PREDICATE = 1,      // writes a predicate, unless the line names a register for the result
  TRAIT_SELECTS = 2,        // reads a predicate as data
  TRAIT_LATE_RESULT = 4,    // a predicate may come first, and the trace then lists the result as the first source
  TRAIT_GENERIC = 8,        // the address decides between global, shared and local memory
  TRAIT_COPY = 16,          // an asynchronous copy to shared memory
  TRAIT_COMMIT = 32,        // closes a group of such copies
  TRAIT_AWAITS_COPIES = 64, // waits until at most `immediate` groups are left
  TRAIT_COUNTS = 128,       // a shared atomic that adds up the lanes of one address in one pass
  TRAIT_PAIR = 256,         // the result is 64 bits
  TRAIT_MATRICES = 512,     // moves one, two or four matrices of 128 bytes
  TRAIT_UNKNOWN = 1024,
  TRAIT_UNMODELLED = 2048,             // the trace or the model lacks something that its timing needs
  TRAIT_NAMED_BARRIER = 1 << 12,       // its immediates give the barrier's number and its threads
  TRAIT_NUMBER_IN_REGISTER = 1 << 13,  // of a named barrier
  TRAIT_THREADS_IN_REGISTER = 1 << 14, // of a named barrier
  TRAIT_SETS_REGISTERS = 1 << 15,      // to as many as its immediate says
  TRAIT_CLOSES_PRODUCTS = 1 << 16,     // a wgmma that is the last of its group
  TRAIT_AWAITS_PRODUCTS = 1 << 17,     // waits until at most `immediate` such groups are left
  TRAIT_UNIFORM_BRANCH = 1 << 18,      // it depends on no lane's predicate
  TRAIT_STORES_REMOTELY = 1 << 19,     // writes another block's shared memory, and pays the bytes to an mbarrier there
  TRAIT_PREFETCHES = 1 << 20,          // a bulk load that only fills L2
  TRAIT_OPENS_SPIN = 1 << 21,          // no instruction, but a tracer's marker before a spin loop
  TRAIT_CLOSES_SPIN = 1 << 22,         // the marker after it
  TRAIT_TENSOR_MEMORY = 1 << 23,       // uses Blackwell's tensor memory
  TRAIT_ARRIVES_UNSEEN = 1 << 24       // signals an mbarrier in a way that the model lacks
};

// The sources that a trace never fills, and that take what is guessed.
enum { PHASE_SOURCE = SOURCE_LIMIT - 2, GUARD_SOURCE = SOURCE_LIMIT - 1 };

// `instruction` comes with the lowest register of each operand, and is completed. Returns the traits.
uint32_t opcode_decode(const char *opcode, Instruction *instruction);
// For an instruction with FLAG_UNMODELLED, what runs in its place; or NULL.
const char *opcode_approximation(const char *opcode);
bool opcode_lists_result_late(const char *opcode);
// Whether `modifier`, such as "F16" or "STRONG.GPU", stands whole after one of the opcode's dots.
bool opcode_has_modifier(const char *opcode, const char *modifier);
// Gives an operand that is present its count of registers, from 1 to 128.
void opcode_widen(Operand *operand, uint32_t registers);
// A number that changes with any row of the table.
uint32_t opcode_table_digest(void);
