// A fault is a way in which code can be slow. Each says how to suspect it in a profile, and how to take it out of a
// launch for a rerun. A new one is a Fault in one of the *_faults.c, and a row in findings.c.
#pragma once
#include "driver/explain/profile/kernels.h"

typedef struct Fault Fault;

typedef struct {
  const Fault *fault;
  const RunKernel *kernel;
  Sites sites;          // the worst first. For a fault of the grid, these are where the warps wait longest
  const char *evidence; // a sentence without its end
  const char *remedy;   // a sentence
  double kernel_gain;   // 1.3 means that the kernel would be 30% faster; NaN if it was too large to rerun
  double gain;          // the same for the whole workload
} Finding;

// The longest launch of a kernel, as a rerun will have it.
typedef struct {
  Machine machine;
  Kernel launch;
  uint64_t sms;               // that its application may use
  uint64_t warp_instructions; // of the launch as it was
} Trial;

struct Fault {
  const char *kind;  // its name in JSON
  const char *title; // its name in a sentence
  double least_gain; // of the kernel, for the suspicion to become a finding
  bool is_of_grid;   // it lies in how the kernel is launched, and not in any instruction
  bool is_of_waste;  // its sites rank by the sectors or passes that they waste, since an access seldom waits itself
  bool changes_work; // its rerun has more or fewer blocks, so its cycles are scaled to the same work
  // Whether the finding's kernel may have the fault. If so, this fills the sites, the evidence and the remedy.
  bool (*suspect)(Arena *arena, const Trial *trial, Finding *finding);
  // False if the launch is too large. NULL for a fault that no rerun can take out, whose `suspect` estimates the gain.
  bool (*mend)(Arena *arena, const Finding *finding, Trial *trial);
};

extern const Fault fault_bank_conflicts;
extern const Fault fault_uncoalesced;
extern const Fault fault_spills;
extern const Fault fault_divergence;
extern const Fault fault_partial_warps;
extern const Fault fault_small_grid;
extern const Fault fault_tail;
extern const Fault fault_low_occupancy;

static inline Sites fault_worst_first(Arena *arena, const Fault *fault, Sites sites) {
  return fault->is_of_waste ? sites_by_waste(arena, sites) : sites_by_time(arena, sites);
}

static inline Occupancy trial_occupancy(const Trial *trial) {
  Error ignored;
  const Kernel *launch = &trial->launch;
  return occupancy_compute(&trial->machine, launch->warps, launch->registers, launch->shared_bytes, &ignored);
}
