#include "sim/engine/extrapolate/waves.h"

#include "sim/engine/extrapolate/estimate.h"
#include <math.h>

// Two stretches agree if their paces differ by this much, over the root of the waves in each, up to four.
static const double PACE_TOLERANCE = 0.04;
// The stretch in which the launch starts may agree by chance, so it must be so many times nearer.
static const double START_STRICTNESS = 4;
// Their traffic may differ by this share of DRAM's peak.
static const double TRAFFIC_TOLERANCE = 0.05;
// Their reads of L2 may differ by so many sectors per slice per cycle.
static const double L2_TOLERANCE = 0.03;
// Each stretch of the skipped blocks may differ from the known ones by this much, and all together by that much.
static const double STRETCH_TOLERANCE = 0.15, SKIP_TOLERANCE = 0.04;
// The shadow of L2 is believed if a stretch has differed from it by this much at most.
static const double SHADOW_TOLERANCE = 0.15;
// See backlog_moves.
static const double BACKLOG_GROWTH = 0.05;
// See may_drift. It takes stretches of DRIFT_WAVES to see a drift.
static const double MERGED_SHARE = 0.1, BUSY_LOAD = 0.7;
enum { FEW_BLOCKS = 2, DRIFT_WAVES = 3 };
// A block that is so many times as long as others makes no tail of its own.
static const double EVEN_LENGTH = 1.25;
// Fewer instructions say too little about a pace.
static const double STEP_INSTRUCTIONS = 10000;

// A stretch of time that has been simulated.
typedef struct {
  Tally tally;
  Work work;     // of blocks like those that ran in it
  uint32_t span; // the number of those blocks
  double cycles; // that they take
} Stretch;

static const Reading *reading_before_last(const Waves *waves, size_t back) {
  return &waves->readings[(waves->reading_count - 1 - back) % READING_LIMIT];
}

static Cycle backlog_of(const L2 *l2, Cycle now) {
  Fine latest = fine(now);
  for (uint32_t i = 0; l2->slices && i < l2->halves * l2->slice_count; i++) latest = max64(latest, l2->slices[i].free);
  return cycle_of(latest) - now;
}

// Progress is the mean of what has issued and of what has been dealt. Either alone swings with the blocks' phases.
static void take_reading(Waves *waves, Cycle now) {
  const Gpu *gpu = waves->gpu;
  Reading *reading = &waves->readings[waves->reading_count++ % READING_LIMIT];
  *reading = (Reading){totals_read(gpu, now), backlog_of(&gpu->crossbar.l2, now), gpu->queues->next_block};
  uint64_t instructions = (uint64_t)survey_work(waves->survey, 0, reading->block).of[WORK_INSTRUCTIONS];
  for (uint32_t i = 0; i < gpu->queues->launch.plan.kernel->instruction_count; i++)
    instructions += gpu->worker.op_counts[0][i].issued;
  reading->tally.counters.warp_instructions = instructions / 2;
}

static Tally tally_between(const Waves *waves, size_t from_back, size_t to_back) {
  return estimate_between(&reading_before_last(waves, from_back)->tally, &reading_before_last(waves, to_back)->tally);
}

static double per_instruction(const Tally *tally, uint64_t count) {
  return (double)count / (double)tally->counters.warp_instructions;
}

// Reads of L2 change when blocks drift apart and merge less, often before the pace does.
static bool have_same_pace(const Machine *machine, const Tally *a, const Tally *b, double tolerance) {
  if (!a->counters.warp_instructions || !b->counters.warp_instructions) return false;
  const Counters *x = &a->counters, *y = &b->counters;
  double pace = per_instruction(b, b->cycles);
  double dram_peak = pace * dram_bytes_per_cycle(machine);
  double l2_peak = pace * (double)machine->l2_slices;
  return is_near(per_instruction(a, a->cycles), pace, tolerance, 0) &&
         is_near(per_instruction(a, x->dram_read_bytes + x->dram_write_bytes),
                 per_instruction(b, y->dram_read_bytes + y->dram_write_bytes), 0, TRAFFIC_TOLERANCE * dram_peak) &&
         is_near(per_instruction(a, x->l2_read_sectors), per_instruction(b, y->l2_read_sectors), 0,
                 L2_TOLERANCE * l2_peak);
}

// Blocks that start in step drift apart over many waves, above all where an SM has few. That changes the pace if the
// memory is busy, or would be if their reads no longer merged.
static bool may_drift(const Waves *waves, const Tally *tally) {
  const Gpu *gpu = waves->gpu;
  const Counters *counters = &tally->counters;
  const L2 *l2 = &gpu->crossbar.l2;
  double l2_load = (double)max64(tally->slices_busy, tally->half_links_busy * l2->halves) /
                   ((double)fine(tally->cycles) * l2->halves * l2->slice_count);
  double dram_load = (double)(counters->dram_read_bytes + counters->dram_write_bytes) /
                     ((double)tally->cycles * dram_bytes_per_cycle(gpu->machine));
  uint64_t merged = counters->l1_miss_sectors + counters->tma_read_sectors;
  merged -= min64(merged, counters->l2_read_sectors);
  double growth = (double)merged / (double)max64(counters->l2_read_sectors + counters->l2_write_sectors, 1);
  return (gpu->queues->launch.occupancy.blocks <= FEW_BLOCKS && fmax(l2_load, dram_load) > BUSY_LOAD) ||
         (growth > MERGED_SHARE && l2_load * (1 + growth) > 1);
}

// Spans that hold whole replicas have the same work wherever they start.
static uint32_t span_for(const Waves *waves, uint32_t blocks) {
  uint32_t grid = waves->survey->sketch->kernel.blocks;
  uint32_t replicas = (uint32_t)(((uint64_t)blocks + grid / 3) / grid);
  return replicas && 4ULL * grid <= waves->survey->blocks ? replicas * grid : blocks;
}

// The shadow of L2 counts a block's traffic without the delay that blurs a stretch's. But it knows nothing of local
// memory, or of blocks that evict each other's data.
static void take_traffic_from_shadow(Stretch *stretch) {
  Counters *counters = &stretch->tally.counters;
  double times = (double)counters->warp_instructions / stretch->work.of[WORK_INSTRUCTIONS];
  double read = times * stretch->work.of[WORK_MISSES], written = times * stretch->work.of[WORK_WRITE_BACKS];
  double counted = (double)(counters->dram_read_bytes + counters->dram_write_bytes) / SECTOR_BYTES;
  if (!is_near(counted, read + written, SHADOW_TOLERANCE, 0)) return;
  if (counters->dram_read_bytes)
    counters->l2_miss_sectors =
        (uint64_t)((double)counters->l2_miss_sectors * read * SECTOR_BYTES / (double)counters->dram_read_bytes);
  counters->dram_read_bytes = (uint64_t)read * SECTOR_BYTES;
  counters->dram_write_bytes = (uint64_t)written * SECTOR_BYTES;
}

// The blocks that ran in a stretch were dealt about half a wave before it.
static Stretch last_stretch(const Waves *waves, size_t steps) {
  Stretch stretch = {.tally = tally_between(waves, steps, 0)};
  uint32_t now = reading_before_last(waves, 0)->block;
  stretch.span = span_for(waves, (uint32_t)steps * waves->step);
  uint32_t end = min32(max32(now - min32(now, waves->wave / 2), stretch.span), waves->survey->blocks);
  stretch.work = survey_work(waves->survey, end - min32(end, stretch.span), end);
  stretch.cycles = per_instruction(&stretch.tally, stretch.tally.cycles) * stretch.work.of[WORK_INSTRUCTIONS];
  if (stretch.cycles > 0) take_traffic_from_shadow(&stretch);
  return stretch;
}

static bool is_like(const Waves *waves, const Stretch *known, const Work *other, double tolerance) {
  return other->longest <= EVEN_LENGTH * known->work.longest && work_is_alike(&known->work, other, tolerance) &&
         work_has_like_traffic(waves->gpu->machine, &known->work, known->cycles, other, tolerance);
}

// The end of the blocks from `first` on that the stretch can stand for.
static uint32_t find_end_of_like(const Waves *waves, const Stretch *known, uint32_t first) {
  uint32_t blocks = waves->survey->blocks;
  uint32_t end = first;
  Work sum = {0};
  for (uint32_t at = first; at < blocks;) {
    at += min32(known->span, blocks - at);
    Work work = survey_work(waves->survey, at - min32(at, known->span), at);
    if (!is_like(waves, known, &work, STRETCH_TOLERANCE)) break;
    work_add(&sum, &work, 1);
    if (is_like(waves, known, &sum, SKIP_TOLERANCE)) end = at;
  }
  return end;
}

// A long block that is still running must have company until it ends, as it would have among the skipped ones.
static uint32_t blocks_to_keep(const Waves *waves, const Stretch *known, double longest) {
  double lengths = longest * known->work.of[WORK_BLOCKS] / known->work.of[WORK_LENGTH];
  return (uint32_t)fmin(ceil(fmax(lengths - EVEN_LENGTH, 0)) * waves->wave, waves->survey->blocks);
}

// Where only a tail is left of the whole run, it needs no more than its own replica's data.
static uint32_t first_to_warm(const Waves *waves, uint32_t first, uint32_t end) {
  const Survey *survey = waves->survey;
  uint32_t from = survey_last_turnover(survey, first, end);
  if (!survey->is_last || survey->blocks - end > waves->wave) return from;
  return end == survey->blocks ? end : max32(from, end - end % survey->sketch->kernel.blocks);
}

static void skip(Waves *waves, const Stretch *known, uint32_t first, uint32_t end) {
  Gpu *gpu = waves->gpu;
  const Survey *survey = waves->survey;
  Work work = survey_work(survey, first, end);
  Tally tally = estimate_from(&known->tally, &known->work, &work,
                              work.of[WORK_INSTRUCTIONS] / (double)known->tally.counters.warp_instructions);
  estimate_add(&waves->skipped, &tally);
  dispatch_skip_blocks(gpu, end - first);
  if (gpu->crossbar.clusters)
    survey_warm(survey, survey->sketch, first_to_warm(waves, first, end), end, &gpu->crossbar.l2);
  waves->first_run = end;
  waves->reading_count = 0;
}

// Where the pace swings, two stretches may agree by chance. The one before them tells, unless it is the first.
static bool has_swung(const Waves *waves, size_t steps, const Tally *last) {
  if (3 * steps + 1 >= min64(waves->reading_count, READING_LIMIT)) return false;
  Tally before = tally_between(waves, 3 * steps, 2 * steps);
  return !is_near(per_instruction(&before, before.cycles), per_instruction(last, last->cycles), STRETCH_TOLERANCE, 0);
}

// Per cycle.
static double backlog_growth(const Waves *waves, size_t from_back, size_t to_back) {
  const Reading *from = reading_before_last(waves, from_back), *to = reading_before_last(waves, to_back);
  return ((double)to->backlog - (double)from->backlog) / (double)(to->tally.cycles - from->tally.cycles);
}

// Nothing waits for a write until its SM has too many in flight. So a pace does not last while L2's backlog keeps
// growing, or shrinking.
static bool backlog_moves(const Waves *waves, size_t steps) {
  double earlier = backlog_growth(waves, 2 * steps, steps), later = backlog_growth(waves, steps, 0);
  return fmin(earlier, later) > BACKLOG_GROWTH || fmax(earlier, later) < -BACKLOG_GROWTH;
}

static bool is_steady(const Waves *waves, size_t steps, bool is_settled) {
  Tally earlier = tally_between(waves, 2 * steps, steps);
  Tally later = tally_between(waves, steps, 0);
  double length = (double)steps * waves->step / waves->wave;
  double tolerance = PACE_TOLERANCE / sqrt(fmin(length, DRIFT_WAVES + 1) * waves->least_waves);
  if (!is_settled && !waves->first_run) tolerance /= START_STRICTNESS;
  return have_same_pace(waves->gpu->machine, &earlier, &later, tolerance) && !has_swung(waves, steps, &later) &&
         !backlog_moves(waves, steps) && (length >= DRIFT_WAVES || !may_drift(waves, &later));
}

// A stretch that is much shorter than its longest block sees only a part of what goes on.
static bool outlasts_blocks(const Waves *waves, size_t steps, const Stretch *known) {
  return (double)steps * waves->step >= (work_unevenness(&known->work) - 1) / 2 * waves->wave;
}

// Each replica crowds a line of its own, and two of them overlap where they meet. A shorter stretch has not seen that.
static uint32_t end_of_reach(const Waves *waves, size_t steps, const Stretch *known, uint32_t first) {
  uint32_t grid = waves->survey->sketch->kernel.blocks;
  if (steps * waves->step >= grid || known->work.of[WORK_CROWD] <= CROWD_SHARE * known->cycles)
    return waves->survey->blocks;
  return first - first % grid + grid;
}

// Whole waves are skipped, so that the last one is as full as it would have been.
static bool try_to_skip(Waves *waves, size_t steps) {
  if (2 * steps >= min64(waves->reading_count, READING_LIMIT)) return false;
  bool is_settled = 2 * steps + 1 < waves->reading_count; // neither stretch is the first since the start or a skip
  if (!is_steady(waves, steps, is_settled)) return false;
  Stretch known = last_stretch(waves, is_settled ? 2 * steps : steps);
  if (!outlasts_blocks(waves, steps, &known)) return false;
  uint32_t first = waves->gpu->queues->next_block;
  uint32_t blocks = waves->survey->blocks;
  double longest = fmax(waves->longest, survey_work(waves->survey, waves->first_run, first).longest);
  uint32_t end = min32(find_end_of_like(waves, &known, first), blocks - blocks_to_keep(waves, &known, longest));
  end = min32(end, end_of_reach(waves, steps, &known, first));
  uint32_t count = (max32(end, first) - first) / waves->wave * waves->wave;
  if (count < known.span) return false;
  skip(waves, &known, first, first + count);
  waves->longest = longest;
  return true;
}

// A pace may swing from wave to wave, and be steady only over several, or over a replica.
static bool try_all_stretches(Waves *waves) {
  size_t replica = (waves->survey->sketch->kernel.blocks + waves->step / 2) / waves->step;
  for (size_t steps = 1; 2 * steps < READING_LIMIT; steps++)
    if ((steps <= DRIFT_WAVES || count_bits(steps) == 1 || steps == replica) && try_to_skip(waves, steps)) return true;
  return false;
}

// Block clusters may leave room unused, so a wave is what the first deal has placed.
static void find_step(Waves *waves) {
  const Survey *survey = waves->survey;
  uint32_t cluster_size = max32(survey->sketch->kernel.cluster_size, 1);
  if (cluster_size > 1) waves->wave = min32(waves->wave / cluster_size * cluster_size, waves->gpu->queues->next_block);
  double per_wave = survey_work(survey, 0, survey->blocks).of[WORK_INSTRUCTIONS] / survey->blocks * waves->wave;
  double count = fmax(ceil(STEP_INSTRUCTIONS / fmax(per_wave, 1)), waves->least_waves);
  waves->step = (uint32_t)fmin(count * waves->wave, survey->blocks);
}

static void at_pause(void *context, Cycle now) {
  Waves *waves = context;
  Gpu *gpu = waves->gpu;
  if (gpu->queues->next_block == waves->survey->blocks) return;
  if (!waves->step) find_step(waves);
  take_reading(waves, now);
  uint32_t mark = gpu->watch.mark;
  if (try_all_stretches(waves)) take_reading(waves, now);
  uint32_t next = gpu->queues->next_block;
  gpu->watch.mark = (waves->reading_count > 1 && mark + waves->step > next ? mark : next) + waves->step;
}

void waves_watch(Waves *waves, Gpu *gpu, const Survey *survey, uint32_t wave, uint32_t least_waves) {
  waves->gpu = gpu;
  waves->survey = survey;
  waves->least_waves = least_waves;
  waves->wave = wave;
  waves->step = waves->first_run = 0;
  waves->longest = 0;
  waves->reading_count = 0;
  gpu->watch.mark = 1;
  gpu->watch.at_pause = at_pause;
  gpu->watch.context = waves;
}
