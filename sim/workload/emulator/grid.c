// Blocks run one at a time, in the order of their numbers, and the warps of a block take turns. A cooperative launch
// has all its blocks resident at once. So, in the end, has one whose blocks spin until later ones have written
// something.
#include "sim/workload/emulator/grid.h"

#include "sim/base/bits.h"
#include "sim/workload/emulator/execute/turn.h"
#include "sim/workload/emulator/record/replay.h"
#include "sim/workload/emulator/state/fault.h"
#include "sim/workload/emulator/state/spaces.h"
#include <inttypes.h>
#include <string.h>

enum { ROW_ALIGNMENT = 64, POLLS_PER_WARP = 16, PROGRESS_STEP = 1 << 20, COOPERATIVE_BUDGETS = 8 };

typedef struct {
  Run *run;
  void (*take_turn)(Warp *warp);
  uint32_t blocks;
  uint32_t started;
  uint32_t retired;
  Block *resident; // oldest first. One that has ended stays until those before it have
  Block **end_of_resident;
  Block *spare;
  uint64_t budget;
  uint64_t last_end;      // the instructions so far when a block last ended
  uint64_t last_progress; // and when progress was last reported
} Grid;

static bool host_has_avx2(void) {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
#else
  return false;
#endif
}

static void make_warp(Run *run, Block *block, uint32_t number) {
  const uint32_t *size = run->launch->block;
  Warp *warp = &block->warps[number];
  char *rows = arena_alloc(run->arena, (size_t)run->function->row_count * WARP_LANES * 4 + ROW_ALIGNMENT, 1);
  warp->files[FILE_WARP] = (uint32_t *)(rows + -(uintptr_t)rows % ROW_ALIGNMENT);
  warp->files[FILE_FIXED] = run->function->fixed.items;
  warp->predicates[PREDICATE_TRUE] = warp->predicates[PREDICATE_UNIFORM + PREDICATE_TRUE] = ALL_LANES;
  warp->run = run;
  warp->block = block;
  warp->number = number;
  for (uint32_t lane = 0, thread = number * WARP_LANES; lane < WARP_LANES; lane++, thread++) {
    warp->threads[0][lane] = thread % size[0];
    warp->threads[1][lane] = thread / size[0] % size[1];
    warp->threads[2][lane] = thread / size[0] / size[1];
  }
  if (run->launch->stack_bytes) spaces_grow_stacks(warp, run->launch->stack_bytes);
}

static Block *make_block(Run *run) {
  Block *block = arena_alloc(run->arena, 1, sizeof *block);
  block->shared = arena_alloc(run->arena, run->shared_bytes, 1);
  block->warps = arena_alloc(run->arena, run->warps_per_block, sizeof *block->warps);
  for (uint32_t i = 0; i < run->warps_per_block; i++) make_warp(run, block, i);
  return block;
}

static void start_warp(Warp *warp) {
  const uint32_t *size = warp->run->launch->block;
  uint32_t threads = min32(size[0] * size[1] * size[2] - warp->number * WARP_LANES, WARP_LANES);
  warp->live = warp->active = ALL_LANES >> (WARP_LANES - threads);
  warp->next = warp->yields = warp->futile_yields = warp->polls = 0;
  if (warp->run->recorder) log_start(warp);
}

// As on a GPU, registers and shared memory hold what the block before has left there.
static void start_block(Grid *grid) {
  Run *run = grid->run;
  const uint32_t *size = run->launch->grid;
  Block *block = grid->spare ? grid->spare : make_block(run);
  uint32_t number = grid->started++;
  grid->spare = block->later;
  *block = (Block){.index = {number % size[0], number / size[0] % size[1], number / size[0] / size[1]},
                   .live_warps = run->warps_per_block,
                   .shared = block->shared,
                   .warps = block->warps};
  for (uint32_t i = 0; i < run->warps_per_block; i++) start_warp(&block->warps[i]);
  *grid->end_of_resident = block;
  grid->end_of_resident = &block->later;
}

static void start_blocks(Grid *grid, uint32_t count) {
  uint32_t room = RESIDENT_WARP_LIMIT / grid->run->warps_per_block - (grid->started - grid->retired);
  for (count = min32(count, min32(room, grid->blocks - grid->started)); count; count--) start_block(grid);
  grid->run->repeated_polls = 0;
}

static void retire_blocks(Grid *grid) {
  Run *run = grid->run;
  while (grid->resident && !grid->resident->live_warps) {
    Block *block = grid->resident;
    if (run->recorder) replay_block(run, block);
    grid->resident = block->later;
    block->later = grid->spare;
    grid->spare = block;
    grid->retired++;
  }
  if (grid->resident) return;
  grid->end_of_resident = &grid->resident;
  if (run->recorder) replay_end_batch(run->recorder);
}

static void count_turn(Grid *grid, const Warp *warp) {
  Run *run = grid->run;
  Device *device = run->device;
  uint64_t instructions = run->report->instructions += run->turn_length;
  device->clock += run->turn_length;
  if (!warp->block->live_warps) grid->last_end = instructions;
  if (instructions - grid->last_end > grid->budget)
    fault(warp, warp->active ? lowest_bit(warp->active) : 0,
          "the kernel may never end: no block has ended within %" PRIu64 " warp instructions", grid->budget);
  if (!device->progress || instructions - grid->last_progress < PROGRESS_STEP) return;
  grid->last_progress = instructions;
  device->progress(device->context, grid->retired, instructions);
}

static void run_round(Grid *grid, Block *block) {
  const Warp *held = NULL;
  bool has_run = false;
  for (Warp *warp = block->warps; warp < block->warps + grid->run->warps_per_block; warp++) {
    if (warp->has_arrived) held = warp;
    if (!warp->active) continue;
    grid->take_turn(warp);
    count_turn(grid, warp);
    has_run = true;
  }
  if (held && !has_run)
    fault(held, lowest_bit(held->live),
          "the kernel never ends: barrier %u waits for warps that wait elsewhere or have ended", held->barrier);
}

void grid_run(Run *run) {
  const Launch *launch = run->launch;
  Grid grid = {.run = run,
               .take_turn = host_has_avx2() && !run->device->portable ? turn_take_avx2 : turn_take,
               .blocks = launch->grid[0] * launch->grid[1] * launch->grid[2],
               .end_of_resident = &grid.resident,
               .budget = launch->instruction_budget ? launch->instruction_budget : DEFAULT_INSTRUCTION_BUDGET};
  if (launch->is_cooperative) grid.budget = min64(grid.budget, UINT64_MAX / COOPERATIVE_BUDGETS) * COOPERATIVE_BUDGETS;
  while (grid.retired < grid.blocks) {
    uint32_t resident = grid.started - grid.retired;
    if (!resident) start_blocks(&grid, launch->is_cooperative ? grid.blocks : 1);
    if (run->repeated_polls > (uint64_t)POLLS_PER_WARP * resident * run->warps_per_block) start_blocks(&grid, resident);
    for (Block *block = grid.resident; block; block = block->later)
      if (block->live_warps) run_round(&grid, block);
    retire_blocks(&grid);
  }
}
