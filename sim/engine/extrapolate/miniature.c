#include "sim/engine/extrapolate/miniature.h"

#include "sim/engine/extrapolate/estimate.h"
#include "sim/engine/extrapolate/footprint.h"
#include "sim/engine/extrapolate/waves.h"
#include <math.h>

// A miniature has at least this part of the SMs, and so many.
enum { SMALLEST_PART = 16, LEAST_SMS = 4 };
// Its blocks' work may differ from that of all by this much.
static const double WORK_TOLERANCE = 0.02;
// What it does to the sharing of data may change the traffic by this share, or else by that share of the time.
static const double SHARING_TOLERANCE = 0.15, TIME_TOLERANCE = 0.05;
// The new lines of one wave may differ from their mean by this share of it, and of the time.
static const double WAVE_TOLERANCE = 0.2;
// The longest block may outlast the mean one by this share of the time.
static const double TAIL_SHARE = 0.04;
enum { TRIALS = 4 }; // places in the grid at which sharing is measured

// A launch that a miniature may have to run.
typedef struct {
  const Machine *machine;
  Sketch *sketch;
  Arena *scratch;
  uint32_t resident;   // blocks per SM
  double least_cycles; // that a block takes of an SM
} Grid;

static uint32_t share_of(uint64_t count, uint32_t sms, const Machine *whole) {
  return (uint32_t)divide_up(count * sms, (uint64_t)whole->sms);
}

typedef struct {
  Footprint footprint;
  bool is_of_dram;
  Line offset;
} Census;

static void take_uses(void *context, const LineUse *uses, size_t count) {
  Census *census = context;
  for (size_t i = 0; i < count; i++)
    footprint_add(&census->footprint, census->offset + uses[i].line,
                  footprint_dram_run(census->is_of_dram && uses[i].action != ACTION_STORE));
}

static void count_block(const Grid *grid, Census *census, uint32_t block) {
  uint32_t blocks = grid->sketch->kernel.blocks;
  census->offset = block / blocks * REPLICA_LINES;
  walker_walk(grid->sketch->walker, block % blocks, (UseTaker){take_uses, census});
}

static uint32_t start_of_trial(const Grid *grid, uint32_t trial, uint32_t trials) {
  return (uint32_t)((uint64_t)grid->sketch->kernel.blocks * trial / trials);
}

// The footprint in DRAM per block, among so many blocks that run together.
static double dram_lines_per_block(const Grid *grid, uint32_t together) {
  const Sketch *sketch = grid->sketch;
  if (together >= sketch->kernel.blocks) return (double)sketch->footprint / sketch->kernel.blocks;
  Census census = {.footprint.arena = grid->scratch, .is_of_dram = true};
  uint32_t first = (sketch->kernel.blocks - together) / 2;
  for (uint32_t block = first; block < first + together; block++) count_block(grid, &census, block);
  arena_free(grid->scratch);
  return (double)census.footprint.count / together;
}

// The lines per block in an L1. Its blocks are any of those that run together, one from each part of them.
static double lines_per_block(const Grid *grid, uint32_t sms) {
  uint64_t lines = 0;
  for (uint32_t trial = 0; trial < TRIALS; trial++) {
    Census census = {.footprint.arena = grid->scratch};
    for (uint32_t i = 0; i < grid->resident; i++)
      count_block(grid, &census,
                  start_of_trial(grid, trial, TRIALS) + i * sms + place_by_hash(i * TRIALS + trial + 1, sms));
    lines += census.footprint.count;
    arena_free(grid->scratch);
  }
  return (double)lines / (TRIALS * grid->resident);
}

// Whether two amounts per block are alike, or too small to matter where each takes so many cycles of an SM.
static bool matters_little(const Grid *grid, double a, double b, double cycles) {
  return is_near(a, b, SHARING_TOLERANCE, 0) || fabs(a - b) * cycles <= TIME_TOLERANCE * grid->least_cycles;
}

// For which a line takes one SM's share of DRAM.
static double dram_line_cycles(const Machine *machine) {
  return LINE_BYTES * (double)machine->sms / dram_bytes_per_cycle(machine);
}

static double distinct_l2_lines(const Machine *machine) {
  return (double)machine->l2_kib * 1024 / LINE_BYTES / (double)machine->l2_partitions;
}

// The blocks that can share data on a miniature: those that it holds at once, as far as its L2 holds their lines.
static uint32_t blocks_together(const Grid *grid, uint32_t sms) {
  const Machine *machine = grid->machine;
  double held = distinct_l2_lines(machine) * sms / (double)machine->sms * grid->sketch->kernel.blocks /
                (double)grid->sketch->footprint;
  return (uint32_t)fmin(ceil(held), sms * grid->resident);
}

static bool keeps_sharing(const Grid *grid, uint32_t sms) {
  const Machine *machine = grid->machine;
  const Sketch *sketch = grid->sketch;
  if (!sketch->footprint) return true;
  double l2_line_cycles = LINE_BYTES * (double)machine->sms * machine->clock_mhz /
                          ((double)machine->l2_slices * machine->l2_bytes_per_clock * machine->l2_clock_mhz);
  return matters_little(grid, dram_lines_per_block(grid, blocks_together(grid, sms)),
                        (double)sketch->footprint / sketch->kernel.blocks, dram_line_cycles(machine)) &&
         matters_little(grid, lines_per_block(grid, sms), lines_per_block(grid, (uint32_t)machine->sms),
                        l2_line_cycles);
}

static Segment join_segments(const Sketch *sketch, uint32_t first, uint32_t count) {
  Segment joined = {0};
  for (const Segment *segment = sketch->segments + first; count--; segment++) {
    work_add(&joined.work, &segment->work, 1);
    joined.new_lines += segment->new_lines;
  }
  return joined;
}

// Whether the first so many blocks of the launch have the work of all.
static bool is_typical(const Sketch *sketch, uint32_t blocks) {
  uint32_t grids = blocks / sketch->kernel.blocks;
  Work work =
      join_segments(sketch, 0, (uint32_t)divide_up(blocks % sketch->kernel.blocks, sketch->segment_blocks)).work;
  work_add(&work, &sketch->work, grids);
  return work_is_alike(&work, &sketch->work, WORK_TOLERANCE);
}

// Whether each of a miniature's waves is like the whole grid. Parts that differ would overlap on the whole GPU.
static bool has_like_waves(const Grid *grid, uint32_t sms) {
  const Sketch *sketch = grid->sketch;
  uint32_t count = (uint32_t)divide_up(sms * (uint64_t)grid->resident, sketch->segment_blocks);
  double mean_lines = (double)sketch->footprint / sketch->kernel.blocks;
  for (uint32_t first = 0; first + count <= sketch->segment_count; first += count) {
    Segment wave = join_segments(sketch, first, count);
    double lines = (double)wave.new_lines / wave.work.of[WORK_BLOCKS];
    if (!work_is_alike(&wave.work, &sketch->work, SHARING_TOLERANCE) ||
        !is_near(lines, mean_lines, WAVE_TOLERANCE,
                 WAVE_TOLERANCE * grid->least_cycles / dram_line_cycles(grid->machine)))
      return false;
  }
  return true;
}

// Where block clusters lie depends on the sizes of the GPCs, and a copy from the host is for all blocks.
static bool may_shrink(const Machine *machine, const Sketch *sketch) {
  const Kernel *kernel = &sketch->kernel;
  uint64_t wave = (uint64_t)machine->sms * occupancy_of(machine, kernel).blocks;
  return waves_are_many(machine, sketch, wave) && kernel->cluster_size <= 1 &&
         !(machine->copies_fill_l2 && kernel->copy_count);
}

// By the busiest of the units whose work is known: their load, if one SM and its share of DRAM had one cycle for the
// grid.
static double least_cycles(const SmConfig *config, const Sketch *sketch) {
  Tally tally = sketch->fixed;
  tally.sm_cycles = 1;
  tally.data_path_busy = (Fine)sketch->work.of[WORK_WAVEFRONTS] * config->ldst.bank_time;
  tally.cycles = 1;
  tally.counters.dram_read_bytes =
      min64(sketch->sectors, sketch->footprint * LINE_SECTORS) * SECTOR_BYTES * (uint64_t)config->machine->sms;
  return totals_highest_load(&tally, config, &(L2){0}) / sketch->kernel.blocks;
}

static Grid grid_of(const Machine *machine, Sketchbook *book, Sketch *sketch) {
  return (Grid){machine, sketch, &book->scratch, occupancy_of(machine, &sketch->kernel).blocks,
                least_cycles(book->config, sketch)};
}

static bool suits(const Grid *grid, uint32_t sms) {
  const Machine *machine = grid->machine;
  const Sketch *sketch = grid->sketch;
  uint64_t blocks = launch_blocks(machine, &sketch->kernel);
  double waves = (double)blocks / (double)machine->sms / grid->resident;
  // Replicas that run together crowd lines of their own.
  double grid_cycles = grid->least_cycles * fmax(grid->resident, sketch->kernel.blocks / (double)machine->sms);
  return work_unevenness(&sketch->work) - 1 <= TAIL_SHARE * waves &&
         sketch->work.of[WORK_CROWD] <= CROWD_SHARE * grid_cycles &&
         is_typical(sketch, share_of(blocks, sms, machine)) && has_like_waves(grid, sms) && keeps_sharing(grid, sms);
}

// A part of one grid need not hold the data that the same part of another has left in L2.
static bool suits_all(const Machine *machine, const Program *program, Sketchbook *book, uint32_t sms) {
  Map tried = {0};
  uint64_t first_data = sketchbook_find(book, program->launches)->data;
  for (const Kernel *kernel = program->launches; kernel < program->launches + program->count; kernel++) {
    Sketch *sketch = sketchbook_find(book, kernel);
    if ((*map_slot(book->arena, &tried, sketch->code + sketch->data))++) continue;
    if (sketch->data != first_data && (uint64_t)machine->grid_scale * sms < (uint64_t)machine->sms) return false;
    Grid grid = grid_of(machine, book, sketch);
    if (!suits(&grid, sms)) return false;
  }
  return true;
}

uint32_t miniature_sms(const Machine *machine, const Program *program, Sketchbook *book) {
  uint32_t all = (uint32_t)machine->sms;
  if (program->sms || machine_sms_per_app(machine) < all) return all;
  for (size_t i = 0; i < program->count; i++)
    if (!may_shrink(machine, sketchbook_find(book, &program->launches[i]))) return all;
  for (uint32_t sms = max32(all / SMALLEST_PART / 2 * 2, LEAST_SMS); 2 * sms <= all; sms *= 2)
    if (suits_all(machine, program, book, sms)) return sms;
  return all;
}

static int64_t at_least_one(double count) { return (int64_t)fmax(count + 0.5, 1); }

// Slices come in whole numbers, and L2's clock makes up for the rounding. Latencies go by the reference clock.
static double shrink_l2(Machine *machine, double share) {
  int64_t halves = machine->l2_partitions;
  int64_t per_half = machine->l2_slices / halves;
  double slices = share * (double)at_least_one((double)per_half);
  double speed = slices / (double)at_least_one(slices);
  machine->l2_slices = at_least_one(slices) * halves;
  machine->l2_kib = at_least_one(share * (double)machine->l2_kib);
  machine->l2_clock_mhz *= speed;
  machine->reference_l2_clock_mhz *= speed;
  machine->tma_line_interval *= speed;
  return speed;
}

// What the links of all GPCs can carry in one direction. A GPC with fewer SMs than the first may not fill its own.
static double width_of_links(const Machine *machine, const Crossbar *crossbar, double link_bytes, int64_t sm_bytes) {
  double sm_width = (double)sm_bytes * machine->clock_mhz / machine->l2_clock_mhz;
  double width = 0, first_members = 0;
  for (uint32_t cluster = 0; cluster < crossbar->cluster_count; cluster++) {
    double members = 0;
    for (uint32_t sm = 0; sm < machine->sms; sm++) members += crossbar_cluster_of(crossbar, sm) == cluster;
    if (!cluster) first_members = members;
    width += fmin(link_bytes, members * fmax(sm_width, link_bytes / first_members));
  }
  return width;
}

// There is a GPC for each half of L2 that has one, and the links keep their width per SM.
static void shrink_links(Machine *machine, const Machine *whole, double l2_speed) {
  Crossbar crossbar;
  crossbar_configure(&crossbar, whole, NULL);
  machine->clusters = whole->clusters > 1 && whole->sms > SMS_DEALT ? whole->l2_partitions : 1;
  double share = (double)machine->sms / (double)whole->sms / (double)machine->clusters / l2_speed;
  double back =
      width_of_links(whole, &crossbar, (double)whole->cluster_read_bytes_per_clock, whole->crossbar_bytes_per_clock);
  double out =
      width_of_links(whole, &crossbar, crossbar_out_bytes_per_clock(whole), whole->crossbar_write_bytes_per_clock);
  if (back > 0) machine->cluster_read_bytes_per_clock = at_least_one(share * back);
  if (out > 0) machine->cluster_write_bytes_per_clock = at_least_one(share * out);
}

Machine miniature_create(const Machine *whole, uint32_t sms) {
  Machine machine = *whole;
  double share = sms / (double)whole->sms;
  machine.sms = sms;
  machine.paired_sms = machine.sms_per_app = 0;
  machine.block_interval /= share;
  machine.dram_gbps *= share;
  machine.dram_channels = at_least_one(share * (double)whole->dram_channels);
  shrink_links(&machine, whole, shrink_l2(&machine, share));
  return machine;
}

uint32_t miniature_blocks(const Machine *whole, const Machine *miniature, const Kernel *kernel) {
  return share_of(launch_blocks(whole, kernel), (uint32_t)miniature->sms, whole);
}

// The blocks on one of its SMs are nearer each other in the grid, and share more lines than they would.
static void add_misses_of_whole(const Machine *whole, const Machine *miniature, Sketchbook *book, Sketch *sketch,
                                Tally *tally) {
  Counters *counters = &tally->counters;
  if (!sketch->footprint) return;
  if (sketch->l1_ratio == 0) {
    Grid grid = grid_of(whole, book, sketch);
    sketch->l1_ratio = fmax(lines_per_block(&grid, (uint32_t)whole->sms), 1) /
                       fmax(lines_per_block(&grid, (uint32_t)miniature->sms), 1);
  }
  uint64_t more = min64((uint64_t)((double)counters->l1_miss_sectors * fmax(sketch->l1_ratio - 1, 0)),
                        counters->l1_load_sectors - min64(counters->l1_miss_sectors, counters->l1_load_sectors));
  counters->l1_miss_sectors += more;
  counters->l2_read_sectors += more;
}

// Data that all blocks share are read by each part of the GPU. The whole reads them once, if its L2 holds the launch.
static void remove_repeated_reads(const Machine *whole, const Sketch *sketch, Counters *counters) {
  uint64_t grids = (uint64_t)whole->grid_scale;
  uint64_t once = sketch->read_lines * grids * LINE_BYTES;
  bool fits = (double)(sketch->footprint * grids) <= distinct_l2_lines(whole) && !sketch->kernel.local_lines;
  if (!fits || counters->dram_read_bytes <= once) return;
  counters->l2_miss_sectors -= min64(counters->l2_miss_sectors, (counters->dram_read_bytes - once) / SECTOR_BYTES);
  counters->dram_read_bytes = once;
}

// Its share of the blocks was rounded, and the time makes up for that.
Tally miniature_enlarge(const Machine *whole, const Machine *miniature, Sketchbook *book, Sketch *sketch,
                        const Tally *tally) {
  double times = sketch->work.of[WORK_INSTRUCTIONS] * (double)whole->grid_scale /
                 (double)max64(tally->counters.warp_instructions, 1);
  Tally enlarged = estimate_times(tally, times);
  Tally lengthened = estimate_times(tally, times * (double)miniature->sms / (double)whole->sms);
  Tally at_own_clock = estimate_times(tally, times * miniature->l2_clock_mhz / whole->l2_clock_mhz);
  enlarged.cycles = lengthened.cycles;
  enlarged.active_cycles = lengthened.active_cycles;
  enlarged.cluster_link_busy = lengthened.cluster_link_busy;
  enlarged.slices_busy = at_own_clock.slices_busy;
  enlarged.half_links_busy = at_own_clock.half_links_busy;
  add_misses_of_whole(whole, miniature, book, sketch, &enlarged);
  remove_repeated_reads(whole, sketch, &enlarged.counters);
  return enlarged;
}
