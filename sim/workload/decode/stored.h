// How a launch and its code lie in a store, in memory as in a packed file. These records are part of that file's
// format, so they stay as they are when Kernel, Instruction, the classes or the numbering of registers change.
//
// They grow without a new format. A new field goes at the end of its record, where 0 must mean what files without it
// meant, and a new table is an offset and a count there. A new class, flag or register file takes a new name or
// number. The words of an access depend on its class, so a new class may bring words of its own.
#pragma once
#include "sim/base/arena.h"
#include "sim/kernel/kernel.h"

typedef enum {
  STORED_NO_OPERAND = 0,
  STORED_GENERAL = 1,
  STORED_PREDICATE = 2, // written, or read as data
  STORED_GUARD = 3,     // a predicate that decides whether the instruction runs
  STORED_COPY_GROUP = 4,
  STORED_WGMMA_GROUP = 5,
  STORED_PHASE = 6
} StoredRegisterFile;

typedef struct {
  uint8_t file;    // a StoredRegisterFile
  uint8_t count;   // of neighbouring registers
  uint16_t number; // of the first, within its file
} StoredOperand;

enum { STORED_SOURCES = 6 };

typedef struct {
  uint8_t kind; // the place of its class in the file's list of names
  uint8_t width;
  uint8_t reused;
  uint8_t barrier;
  uint16_t barrier_warps;
  uint16_t flags;
  uint32_t work;
  uint32_t pc;
  uint32_t source_line;
  uint32_t label;
  StoredOperand result;
  StoredOperand sources[STORED_SOURCES];
  uint32_t amount;
} StoredInstruction;

typedef struct {
  // Offsets in the store.
  uint64_t name;
  uint64_t instructions;
  uint64_t labels;
  uint64_t runs;
  // The lengths of those tables.
  uint64_t instruction_count;
  uint64_t label_bytes;
  uint64_t run_count;
  // As in Kernel.
  uint64_t blocks;
  uint64_t warps;
  uint64_t registers;
  uint64_t shared_bytes;
  uint64_t local_lines;
  uint64_t grid_blocks;
  uint64_t cluster_blocks;
  uint64_t cut_warps; // the last field of format 1
  uint64_t refused_registers;
  uint64_t cuda_stream;
  uint64_t sha256_so_far; // in a packed file, the offset of the hash of the trace up to the end of this launch
  uint64_t copies;        // the offset of a HostCopy for each copy since the launch before
  uint64_t copy_count;
  uint64_t new_pages; // the offset of TracePage.traced for each page that this launch is the first to touch, in order
  uint64_t new_page_count;
  uint64_t broken_copy_line; // as in Kernel
  uint64_t cluster_order; // the offset of Kernel.cluster_order, whose clusters have cluster_blocks; 0 if there is none
  uint64_t needed_registers; // as in Kernel
  uint64_t source_file;      // the offset of its name; 0 if it is unknown
} StoredLaunch;

// A finished store.
typedef struct {
  const char *bytes;
  const StoredLaunch *launches;
  size_t launch_count;
  const uint8_t *classes; // the Class of each stored kind; NULL if this program made the store
  size_t instruction_bytes;
  StoredInstruction (*upgrade)(const char *record); // for records of an earlier format; or NULL
} StoredTrace;

StoredInstruction stored_from_instruction(const Instruction *instruction);
StoredInstruction stored_instruction_at(const StoredTrace *trace, const StoredLaunch *launch, size_t index);
// Makes kernels that point into the store's bytes.
Program stored_program(Arena *arena, Arena *scratch, const StoredTrace *trace);
