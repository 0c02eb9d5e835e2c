// The faults that lie in accesses to memory.
#include "driver/explain/findings/fault.h"

#include "driver/explain/findings/mend.h"

// Unaligned rows cost up to half as many sectors again, and a stride of two words costs twice as many.
static const double SCATTERED = 1.75;
static const double CONFLICTING = 1.25; // times the passes without conflicts

// Gives the finding the sites that `is_faulty` picks, and returns the sum of their costs.
static Cost pick_sites(Arena *arena, Finding *finding, bool (*is_faulty)(const Site *)) {
  const Sites *sites = &finding->kernel->code->sites;
  Cost sum = {0};
  for (size_t i = 0; i < sites->count; i++) {
    if (!is_faulty(&sites->items[i])) continue;
    *VECTOR_ADD(arena, finding->sites, 1) = sites->items[i];
    cost_add(&sum, &sites->items[i].cost);
  }
  finding->sites = fault_worst_first(arena, finding->fault, finding->sites);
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
                                    .is_of_waste = true,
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
                                 .is_of_waste = true,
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
