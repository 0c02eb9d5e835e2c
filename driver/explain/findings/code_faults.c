// The faults that lie in instructions.
#include "driver/explain/findings/fault.h"

#include "driver/explain/findings/mend.h"

// Unaligned rows cost up to half as many sectors again, and a stride of two words costs twice as many.
static const double SCATTERED = 1.75;
static const double CONFLICTING = 1.25; // times the passes without conflicts
static const double LEAST_IDLE = 0.05;  // the share of its lanes that a stretch of code must leave idle

// Gives the finding the sites that `is_faulty` picks, and returns the sum of their costs.
static Cost pick_sites(Arena *arena, Finding *finding, bool (*is_faulty)(const Site *)) {
  const Sites *sites = &finding->kernel->code->sites;
  Cost sum = {0};
  for (size_t i = 0; i < sites->count; i++) {
    if (!is_faulty(&sites->items[i])) continue;
    *VECTOR_ADD(arena, finding->sites, 1) = sites->items[i];
    cost_add(&sum, &sites->items[i].cost);
  }
  finding->sites = sites_by_time(arena, finding->sites);
  return sum;
}

static bool mend_sites(Arena *arena, const Finding *finding, Mend mend, Trial *trial) {
  Kernel launch = trial->launch;
  Map kinds = {0}; // 1 + the class of the site at each pc
  for (size_t i = 0; i < finding->sites.count; i++)
    *map_slot(arena, &kinds, finding->sites.items[i].pc) = 1 + (uint64_t)finding->sites.items[i].kind;
  bool *chosen = arena_alloc(arena, launch.instruction_count, sizeof *chosen);
  for (uint32_t i = 0; i < launch.instruction_count; i++)
    chosen[i] = *map_slot(arena, &kinds, launch.instructions[i].pc) == 1 + (uint64_t)launch.instructions[i].kind;
  return mend_launch(arena, &launch, mend, chosen, &trial->launch);
}

// Bank conflicts

static bool has_conflicts(const Site *site) {
  return ratio_of(site->cost.passes, site->cost.conflict_free_passes) >= CONFLICTING;
}

static bool suspect_bank_conflicts(Arena *arena, const Trial *trial, Finding *finding) {
  (void)trial;
  Cost sum = pick_sites(arena, finding, has_conflicts);
  if (!sum.issued) return false;
  finding->evidence =
      arena_printf(arena, "An access to shared memory takes %.3g passes through the banks, where %.3g would do",
                   ratio_of(sum.passes, sum.shared_accesses), ratio_of(sum.conflict_free_passes, sum.shared_accesses));
  finding->remedy = finding->sites.items->kind == CLASS_SHARED_ATOMIC
                        ? "Combine a warp's updates first, or spread them over several copies of the counters."
                        : "Pad the array's rows, or swizzle its columns, so that a warp's lanes use different banks.";
  return true;
}

static bool mend_bank_conflicts(Arena *arena, const Finding *finding, Trial *trial) {
  return mend_sites(arena, finding, MEND_BANKS, trial);
}

const Fault fault_bank_conflicts = {.kind = "bank_conflicts",
                                    .title = "Shared memory bank conflicts",
                                    .least_gain = 1.05,
                                    .suspect = suspect_bank_conflicts,
                                    .mend = mend_bank_conflicts};

// Uncoalesced access

static bool is_scattered(const Site *site) {
  const Cost *cost = &site->cost;
  return class_space(site->kind) == MEMORY_GLOBAL && cost->sectors > cost->packed_sectors + cost->requests &&
         ratio_of(cost->sectors, cost->packed_sectors) >= SCATTERED;
}

static bool suspect_uncoalesced(Arena *arena, const Trial *trial, Finding *finding) {
  (void)trial;
  Cost sum = pick_sites(arena, finding, is_scattered);
  if (!sum.issued) return false;
  finding->evidence = arena_printf(arena, "A global access touches %.3g sectors, where coalescing would make it %.3g",
                                   ratio_of(sum.sectors, sum.requests), ratio_of(sum.packed_sectors, sum.requests));
  finding->remedy = "Let neighbouring lanes use neighbouring addresses: swap the indices, keep an array for each "
                    "field, or go through shared memory.";
  return true;
}

static bool mend_uncoalesced(Arena *arena, const Finding *finding, Trial *trial) {
  return mend_sites(arena, finding, MEND_COALESCING, trial);
}

const Fault fault_uncoalesced = {.kind = "uncoalesced",
                                 .title = "Uncoalesced access",
                                 .least_gain = 1.05,
                                 .suspect = suspect_uncoalesced,
                                 .mend = mend_uncoalesced};

// Spills

static bool is_local(const Site *site) { return class_space(site->kind) == MEMORY_LOCAL; }

static bool suspect_spills(Arena *arena, const Trial *trial, Finding *finding) {
  Cost sum = pick_sites(arena, finding, is_local);
  if (!sum.issued) return false;
  finding->evidence =
      arena_printf(arena, "With %u registers per thread, %.2g%% of the instructions go to local memory",
                   trial->launch.registers, 100 * ratio_of(sum.issued, finding->kernel->code->total.issued));
  finding->remedy = "Allow more registers (__launch_bounds__, -maxrregcount), keep fewer values alive, and index "
                    "a thread's arrays only by constants.";
  return true;
}

// A compiler would stop at the most registers with which a block fits.
static bool mend_spills(Arena *arena, const Finding *finding, Trial *trial) {
  if (!mend_sites(arena, finding, MEND_SPILLS, trial)) return false;
  trial->launch.registers = min32(trial->launch.registers, (uint32_t)trial->machine.max_registers_per_thread);
  while (!trial_occupancy(trial).blocks) trial->launch.registers--;
  return true;
}

const Fault fault_spills = {
    .kind = "spills", .title = "Spills", .least_gain = 1.05, .suspect = suspect_spills, .mend = mend_spills};

// Divergence. A trace does not say how the threads could be regrouped, so there is no rerun. The gain is a bound: the
// time that full warps would save where warps compute, as they need not wait less for memory or for each other.

static uint64_t computing_time(const Cost *cost) {
  static const WarpStall reasons[] = {WARP_STALL_wait,           WARP_STALL_math_pipe_throttle,
                                      WARP_STALL_not_selected,   WARP_STALL_branch_resolving,
                                      WARP_STALL_dispatch_stall, WARP_STALL_short_scoreboard};
  uint64_t cycles = cost->issued;
  for (size_t i = 0; i < LENGTH(reasons); i++) cycles += cost->stalls[reasons[i]];
  return cycles;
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

static bool suspect_divergence(Arena *arena, const Trial *trial, Finding *finding) {
  (void)trial;
  const Code *code = finding->kernel->code;
  Sites sites = sites_by_pc(arena, code->sites);
  bool elects = code_is_asynchronous(code); // one lane to steer the copies, which is how they are meant to be used
  double saved = 0;
  double lanes = 0;
  uint64_t issued = 0;
  for (size_t first = 0, count; first < sites.count; first += count) {
    count = stretch_length(sites, first);
    double active = lanes_of_stretch(&sites.items[first], count);
    double idle = elects && active <= 1 ? 0 : 1 - active / WARP_LANES;
    for (const Site *site = &sites.items[first]; idle >= LEAST_IDLE && site < &sites.items[first + count]; site++) {
      *VECTOR_ADD(arena, finding->sites, 1) = *site;
      saved += idle * (double)computing_time(&site->cost);
      lanes += active * (double)site->cost.issued;
      issued += site->cost.issued;
    }
  }
  if (!issued) return false;
  finding->sites = sites_by_time(arena, finding->sites);
  finding->kernel_gain = 1 / (1 - saved / (double)cost_time(&code->total));
  finding->evidence = arena_printf(arena, "In %.0f%% of the instructions, a warp has only %.3g of its 32 lanes active",
                                   100 * ratio_of(issued, code->total.issued), lanes / (double)issued);
  finding->remedy = "Give a warp's threads work that takes the same branches and as many trips, or hand new work to "
                    "those that are done.";
  return true;
}

const Fault fault_divergence = {
    .kind = "divergence", .title = "Branch divergence", .least_gain = 1.1, .suspect = suspect_divergence};
