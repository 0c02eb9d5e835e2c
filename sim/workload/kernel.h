// The decoded form, into which every reader turns a workload and which alone the engine sees.
// Nothing in it depends on the machine, and nothing in it changes during a run, so threads share it without locks.
//
// A kernel is a table of static instructions, and a stream of steps for each warp; equal streams are stored once.
// A step names an instruction and its active lanes, or opens or closes a counted loop. Memory accesses are already
// coalesced: a trace stores one for each memory step, and a written kernel works them out from a generator.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WARP_LANES = 32, LINE_BYTES = 128, SECTOR_BYTES = 32, LINE_SECTORS = 4, SHARED_BANKS = 32 };
enum { BLOCK_WARP_LIMIT = 256, LOOP_DEPTH_LIMIT = 8, SOURCE_LIMIT = 6 };

typedef enum {
#define CLASS(id, name) CLASS_##id,
#include "sim/workload/classes.def"
#undef CLASS
  CLASS_COUNT
} Class;

extern const char *const class_names[CLASS_COUNT];

static inline bool class_has_access(Class kind) { return kind >= CLASS_SHARED_LOAD; }

// Registers are numbered in one space.
enum {
  REGISTER_NONE = 0,
  // A predicate is a pair, written by a compare: as data it is ready soon, and as a guard (the second) later.
  REGISTER_PREDICATE = 1,
  PREDICATE_COUNT = 7,
  // Stands for a group of asynchronous copies, and is ready when all of them are.
  REGISTER_COPY_GROUP = REGISTER_PREDICATE + 2 * PREDICATE_COUNT,
  COPY_GROUP_COUNT = 6,
  // Takes results that nobody reads.
  REGISTER_SINK = REGISTER_COPY_GROUP + COPY_GROUP_COUNT,
  // General register r is REGISTER_GENERAL + r, and r decides its bank.
  REGISTER_GENERAL,
  REGISTER_LIMIT = REGISTER_GENERAL + 1024
};

typedef struct {
  uint16_t first, count; // neighbouring registers; a count of 0 is no operand
} Operand;

enum { FLAG_TAKEN = 1, FLAG_BYPASS_L1 = 2, FLAG_FLOAT = 4 };

typedef struct {
  uint8_t kind;   // a Class
  uint8_t flags;  // a taken branch; a load that goes past L1; a floating-point atomic
  uint8_t width;  // bytes a lane, of a memory instruction
  uint8_t reused; // bit i: source i is in the reuse cache, left there by an earlier instruction
  uint32_t work;  // lane operations: 32 as a rule, 64 at half rate, and FP16 multiply-adds for a tensor instruction
  Operand result, sources[SOURCE_LIMIT];
  uint32_t code_line; // 1 + its address / 128; 0 in a written kernel, which is never fetched
  uint32_t pattern;   // for the generator
  uint32_t label;     // offset in Kernel.labels of its text, such as "FFMA"
} Instruction;

// A step holds its active lanes, 0 to 32, above the instruction's index. Greater values there mark the other steps.
typedef uint32_t Step;
enum { STEP_INDEX_BITS = 24, STEP_INDEX_LIMIT = 1 << STEP_INDEX_BITS };
enum {
  STEP_LOOP = 64, // the next word is the number of trips, at least 1; a body holds at least one instruction
  STEP_REPEAT,    // closes the innermost loop; the index is the number of words in its body. It takes no time
  STEP_END
};

static inline Step step_make(uint32_t lanes, uint32_t index) { return lanes << STEP_INDEX_BITS | index; }
static inline uint32_t step_lanes(Step step) { return step >> STEP_INDEX_BITS; }
static inline uint32_t step_index(Step step) { return step & (STEP_INDEX_LIMIT - 1); }

typedef struct {
  size_t steps, accesses; // where the warp starts in the kernel's arrays
} Stream;

typedef struct Generator Generator;

typedef struct {
  const char *name;
  uint32_t blocks, warps;           // warps a block
  uint32_t registers, shared_bytes; // as occupancy sees them: a thread, and a block
  uint32_t register_end;            // above every register that an instruction names
  uint32_t local_lines;             // of local memory, a warp
  uint32_t instruction_count;
  const Instruction *instructions;
  const char *labels;
  const Step *steps;
  // Warp w of block b has streams[b * warps + w], or streams[w] if `uniform`.
  const Stream *streams;
  bool uniform;
  const uint32_t *accesses;   // see access.h; a warp's follow one another
  const Generator *generator; // if set, it gives the accesses
  uint32_t unknown_opcodes;   // static instructions that the reader did not know, and took for integer ones
} Kernel;

// What one application runs: launches, each starting when the one before has ended.
typedef struct {
  const Kernel *launches;
  size_t count;
  uint32_t sms; // if not 0, this takes the place of the machine's sms_per_app
} Program;

// The access of a memory instruction in a written kernel. `trips` counts the finished trips of each enclosing loop,
// outermost first. The result is in the generator, or in `scratch`, which has ACCESS_WORD_LIMIT words.
const uint32_t *generator_access(const Generator *generator, const Instruction *instruction, uint32_t block,
                                 uint32_t warp, const uint32_t *trips, uint32_t *scratch);
