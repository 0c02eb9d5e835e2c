// What a machine makes of a kernel, worked out once per launch. Each static instruction becomes an Op that holds its
// ports, costs and latencies, so that issuing it looks nothing up. A plan does not change while it runs.
#pragma once
#include "sim/engine/host/byte_counts.h"
#include "sim/engine/plan/config.h"

// The way that an instruction takes once it has issued.
typedef enum {
  PATH_PIPE,   // a pipe, or no unit at all
  PATH_SHARED, // the load/store queue and the data path
  PATH_LOAD,   // the load/store queue, L1's tags, and L2 for what misses
  PATH_STORE,  // the load/store queue, L1's tags, and L2; atomics go this way too
  PATH_ASYNC   // one of the units in sim/engine/async
} Path;

enum { FIRST_OPERANDS = 4 };

// Most instructions are simple, and skip the rules that cannot apply to them. A simple one goes through a pipe that its
// scheduler has to itself, and has left it after SIMPLE_PIPE_CYCLES at most, and by the time that its result is ready.
// It writes no more than two registers, and does not synchronise.
enum { SIMPLE_PIPE_CYCLES = 20 };

// Register numbers are those of registers_renumber, in which 0 is always ready.
typedef struct {
  // What it waits for
  _Alignas(HOST_LINE_BYTES) uint16_t operands[FIRST_OPERANDS]; // its sources, and a result that it overwrites
  const uint16_t *more_operands;                               // ended by a 0; NULL if there are no more
  const Delay *bypass;                                         // see config_bypass
  uint32_t code_line;                                          // in the SM's code cache
  Port port;
  Port lender;
  uint8_t port_stall; // the Stall that waiting for either counts as
  uint8_t path;       // a Path

  // What it takes
  PortSet ports; // those that it changes: its port, its lender and its wgmma_pipe
  Fine port_time;
  Fine lender_time;
  Delay gap;             // until the warp's next issue
  ByteCounts bank_reads; // of each register bank

  // What it gives
  Delay latency;
  Delay guard_delay; // a predicate's last register is its guard, which is ready so much later
  uint16_t first_result;
  uint16_t last_result;
  uint16_t result_count; // 0 if it has none; the two before then name a register that nothing reads

  uint8_t kind;              // a Class
  bool is_simple;            // see SIMPLE_PIPE_CYCLES
  bool waits_for_ldst_queue; // its latency starts when its scheduler's queue has emptied
  bool ends_group;           // nothing issues behind it in the same cycle
  bool synchronises;         // it may hold its warp, or release others
  bool waits_at_barrier;
  Port wgmma_pipe;      // that does its multiply-adds
  bool uses_l1;         // a global access that does not goes straight to L2
  bool copies_past_l1;  // its data go from L2 straight into shared memory
  bool fetches_line;    // a miss in L2 fetches all of its line
  bool is_local;        // it accesses local memory
  bool is_timed;        // it counts for load_latency
  uint8_t lane_words;   // that a lane of an access moves; 1 at least
  uint8_t request_kind; // the RequestKind that it sends to L2
} Op;

typedef struct {
  const Kernel *kernel;
  const Op *ops;               // one for each of the kernel's instructions
  const bool *constant_misses; // by line of code: it holds a load that misses the constant cache at first
  uint32_t code_start;         // the line of the SM's code cache where the kernel's begin
  uint32_t code_lines;         // that a trace's code takes; 0 for a written kernel
  uint32_t register_count;     // per warp
  bool has_run;                // an earlier launch had the same code, which so is in L2
} Plan;

void plan_create(Plan *plan, Arena *arena, const SmConfig *config, const Kernel *kernel, uint32_t code_start);

static inline const Instruction *plan_instruction(const Plan *plan, const Op *op) {
  return &plan->kernel->instructions[op - plan->ops];
}
