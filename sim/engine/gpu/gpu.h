// The whole GPU: its SMs, the memory behind them, and the applications whose blocks it deals out.
// It runs in rounds. A round is one launch that runs alone, or all launches of the applications and streams that run
// together. A loop drives it through a round: the reference loop or the fast one, with the same result.
#pragma once
#include "sim/base/map.h"
#include "sim/engine/gpu/tally.h"
#include "sim/engine/memory/crossbar.h"
#include "sim/engine/sm/addresses.h"
#include "sim/engine/sm/sm.h"
#include <stdatomic.h>

enum { QUEUE_LIMIT = 128 }; // per application; no GPU runs more launches at a time

// Launches of one application that run one after another: all of them, or with stream_overlap those of one stream.
typedef struct Queue {
  VECTOR(uint32_t) launches; // their places in the application's program
  size_t launches_begun;
  uint32_t code_start; // of its part of each SM's code cache

  // The present launch
  Launch launch;       // its plan has no kernel once all have ended
  Arena launch_arena;  // until it ends
  Cycle begin_cycle;   // before its launch_latency
  Cycle active_cycles; // in which the busiest SM has held one of its blocks
  uint32_t sms_used;   // those that have had one of its blocks
  uint32_t next_block;
  uint32_t ended_blocks;
  struct Queue *next_ready; // the application deals out that one's blocks after these
} Queue;

// So many SMs from `first` on, going round.
typedef struct {
  uint32_t first;
  uint32_t count;
} SmRange;

// One application in a round.
typedef struct {
  Program program;
  Queue *ready;          // of its launches that have started and have blocks left, the first to start; or NULL
  Queue *last_ready;     // the last of them to start
  uint32_t first_number; // of its first launch in this round
  SmRange sms;           // that it may use
  uint32_t held_sms;     // those on which it has a block
  Part *parts;           // gets an entry for each of its launches, unless it is NULL
} Application;

// An SM has been given something to do from outside, such as a block.
typedef struct {
  uint32_t sm;
  Cycle cycle; // from which on
} Notice;

// How extrapolation follows a launch that runs alone. Zeroed, it does nothing.
typedef struct {
  uint32_t blocks; // the launch has only so many
  uint32_t mark;   // when so many have been dealt, the GPU pauses block_turnover_latency later
  Cycle pause;     // the cycle before which it is about to pause
  void (*at_pause)(void *context, Cycle now);
  void *context;
} Watch;

typedef struct {
  const Machine *machine;
  Result *result;
  const atomic_bool *stop; // or NULL
  Arena arena;
  Bulk memory; // from `arena`
  SmSetup setup;
  Worker worker;
  Crossbar crossbar;
  Map code_seen;               // counts the launches of each code, by its digest
  VECTOR(Sm *) sms;            // those that any round has used
  Cycle now;                   // when the last launch or block ended
  Cycle deadline;              // past which the point fails
  Cycle longest_launch;        // its cycles
  uint64_t dirty_bytes_before; // in L2, when the count began
  Fine dispatch_free;          // the GPU starts one block at a time
  Fine dispatch_time;
  Watch watch;

  // For one round
  Arena round_arena;
  Bulk round_memory; // from `round_arena`
  Application *applications;
  Queue *queues;                 // those of one application follow one another
  uint32_t running;              // the queues that have not ended
  bool has_new_launch;           // since the SMs were last filled, another launch has come first in its application
  CompletionQueue launch_starts; // the ends of launch_latency; an item is a queue's number
  CompletionQueue copies;        // when a launch's copies reach L2; an item is a queue's number
  uint32_t sm_count;             // the SMs that can get a block, which are the first in `sms`
  uint64_t *deal_order;          // their numbers in the low 16 bits, in the order in which they get blocks
  VECTOR(Notice) notices;        // those that the loop has not looked at yet
} Gpu;

// How a loop has ended.
typedef enum { ROUND_FINISHED, ROUND_PAST_DEADLINE, ROUND_DEADLOCKED, ROUND_STOPPED } RoundEnd;

static inline bool gpu_is_stopped(const Gpu *gpu) { return gpu->stop && atomic_load(gpu->stop); }
static inline void gpu_notify(Gpu *gpu, uint32_t sm, Cycle cycle) {
  *VECTOR_ADD(&gpu->arena, gpu->notices, 1) = (Notice){sm, cycle};
}
static inline bool gpu_reaches_l1(const Gpu *gpu) { return gpu->setup.layout.ports & CREDIT_PORTS; }

static inline Application *gpu_application_of(const Gpu *gpu, const Queue *queue) {
  return &gpu->applications[queue->launch.application];
}

// round.c: sets the SMs up for these programs, and places their first blocks. Each launch must fit on an SM.
// Launches are numbered from `first_number` on.
void round_begin(Gpu *gpu, const Program *programs, uint32_t count, uint32_t first_number, Part *parts);
// round.c: the SMs that one of the programs may use.
SmRange round_sms_of(const Gpu *gpu, const Program *programs, uint32_t index);
// round.c: frees the round's memory, also if the round has not finished.
void round_free(Gpu *gpu);

// dispatch.c
void dispatch_begin_round(Gpu *gpu);
void dispatch_fill_sms(Gpu *gpu, Cycle earliest);
// When the next block ends or the next launch starts, as far as is known, or NEVER.
static inline Cycle dispatch_next_event(const Gpu *gpu) {
  return min64(completions_next_cycle(&gpu->worker.block_ends), completions_next_cycle(&gpu->launch_starts));
}
// Removes that block or starts that launch, and places what follows.
void dispatch_take_event(Gpu *gpu);
// Leaves out the next blocks of a launch that runs alone.
void dispatch_skip_blocks(Gpu *gpu, uint32_t count);

// launch.c: the life of a queue's next launch, with each step at gpu->now. It begins, and starts launch_latency later.
// Its first block arrives no sooner than `earliest`.
static inline Cycle launch_delay(const Gpu *gpu) {
  return next_tick(&gpu->setup.config.issue, (Cycle)gpu->machine->launch_latency);
}
static inline uint64_t launch_blocks(const Machine *machine, const Kernel *kernel) {
  return kernel->blocks * (uint64_t)machine->grid_scale;
}
void launch_begin(Gpu *gpu, Queue *queue);
void launch_start(Gpu *gpu, Queue *queue, Cycle earliest);
void launch_end(Gpu *gpu, Queue *queue);
// Adds what follows from how often each of a plan's instructions has issued.
void launch_count_ops(const Machine *machine, const Plan *plan, const OpCount *counts, Counters *counters,
                      double *pipe_work);

// copies.c: puts the copies from the host that are due by `now` into L2.
void copies_fill_l2(Gpu *gpu, Cycle now);
// Puts the copies before a launch into any L2.
void copies_leave_in(L2 *l2, Arena *arena, const Machine *machine, const Program *program, const Launch *launch);

// A pause is a cycle in which the GPU is read or changed from outside, before anything else happens.
static inline Cycle gpu_next_pause(const Gpu *gpu) {
  return min64(completions_next_cycle(&gpu->copies), gpu->watch.pause ? gpu->watch.pause : NEVER);
}
static inline void gpu_take_pauses(Gpu *gpu, Cycle now) {
  copies_fill_l2(gpu, now);
  Cycle pause = gpu->watch.pause;
  if (!pause || pause > now) return;
  gpu->watch.pause = 0;
  gpu->watch.at_pause(gpu->watch.context, pause);
}

// totals.c
void totals_clear(Gpu *gpu);  // counts from gpu->now on
void totals_add_up(Gpu *gpu); // completes gpu->result
// What has been counted before `now`. A launch's instructions are counted when it ends.
Tally totals_read(const Gpu *gpu, Cycle now);

// block_clusters.c
static inline bool clusters_is_paired(const Machine *machine, uint32_t sm) {
  return sm - (uint32_t)machine->first_paired_sm < (uint32_t)machine->paired_sms;
}
// SMs that may share a block cluster of this size have the same number here. One that can hold none has NO_DOMAIN.
#define NO_DOMAIN UINT32_MAX
uint32_t clusters_domain_of(const Gpu *gpu, uint32_t sm, uint32_t cluster_size);
// Whether these SMs can ever hold a block cluster. If not, `why` says so.
bool clusters_fit(const Gpu *gpu, SmRange range, uint32_t cluster_size, uint32_t blocks_per_sm, Error *why);
// Hands the SMs what they have sent each other.
void clusters_deliver_messages(Gpu *gpu);

// deadlock.c, for a round in which nothing more can happen
// Lets the warps go on that have missed a phase of an mbarrier, and returns whether there were any.
bool deadlock_release_missed_phases(Gpu *gpu);
// Names a warp that cannot go on, and what it waits for.
void deadlock_explain(const Gpu *gpu, Error *why);
