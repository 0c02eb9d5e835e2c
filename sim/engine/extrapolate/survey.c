#include "sim/engine/extrapolate/survey.h"

#include "sim/engine/gpu/gpu.h"

enum { STATIONS_PER_WAVE = 8, STATION_LIMIT = 1 << 15 };
enum { HUGE_L2_KIB = 16384 };        // its tags are worth the host's huge pages
enum { REPLICAS_PER_TURNOVER = 64 }; // a replica that is smaller than that says too little about the next

void survey_open(Survey *survey, Arena *arena, const Machine *machine) {
  *survey =
      (Survey){.arena = arena, .machine = machine, .memory = {.arena = arena, .huge = machine->l2_kib >= HUGE_L2_KIB}};
  l2_configure(&survey->shadow, machine, NULL);
  l2_allocate(&survey->shadow, &survey->memory);
}

void survey_warm_copies(const Survey *survey, const Program *program, const Kernel *kernel, L2 *l2) {
  if (!survey->machine->copies_fill_l2 || !kernel->copy_count) return;
  copies_leave_in(l2, survey->arena, survey->machine, program, &(Launch){.plan.kernel = kernel});
}

// Replicas have data of their own. So once L2 holds nothing else, each has the traffic of the one before, and only the
// last ones have to be played, for what they leave.
static bool repeats_traffic(const Survey *survey, const Work *so_far, double new_lines, uint32_t replicas_after) {
  double turnover = survey_turnover(survey);
  return so_far->of[WORK_NEW_LINES] - new_lines >= turnover &&
         (survey->is_last || new_lines * replicas_after >= turnover) && new_lines * REPLICAS_PER_TURNOVER >= turnover;
}

static void add_station(Survey *survey, Work *so_far, uint32_t block) {
  *VECTOR_ADD(survey->arena, survey->stations, 1) = (Station){*so_far, block};
  so_far->longest = 0;
}

static void survey_replica(Survey *survey, uint32_t replica, bool plays, uint32_t step, Work *so_far) {
  Sketch *sketch = survey->sketch;
  uint32_t block = replica * sketch->kernel.blocks;
  uint32_t end = min32(block + sketch->kernel.blocks, survey->blocks);
  for (uint32_t segment = 0; block < end; segment++) {
    Work *work = &survey->traffic.items[segment];
    if (plays) {
      *work = sketch->segments[segment].work;
      sketch_play(sketch, survey->machine, replica, segment, &survey->shadow, work);
    }
    uint32_t blocks = min32(sketch->segment_blocks, end - block);
    work_add(so_far, work, work->of[WORK_BLOCKS] > blocks ? blocks / work->of[WORK_BLOCKS] : 1);
    block += blocks;
    if (block - survey->stations.items[survey->stations.count - 1].block >= step || block == survey->blocks)
      add_station(survey, so_far, block);
  }
}

void survey_launch(Survey *survey, const Program *program, const Kernel *kernel, Sketch *sketch, uint32_t blocks,
                   uint32_t wave) {
  uint32_t step = max32(min32(wave, blocks) / STATIONS_PER_WAVE, blocks / STATION_LIMIT);
  uint32_t replicas = (uint32_t)divide_up(blocks, kernel->blocks);
  survey->sketch = sketch;
  survey->blocks = blocks;
  survey->stations.count = survey->traffic.count = 0;
  (void)VECTOR_ROOM(survey->arena, survey->traffic, sketch->segment_count);
  survey_warm_copies(survey, program, kernel, &survey->shadow);
  Work so_far = {0};
  double new_lines = 0; // of the last replica
  add_station(survey, &so_far, 0);
  for (uint32_t replica = 0; replica < replicas; replica++) {
    double before = so_far.of[WORK_NEW_LINES];
    survey_replica(survey, replica, !repeats_traffic(survey, &so_far, new_lines, replicas - replica - 1), step,
                   &so_far);
    new_lines = so_far.of[WORK_NEW_LINES] - before;
  }
}

// The first station at or after a block, but not the very first.
static const Station *station_after(const Survey *survey, uint32_t block) {
  size_t low = 1, high = survey->stations.count - 1;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (survey->stations.items[middle].block < block)
      low = middle + 1;
    else
      high = middle;
  }
  return &survey->stations.items[low];
}

// Between two stations, the blocks count as equal.
static Work work_before(const Survey *survey, uint32_t block) {
  const Station *after = station_after(survey, block);
  double share = (double)(after->block - block) / (after->block - after[-1].block);
  Work work = after->before;
  work_add(&work, &after->before, -share);
  work_add(&work, &after[-1].before, share);
  return work;
}

Work survey_work(const Survey *survey, uint32_t first, uint32_t end) {
  assert(first < end && end <= survey->blocks);
  Work work = work_before(survey, end);
  Work earlier = work_before(survey, first);
  work_add(&work, &earlier, -1);
  work.longest = 0;
  for (const Station *at = station_after(survey, first + 1), *last = station_after(survey, end); at <= last; at++)
    if (at->before.longest > work.longest) work.longest = at->before.longest;
  return work;
}

uint32_t survey_last_turnover(const Survey *survey, uint32_t first, uint32_t end) {
  double lines_before = work_before(survey, end).of[WORK_NEW_LINES] - survey_turnover(survey);
  const Station *station = station_after(survey, end);
  while (station->block > first && station->before.of[WORK_NEW_LINES] > lines_before) station--;
  return max32(station->block, first);
}

void survey_warm(const Survey *survey, Sketch *sketch, uint32_t first, uint32_t end, L2 *l2) {
  uint32_t grid = sketch->kernel.blocks;
  Work traffic = {0};
  for (uint32_t block = first; block < end;) {
    uint32_t segment = block % grid / sketch->segment_blocks;
    sketch_play(sketch, survey->machine, block / grid, segment, l2, &traffic);
    block += min32((segment + 1) * sketch->segment_blocks, grid) - block % grid;
  }
}
