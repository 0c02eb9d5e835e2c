#include "sim/engine/extrapolate/sketch.h"

#include "sim/engine/extrapolate/footprint.h"
#include "sim/engine/gpu/gpu.h"
#include <math.h>
#include <stdlib.h>

enum { SEGMENT_LIMIT = 4096, TOUCH_LIMIT = 2 << 20, BOOK_BYTE_LIMIT = 32 << 20, CROWD_BUCKETS = 1024 };

// A sketch in the making.
typedef struct {
  Sketch *sketch;
  const Machine *machine;
  Footprint footprint;
  double *clocks;     // that L2 spends on the lines of each bucket
  double most_clocks; // of a bucket
  double all_clocks;
} Draft;

static void take_uses(void *context, const LineUse *uses, size_t count) {
  Draft *draft = context;
  touches_take_uses(&draft->sketch->list, uses, count);
  for (const LineUse *use = uses; use < uses + count; use++) {
    if (!use->reaches_l2) continue;
    double clocks = use->action == ACTION_ATOMIC ? use->amount * draft->machine->float_atomic_interval : 2;
    double *bucket = &draft->clocks[place_by_golden_ratio(use->line, CROWD_BUCKETS)];
    *bucket += clocks;
    draft->all_clocks += clocks;
    if (*bucket > draft->most_clocks) draft->most_clocks = *bucket;
  }
}

// A crowded line shows as a bucket that stands above the others.
static double crowd_so_far(const Draft *draft) {
  return (draft->most_clocks - draft->all_clocks / CROWD_BUCKETS) * draft->machine->clock_mhz /
         draft->machine->l2_clock_mhz;
}

static void note_touches(Draft *draft, size_t first) {
  Sketch *sketch = draft->sketch;
  for (size_t i = first; i < sketch->list.touches.count; i++) {
    Touch touch = sketch->list.touches.items[i];
    Line line = touch.line;
    sketch->sectors += count_sectors(touch.read) + count_sectors(touch.written);
    sketch->data += mix64(line);
    uint64_t before = draft->footprint.count;
    footprint_add(&draft->footprint, line, footprint_dram_run(touch.read));
    if (touch.read) sketch->read_lines += draft->footprint.count - before;
  }
}

static Work walk_segment(Sketch *sketch, uint32_t segment, UseTaker taker) {
  Work work = {0};
  uint32_t first = segment * sketch->segment_blocks;
  for (uint32_t turn = first; turn < min32(first + sketch->segment_blocks, sketch->kernel.blocks); turn++) {
    if (walker_is_stopped(sketch->walker)) break;
    touches_begin_block(&sketch->list, turn);
    Work block = walker_walk(sketch->walker, turn, taker);
    work_add(&work, &block, 1);
  }
  return work;
}

static void add_segment(Draft *draft, uint32_t number) {
  Sketch *sketch = draft->sketch;
  sketch->keeps_touches &= sketch->list.touches.count < TOUCH_LIMIT;
  if (!sketch->keeps_touches) sketch->list.touches.count = 0;
  size_t first = sketch->list.touches.count;
  Segment *segment = &sketch->segments[number];
  segment->work = walk_segment(sketch, number, (UseTaker){take_uses, draft});
  segment->work.of[WORK_CROWD] = crowd_so_far(draft) - sketch->work.of[WORK_CROWD];
  segment->touch_end = sketch->list.touches.count;
  work_add(&sketch->work, &segment->work, 1);
  note_touches(draft, first);
  segment->new_lines = draft->footprint.count - sketch->footprint;
  sketch->footprint = draft->footprint.count;
}

// Blocks after the first wave start when those before them have had their time.
static double find_span(const Sketch *sketch, double wave) {
  double span = 0;
  Work before = {0};
  for (const Segment *segment = sketch->segments; segment < sketch->segments + sketch->segment_count; segment++) {
    double start = before.of[WORK_BLOCKS] < wave ? 0 : before.of[WORK_LENGTH] / wave;
    span = fmax(span, start + segment->work.longest);
    work_add(&before, &segment->work, 1);
  }
  return span;
}

static uint64_t digest_operand(uint64_t digest, Operand operand) {
  return mix64(digest + ((uint64_t)operand.first << 16 | operand.count));
}

// A trace lists its instructions in the order in which it first met them, so their order must not count.
static uint64_t digest_code(const Kernel *kernel) {
  const uint32_t geometry[] = {kernel->blocks,       kernel->warps,       kernel->registers,
                               kernel->shared_bytes, kernel->local_lines, kernel->cluster_size};
  uint64_t digest = 0;
  for (size_t i = 0; i < LENGTH(geometry); i++) digest = mix64(digest + geometry[i]);
  for (const Instruction *at = kernel->instructions; at < kernel->instructions + kernel->instruction_count; at++) {
    uint64_t own = mix64((uint64_t)at->pc << 32 | (uint64_t)at->flags << 16 | (uint64_t)at->width << 8 | at->kind);
    own = digest_operand(mix64(own + ((uint64_t)at->work << 32 | at->amount)), at->result);
    for (size_t i = 0; i < SOURCE_LIMIT; i++) own = digest_operand(own, at->sources[i]);
    digest += own;
  }
  return digest;
}

static void count_fixed(Sketch *sketch, const Machine *machine) {
  const Kernel *kernel = &sketch->kernel;
  OpCount *counts = arena_alloc(&sketch->arena, kernel->instruction_count, sizeof *counts);
  walker_count(sketch->walker, counts, &sketch->fixed.counters);
  launch_count_ops(machine, &sketch->plan, counts, &sketch->fixed.counters, sketch->fixed.pipe_work);
  if (kernel->cluster_blocks || kernel->cluster_size > 1) sketch->fixed.counters.clustered_blocks = kernel->blocks;
}

// If the run is stopped meanwhile, the sketch lacks blocks. The simulation then stops before it gives a result.
static void draw(Sketch *sketch, const Sketchbook *book) {
  const Machine *machine = book->config->machine;
  Arena *arena = &sketch->arena;
  plan_create(&sketch->plan, arena, book->config, &sketch->kernel, 0);
  Occupancy occupancy = occupancy_of(machine, &sketch->kernel);
  uint32_t l1_lines = (uint32_t)divide_up(l1_lines_in(occupancy.cache_kib), occupancy.blocks);
  sketch->walker = walker_create(arena, &sketch->plan, l1_lines, book->stop);
  sketch->code = digest_code(&sketch->kernel);
  sketch->segment_blocks = (uint32_t)divide_up(sketch->kernel.blocks, SEGMENT_LIMIT);
  sketch->segment_count = (uint32_t)divide_up(sketch->kernel.blocks, sketch->segment_blocks);
  sketch->segments = arena_alloc(arena, sketch->segment_count, sizeof *sketch->segments);
  sketch->list = book->empty_list;
  sketch->list.arena = arena;
  sketch->keeps_touches = true;
  Draft draft = {sketch, machine, {.arena = arena}, .clocks = arena_alloc(arena, CROWD_BUCKETS, sizeof(double))};
  for (uint32_t i = 0; i < sketch->segment_count; i++) add_segment(&draft, i);
  sketch->span = find_span(sketch, (double)machine_sms_per_app(machine) * occupancy.blocks);
  count_fixed(sketch, machine);
}

// Equal for kernels that are the same in memory, which only spares a walk.
static uint64_t identify(const Kernel *kernel) {
  const void *parts[] = {kernel->instructions, kernel->steps,     kernel->streams,
                         kernel->accesses,     kernel->generator, kernel->cluster_order};
  uint64_t identity = mix64(digest_code(kernel) + kernel->cluster_blocks);
  for (size_t i = 0; i < LENGTH(parts); i++) identity = mix64(identity + (uintptr_t)parts[i]);
  for (uint32_t i = 0; i < kernel->run_count; i++) {
    const BlockRun *run = &kernel->runs[i];
    identity = mix64(mix64(mix64(identity + run->streams) + ((uint64_t)run->shift << 32 | run->step)) + run->first);
  }
  return identity;
}

Sketchbook sketchbook_create(Arena *arena, const SmConfig *config, const atomic_bool *stop) {
  return (Sketchbook){.arena = arena,
                      .config = config,
                      .stop = stop,
                      .empty_list = touches_create(arena, config->machine),
                      .scratch = arena_scratch(arena)};
}

Sketch *sketchbook_find(Sketchbook *book, const Kernel *kernel) {
  uint64_t *place = map_slot(book->arena, &book->numbers, identify(kernel));
  if (*place && book->sketches.items[*place - 1]) return book->sketches.items[*place - 1];
  if (book->bytes > BOOK_BYTE_LIMIT) sketchbook_clear(book);
  (void)VECTOR_ROOM(book->arena, book->sketches, 1);
  Sketch *sketch = calloc(1, sizeof *sketch);
  if (!sketch) arena_fail(book->arena);
  *sketch = (Sketch){.arena = arena_scratch(book->arena), .kernel = *kernel};
  book->sketches.items[book->sketches.count++] = sketch;
  *place = book->sketches.count;
  draw(sketch, book);
  book->bytes += arena_bytes(&sketch->arena);
  return sketch;
}

void sketchbook_clear(Sketchbook *book) {
  for (size_t i = book->sketches.count; i-- && book->sketches.items[i];) {
    arena_free(&book->sketches.items[i]->arena);
    free(book->sketches.items[i]);
    book->sketches.items[i] = NULL;
  }
  arena_free(&book->scratch);
  book->bytes = 0;
}

void sketch_play(Sketch *sketch, const Machine *machine, uint32_t replica, uint32_t segment, L2 *l2, Work *work) {
  size_t first = segment ? sketch->segments[segment - 1].touch_end : 0;
  size_t end = sketch->segments[segment].touch_end;
  if (!sketch->keeps_touches) {
    first = sketch->list.touches.count = 0;
    walk_segment(sketch, segment, (UseTaker){touches_take_uses, &sketch->list});
    end = sketch->list.touches.count;
  }
  if (first == end || walker_is_stopped(sketch->walker)) return;
  touches_play(l2, sketch->list.touches.items + first, end - first,
               addresses_offset((uint32_t)machine->layout_seed, 0, replica), work);
}
