// The faults that leave lanes idle. A trace does not say how the threads could be regrouped, so there is no rerun. The
// gain is estimated: the time that full warps would save in computing, as they need not wait less for memory or
// for each other.
#include "driver/explain/findings/fault.h"

static const double LEAST_IDLE = 0.05; // the share of its lanes that a stretch of code must leave idle

// The cycles that instructions take by themselves. A branch's include the wait for the code at its target.
static double own_time(const Cost *cost) {
  const uint64_t *stalls = cost->stalls;
  return (double)(cost->issued + stalls[WARP_STALL_wait] + stalls[WARP_STALL_branch_resolving] +
                  stalls[WARP_STALL_no_instruction] + stalls[WARP_STALL_dispatch_stall] +
                  stalls[WARP_STALL_short_scoreboard]);
}

// Full warps would save so many issues, and so many cycles of those issues' own time. A wait for a scheduler or a pipe
// is the doing of other warps' issues, so it shrinks with them wherever it falls.
static double gain_of_saving(const Code *code, double issues, double cycles) {
  const Cost *total = &code->total;
  uint64_t queued = total->stalls[WARP_STALL_not_selected] + total->stalls[WARP_STALL_math_pipe_throttle];
  cycles += (double)queued * issues / (double)total->issued;
  return 1 / (1 - cycles / (double)cost_time(total));
}

// The number of sites from `first` on that run together: up to a branch, or to where other warps join them.
static size_t stretch_length(Sites sites, size_t first) {
  size_t end = first + 1;
  while (end < sites.count && sites.items[end - 1].kind != CLASS_BRANCH &&
         sites.items[end].cost.issued == sites.items[first].cost.issued)
    end++;
  return end - first;
}

// A lane that a predicate turns off has not left its warp, so the fullest instruction of a stretch counts for all.
// The lanes of a branch are those that take it, and tell nothing.
static double lanes_of_stretch(const Site *sites, size_t count) {
  uint64_t most = 0;
  for (size_t i = 0; i < count; i++)
    if (!class_is_control(sites[i].kind)) most = max64(most, sites[i].cost.lanes);
  return most ? ratio_of(most, sites->cost.issued) : WARP_LANES;
}

// The mean lanes of a warp that have a thread. A launch does not keep the threads of its blocks, so the code that all
// warps begin with tells. Only a block's last warp can lack threads: any more idle lanes are the code's doing.
static double launched_lanes(Sites sites, uint32_t warps) {
  double lanes = lanes_of_stretch(sites.items, stretch_length(sites, 0));
  return (WARP_LANES - lanes) * warps < WARP_LANES ? lanes : WARP_LANES;
}

// Divergence

static bool suspect_divergence(Arena *arena, const Trial *trial, Finding *finding) {
  const Code *code = finding->kernel->code;
  Sites sites = sites_by_pc(arena, code->sites);
  bool elects = code_is_asynchronous(code); // one lane to steer the copies, which is how they are meant to be used
  double launched = launched_lanes(sites, trial->launch.warps);
  double saved_issues = 0;
  double saved_cycles = 0;
  double lanes = 0;
  uint64_t issued = 0;
  for (size_t first = 0, count; first < sites.count; first += count) {
    count = stretch_length(sites, first);
    double active = lanes_of_stretch(&sites.items[first], count);
    double idle = elects && active <= 1 ? 0 : 1 - active / launched;
    for (const Site *site = &sites.items[first]; idle >= LEAST_IDLE && site < &sites.items[first + count]; site++) {
      *VECTOR_ADD(arena, finding->sites, 1) = *site;
      saved_issues += idle * (double)site->cost.issued;
      saved_cycles += idle * own_time(&site->cost);
      lanes += active * (double)site->cost.issued;
      issued += site->cost.issued;
    }
  }
  if (!issued) return false;
  finding->sites = sites_by_time(arena, finding->sites);
  finding->kernel_gain = gain_of_saving(code, saved_issues, saved_cycles);
  finding->evidence = arena_printf(arena, "In %.0f%% of the instructions, a warp has only %.3g of its 32 lanes active",
                                   100 * ratio_of(issued, code->total.issued), lanes / (double)issued);
  finding->remedy = "Give a warp's threads work that takes the same branches and as many trips, or hand new work to "
                    "those that are done.";
  return true;
}

const Fault fault_divergence = {
    .kind = "divergence", .title = "Branch divergence", .least_gain = 1.1, .suspect = suspect_divergence};

// Partial warps

static bool suspect_partial_warps(Arena *arena, const Trial *trial, Finding *finding) {
  const Code *code = finding->kernel->code;
  double lanes = launched_lanes(sites_by_pc(arena, code->sites), trial->launch.warps);
  if (lanes >= WARP_LANES) return false;
  double idle = 1 - lanes / WARP_LANES;
  finding->kernel_gain = gain_of_saving(code, idle * (double)code->total.issued, idle * own_time(&code->total));
  finding->evidence = arena_printf(arena, "On average, a warp starts with threads in only %.3g of its 32 lanes", lanes);
  finding->remedy = "Give a block a multiple of 32 threads.";
  return true;
}

const Fault fault_partial_warps = {.kind = "partial_warps",
                                   .title = "Partly filled warps",
                                   .least_gain = 1.1,
                                   .is_of_grid = true,
                                   .suspect = suspect_partial_warps};
