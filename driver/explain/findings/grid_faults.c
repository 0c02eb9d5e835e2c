// The faults that lie in how a kernel is launched: in the number of its blocks, and in what each takes of an SM.
#include "driver/explain/findings/fault.h"

#include "analysis/table/prose.h"

static const double WELL_FILLED = 0.85; // of the SMs, or of the places in all waves
enum { FEW_WARPS = 2 };                 // per scheduler: fewer cannot hide even the latency of arithmetic
enum { ENOUGH_WARPS = 4 };              // per scheduler, which the rerun of a small grid aims at
enum { INSTRUCTION_BUDGET = 20000000 }; // to which that rerun may grow, though it may always double

static uint64_t blocks_of(const Trial *trial) { return trial->launch.blocks * (uint64_t)trial->machine.grid_scale; }
static uint64_t wave_of(const Trial *trial) { return trial->sms * trial_occupancy(trial).blocks; }
static double filled_share(uint64_t blocks, uint64_t places) { return ratio_of(blocks, round_up(blocks, places)); }

// The blocks that give each SM one, and each scheduler so many warps, as far as they fit.
static uint64_t blocks_for(const Trial *trial, uint64_t warps) {
  uint64_t per_sm = divide_up(warps * (uint64_t)trial->machine.schedulers, trial->launch.warps);
  return min64(trial->sms * per_sm, wave_of(trial));
}

// A small grid

static bool suspect_small_grid(Arena *arena, const Trial *trial, Finding *finding) {
  uint64_t blocks = blocks_of(trial);
  if (ratio_of(blocks, blocks_for(trial, FEW_WARPS)) >= WELL_FILLED) return false;
  finding->evidence =
      arena_printf(arena, "The launch has %s, and there is room for %s on %s", prose_count(arena, blocks, "block"),
                   prose_count(arena, wave_of(trial), ""), prose_count(arena, trial->sms, "SM"));
  finding->remedy = "Split the work among more threads, or run several such problems at once.";
  return true;
}

// The rerun has several copies of the grid: enough to keep the GPU busy, in a number that loads the SMs evenly.
static bool mend_small_grid(Arena *arena, const Finding *finding, Trial *trial) {
  (void)arena;
  (void)finding;
  uint64_t blocks = blocks_of(trial);
  uint64_t most = max64(INSTRUCTION_BUDGET / max64(trial->warp_instructions, 1), 2);
  most = min64(most, (uint64_t)machine_find_param("grid_scale")->most / (uint64_t)trial->machine.grid_scale);
  uint64_t copies = min64(max64(blocks_for(trial, ENOUGH_WARPS) / blocks, 2), most);
  while (copies < most && filled_share(copies * blocks, trial->sms) < WELL_FILLED) copies++;
  trial->machine.grid_scale *= (int64_t)copies;
  return true;
}

const Fault fault_small_grid = {.kind = "small_grid",
                                .title = "A small grid",
                                .least_gain = 1.1,
                                .is_of_grid = true,
                                .changes_work = true,
                                .suspect = suspect_small_grid,
                                .mend = mend_small_grid};

// A tail. Where all blocks fit at once, the SMs that get one more than the others are the tail.

static uint64_t round_of(const Trial *trial) { return blocks_of(trial) > wave_of(trial) ? wave_of(trial) : trial->sms; }

static bool suspect_tail(Arena *arena, const Trial *trial, Finding *finding) {
  uint64_t blocks = blocks_of(trial);
  uint64_t round = round_of(trial);
  if (blocks < round || filled_share(blocks, round) >= WELL_FILLED || trial->launch.cluster_size > 1) return false;
  finding->evidence = arena_printf(arena, "The launch has %s, so that its last wave has only %s of %s",
                                   prose_count(arena, blocks, "block"), prose_count(arena, blocks % round, ""),
                                   prose_count(arena, round, ""));
  finding->remedy = arena_printf(arena, "Spread the work over a multiple of %s, or over many smaller ones.",
                                 prose_count(arena, round, "block"));
  return true;
}

static bool mend_tail(Arena *arena, const Finding *finding, Trial *trial) {
  (void)arena;
  (void)finding;
  uint64_t whole = blocks_of(trial) / round_of(trial) * round_of(trial);
  trial->launch.blocks = (uint32_t)max64(whole / (uint64_t)trial->machine.grid_scale, 1);
  return true;
}

const Fault fault_tail = {.kind = "tail",
                          .title = "A tail wave",
                          .least_gain = 1.1,
                          .is_of_grid = true,
                          .changes_work = true,
                          .suspect = suspect_tail,
                          .mend = mend_tail};

// Low occupancy. An asynchronous kernel hides latency with the very buffers and accumulators that keep it low.

static const char *occupancy_cause(Arena *arena, const Kernel *launch, Limit limit) {
  if (limit == LIMIT_REGISTERS) return arena_printf(arena, "%u registers per thread", launch->registers);
  if (limit == LIMIT_SHARED)
    return arena_printf(arena, "%s of shared memory per block", prose_count(arena, launch->shared_bytes, "byte"));
  return arena_printf(arena, "blocks of only %s", prose_count(arena, launch->warps, "warp"));
}

// Where several resources allow equally few blocks, mending one alone gains nothing, so all are named.
static bool suspect_low_occupancy(Arena *arena, const Trial *trial, Finding *finding) {
  static const char *const remedies[LIMIT_COUNT] = {
      [LIMIT_BLOCKS] = "Make the blocks larger.",
      [LIMIT_REGISTERS] = "Use fewer registers, as far as that goes without spills: unroll less, or set "
                          "__launch_bounds__.",
      [LIMIT_SHARED] = "Use less shared memory per block, or share it among more threads."};
  Occupancy occupancy = trial_occupancy(trial);
  uint64_t warps = (uint64_t)occupancy.blocks * trial->launch.warps;
  uint64_t room = occupancy.room[LIMIT_THREADS];
  if (2 * warps > room || blocks_of(trial) <= wave_of(trial) || code_is_asynchronous(finding->kernel->code))
    return false;
  Phrases causes = {0};
  Phrases steps = {0};
  for (Limit limit = LIMIT_BLOCKS; limit < LIMIT_COUNT; limit++) {
    if (occupancy.blocks_by_limit[limit] > occupancy.blocks) continue;
    prose_add(arena, &causes, "%s", occupancy_cause(arena, &trial->launch, limit));
    prose_add(arena, &steps, "%s", remedies[limit]);
  }
  if (causes.count > 1) prose_add(arena, &steps, "The gain needs each of these.");
  finding->evidence = arena_printf(arena, "With %s, an SM holds %s of a possible %s", prose_list(arena, causes),
                                   prose_count(arena, warps, "warp"), prose_count(arena, room, ""));
  finding->remedy = prose_join(arena, steps, " ");
  return true;
}

// Only the causes go, until another resource decides. More block slots stand for larger blocks.
static bool mend_low_occupancy(Arena *arena, const Finding *finding, Trial *trial) {
  (void)arena;
  (void)finding;
  Occupancy before = trial_occupancy(trial);
  uint32_t wanted = before.blocks_by_limit[LIMIT_THREADS];
  for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
    if (before.blocks_by_limit[limit] > before.blocks) wanted = min32(wanted, before.blocks_by_limit[limit]);
  if (before.limit == LIMIT_BLOCKS) trial->machine.blocks_per_sm = wanted;
  while (trial_occupancy(trial).blocks_by_limit[LIMIT_REGISTERS] < wanted) trial->launch.registers--;
  while (trial_occupancy(trial).blocks_by_limit[LIMIT_SHARED] < wanted)
    trial->launch.shared_bytes -= min32(trial->launch.shared_bytes, LINE_BYTES);
  return true;
}

const Fault fault_low_occupancy = {.kind = "low_occupancy",
                                   .title = "Low occupancy",
                                   .least_gain = 1.1,
                                   .is_of_grid = true,
                                   .suspect = suspect_low_occupancy,
                                   .mend = mend_low_occupancy};
