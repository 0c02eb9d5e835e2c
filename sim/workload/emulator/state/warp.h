// The state of a launch that is running: its warps, its blocks, and what they share.
#pragma once
#include "sim/workload/emulator/code/function.h"
#include "sim/workload/emulator/state/launch.h"

enum { SHARED_ADDRESS_BITS = 24, STACK_TOP = 0xfffdc0, STACK_LIMIT = 512 << 10, BANK_BYTES = 64 << 10 };

typedef enum { AWAITS_CONVERGENCE, AWAITS_LANES, AWAITS_BLOCK } Awaits; // at a BSYNC, a WARPSYNC or a BAR

// Lanes that are at one place in the code, while others run.
typedef struct {
  uint32_t next; // the index of the op that they will run
  uint32_t lanes;
  uint8_t awaits;  // an Awaits, if they wait
  uint8_t barrier; // the convergence barrier
} Group;

// What a warp has issued, in words; see record/log.h.
typedef struct {
  uint32_t *at;  // where the next word goes; NULL if nothing is recorded
  uint32_t *end; // one more entry fits while `at` is before it
  uint32_t *words;
  VECTOR(uint64_t) spilled; // the offset and the size in bytes of each earlier part, in the temporary file
} WarpLog;

typedef struct Warp {
  uint32_t *files[2]; // the words of the rows of each RowFile
  uint32_t next;      // the index of the next op of the active lanes
  uint32_t active;    // 0 if no lane can run
  uint32_t turn;      // instructions left until another warp runs
  uint32_t predicates[PREDICATE_END];
  WarpLog log;
  struct Run *run;
  struct Block *block;
  const Op *op; // that is running

  uint32_t number; // in its block
  uint32_t live;   // the lanes that exist and have not ended
  uint32_t threads[3][WARP_LANES];
  uint8_t *stacks; // of each lane in turn
  uint32_t stack_bytes;

  // See groups.h.
  uint32_t runnable_count;
  uint32_t waiting_count;
  Group runnable[WARP_LANES]; // the last one runs first
  Group waiting[WARP_LANES];
  uint32_t awaited_lanes[WARP_LANES];   // by each lane that is at a WARPSYNC
  uint32_t collective_ends[WARP_LANES]; // the op at which each lane goes on after an ENDCOLLECTIVE
  uint32_t yields;                      // in all
  uint32_t futile_yields;               // since some of its lanes last wrote to memory, began to wait or ended

  // See warp_note_poll.
  uint32_t polls;
  uint64_t polled;

  // See barriers.h.
  uint32_t lanes_at_barrier;
  bool has_arrived;
  uint8_t barrier;
  uint32_t barrier_warps;
  uint32_t barrier_result;
} Warp;

typedef struct {
  uint32_t arrivals;   // warps
  uint32_t expected;   // 0 means all warps that have not ended
  uint32_t true_count; // threads, for a reduction
  uint32_t false_count;
  const Op *reduction; // or NULL
} Barrier;

typedef struct Block {
  struct Block *later; // in the list that it is in
  uint32_t index[3];
  uint32_t live_warps;
  uint8_t *shared;
  Barrier barriers[BARRIER_COUNT];
  Warp *warps;
} Block;

typedef struct Run {
  Arena *arena;
  Device *device;
  const Launch *launch;
  Function *function;
  LaunchReport *report;
  Error *error;
  jmp_buf on_fault;
  struct Recorder *recorder; // or NULL

  uint32_t warps_per_block;
  uint32_t shared_bytes;
  ConstantBank banks[CONSTANT_BANK_COUNT];
  uint32_t defined_words[32];     // a bit for each word before the parameters in bank 0 that has a value
  uint64_t repeated_polls;        // of all warps, since any wrote to memory
  uint32_t turn_length;           // of the warp that is running
  _Alignas(16) uint8_t zeros[16]; // what an access near a buffer reads
  _Alignas(16) uint8_t trash[16]; // and where it writes
} Run;

// At the start of shared memory, for the driver.
static inline uint32_t reserved_shared_bytes(const Run *run) { return run->function->sm >= 90 ? 1024 : 0; }

static inline uint32_t *warp_row(const Warp *warp, uint32_t row) { return warp->files[FILE_WARP] + row * WARP_LANES; }
static inline uint32_t op_index(const Warp *warp, const Op *op) { return (uint32_t)(op - warp->run->function->ops); }

// Lets the next warp run after this instruction.
static inline void warp_end_turn(Warp *warp) {
  warp->run->turn_length -= warp->turn;
  warp->turn = 0;
}

static inline uint64_t warp_clock(const Warp *warp) {
  return warp->run->device->clock + warp->run->turn_length - warp->turn;
}

// Whoever spins may now have a reason to stop.
static inline void warp_note_write(Warp *warp) { warp->run->repeated_polls = warp->futile_yields = 0; }

// A read that may be waiting for another block to write. A loop can poll several places, so the one that is looked out
// for changes only now and then.
static inline void warp_note_poll(Warp *warp, uint64_t address) {
  enum { POLLS_PER_PLACE = 64 };
  if (warp->polls++ % POLLS_PER_PLACE == 0)
    warp->polled = address;
  else
    warp->run->repeated_polls += address == warp->polled;
}
