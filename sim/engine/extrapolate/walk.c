#include "sim/engine/extrapolate/walk.h"

#include "sim/engine/sm/addresses.h"
#include "sim/kernel/async_words.h"

enum { BATCH_USES = 512, CYCLES_PER_PASS = 2 };

// What is known of one stream.
typedef struct {
  const Step *steps; // in the kernel
  size_t brief;      // where its steps start in Walker.briefs
  uint64_t warps;    // that have been walked with it
  double instructions;
  double pipe_cycles;
  double latency;
  double waits;
} Course;

struct Walker {
  Arena *arena;
  const Plan *plan;
  const atomic_bool *stop;
  Map course_numbers; // 1 + the number of a stream's course, by where its steps start
  VECTOR(Course) courses;
  VECTOR(Step) briefs; // streams without the instructions that take no words, and without the loops that are then empty
  Counters counters;
  Cycle *ready; // of each register, while a stream is read
  uint64_t *l1; // direct-mapped. An entry is a line plus the stamp of the walk that has loaded it
  uint32_t l1_lines;

  // The present block
  Work work;
  uint64_t stamp;
  Line first_local_line; // of the present warp, in `l1`
  UseTaker taker;
  size_t use_count;
  LineUse uses[BATCH_USES];
  uint32_t generated[ACCESS_WORD_LIMIT];
};

Walker *walker_create(Arena *arena, const Plan *plan, uint32_t l1_lines, const atomic_bool *stop) {
  Walker *walker = arena_alloc(arena, 1, sizeof *walker);
  walker->arena = arena;
  walker->plan = plan;
  walker->stop = stop;
  walker->ready = arena_alloc(arena, plan->register_count, sizeof *walker->ready);
  walker->l1 = arena_alloc(arena, l1_lines, sizeof *walker->l1);
  walker->l1_lines = l1_lines;
  return walker;
}

bool walker_is_stopped(const Walker *walker) { return walker->stop && atomic_load(walker->stop); }

// Reads a stream once through. `times` says how often the present step runs.
typedef struct {
  const Step *step;
  uint32_t depth;
  uint64_t times[LOOP_DEPTH_LIMIT + 1];
} Reader;

static void read_on(Reader *reader) {
  if (step_lanes(*reader->step) == STEP_LOOP) {
    reader->times[reader->depth + 1] = reader->times[reader->depth] * *++reader->step;
    reader->depth++;
  } else if (step_lanes(*reader->step) == STEP_REPEAT) {
    reader->depth--;
  }
  reader->step++;
}

static void put(Walker *walker, Step step) { *VECTOR_ADD(walker->arena, walker->briefs, 1) = step; }

static void close_loop(Walker *walker, size_t body) {
  if (walker->briefs.count > body)
    put(walker, step_make(STEP_REPEAT, (uint32_t)(walker->briefs.count - body)));
  else
    walker->briefs.count -= 2;
}

// Returns when the instruction issues, which is `earliest` unless it waits for a register.
static Cycle issue(Walker *walker, const Op *op, Cycle earliest) {
  for (size_t i = 0; i < FIRST_OPERANDS; i++) earliest = max64(earliest, walker->ready[op->operands[i]]);
  walker->ready[op->first_result] = walker->ready[op->last_result] = earliest + wait_cycle(op->latency);
  return earliest;
}

static Course read_course(Walker *walker, const Step *steps) {
  Cycle now = 0;
  memset(walker->ready, 0, walker->plan->register_count * sizeof *walker->ready);
  Course course = {.steps = steps, .brief = walker->briefs.count};
  size_t bodies[LOOP_DEPTH_LIMIT + 1] = {0};
  for (Reader reader = {steps, .times = {1}}; step_lanes(*reader.step) != STEP_END; read_on(&reader)) {
    Step step = *reader.step;
    if (step_lanes(step) == STEP_LOOP) {
      put(walker, step);
      put(walker, reader.step[1]);
      bodies[reader.depth + 1] = walker->briefs.count;
    } else if (step_lanes(step) == STEP_REPEAT) {
      close_loop(walker, bodies[reader.depth]);
    } else {
      const Op *op = &walker->plan->ops[step_index(step)];
      double times = (double)reader.times[reader.depth];
      course.instructions += times;
      course.pipe_cycles += times * (double)op->port_time / FINE_CYCLE;
      course.latency += times * (double)wait_cycle(op->latency);
      Cycle issued = issue(walker, op, now);
      course.waits += times * (double)(issued - now);
      now = issued + 1;
      if (class_has_access(op->kind) || class_has_async_words(op->kind)) put(walker, step);
    }
  }
  put(walker, step_make(STEP_END, 0));
  return course;
}

static Course *find_course(Walker *walker, uint64_t start) {
  uint64_t *number = map_slot(walker->arena, &walker->course_numbers, start);
  if (!*number) {
    Course course = read_course(walker, walker->plan->kernel->steps + start);
    *VECTOR_ADD(walker->arena, walker->courses, 1) = course;
    *number = walker->courses.count;
  }
  return &walker->courses.items[*number - 1];
}

static void hand_over(Walker *walker) {
  walker->taker.take(walker->taker.context, walker->uses, walker->use_count);
  walker->use_count = 0;
}

static void add_use(Walker *walker, LineUse use) {
  if (walker->use_count == BATCH_USES) hand_over(walker);
  walker->uses[walker->use_count++] = use;
}

static bool misses_l1(Walker *walker, Line line) {
  uint64_t *entry = &walker->l1[place_by_golden_ratio(line, walker->l1_lines)];
  bool misses = *entry != walker->stamp + line;
  *entry = walker->stamp + line;
  return misses;
}

// Local memory belongs to a warp's slot and not to its block, so its lines count only as work.
static void walk_lines(Walker *walker, const Op *op, const uint32_t *words, uint32_t shift) {
  MemoryAction action = class_action(op->kind);
  uint32_t stride = access_stride(op->kind);
  uint32_t sectors = 0, writes = 0, misses = 0;
  for (uint32_t i = 0; i < access_lines(*words); i++) {
    LineUse use = {.line = access_line_at(words, stride, i, shift),
                   .sectors = (uint8_t)access_sectors_at(words, stride, i),
                   .action = (uint8_t)action,
                   .reaches_l2 = action != ACTION_LOAD || !op->uses_l1};
    sectors += count_sectors(use.sectors);
    if (action != ACTION_LOAD) use.amount = (uint8_t)access_amount(access_detail_at(words, i));
    if (action != ACTION_LOAD) writes += action == ACTION_ATOMIC ? use.amount : count_sectors(use.sectors);
    if (op->fetches_line) use.sectors = ALL_SECTORS;
    misses += !use.reaches_l2 && misses_l1(walker, use.line + (op->is_local ? walker->first_local_line : 0));
    if (!op->is_local) add_use(walker, use);
  }
  *(action == ACTION_LOAD ? &walker->counters.l1_load_sectors : &walker->counters.l1_store_sectors) += sectors;
  walker->work.of[WORK_LINES] += access_lines(*words);
  walker->work.of[WORK_SECTORS] += sectors;
  walker->work.of[WORK_WRITES] += writes;
  walker->work.of[WORK_L1_MISSES] += misses;
}

static void walk_row(Walker *walker, MemoryAction action, uint64_t address, uint64_t end) {
  while (address < end) {
    uint32_t first_byte = address % LINE_BYTES;
    uint32_t bytes = (uint32_t)min64(end - address, LINE_BYTES - first_byte);
    uint32_t sectors = sectors_of_bytes(first_byte, bytes);
    add_use(walker, (LineUse){address / LINE_BYTES, (uint8_t)sectors, (uint8_t)action, (uint8_t)(bytes / 4), true});
    walker->work.of[WORK_LINES]++;
    walker->work.of[WORK_SECTORS] += count_sectors(sectors);
    if (action == ACTION_STORE) walker->work.of[WORK_WRITES] += count_sectors(sectors);
    address += bytes;
  }
}

static void walk_copy(Walker *walker, Class kind, const CopyWords *copy) {
  for (const CopyBox *box = copy->boxes; box < copy->boxes + copy->box_count; box++)
    for (uint64_t row = 0, address = box_address(box); row < box->rows; row++, address += box->pitch)
      walk_row(walker, kind == CLASS_BULK_LOAD ? ACTION_LOAD : ACTION_STORE, address, address + box->row_bytes);
  if (kind == CLASS_BULK_STORE)
    walker->counters.tma_store_bytes += copy->bytes;
  else if (copy->mbarrier != NO_MBARRIER)
    walker->counters.tma_load_bytes += (uint64_t)copy->bytes * max32(count_bits(copy->ranks), 1);
}

// Returns how many words the instruction has taken.
static uint64_t walk_words(Walker *walker, const Op *op, const uint32_t *words, uint32_t shift) {
  if (class_has_async_words(op->kind)) {
    if (class_role(op->kind) == ROLE_BULK_COPY) walk_copy(walker, op->kind, (const CopyWords *)words);
    return async_word_count(op->kind, *words);
  }
  walker->work.of[WORK_WAVEFRONTS] += access_wavefronts(*words);
  if (class_has_lines(op->kind))
    walk_lines(walker, op, words, shift);
  else
    walker->counters.shared_wavefronts += access_wavefronts(*words);
  return access_words(*words, access_stride(op->kind));
}

static void walk_accesses(Walker *walker, const Step *step, Stream stream, uint32_t block, uint32_t warp) {
  const Kernel *kernel = walker->plan->kernel;
  WarpDetails details = {0};
  for (; step_lanes(*(step = warp_follow_loops(&details, step))) != STEP_END && !walker_is_stopped(walker); step++) {
    const Instruction *instruction = &kernel->instructions[step_index(*step)];
    const uint32_t *words = kernel->accesses ? kernel->accesses + stream.accesses
                                             : generator_access(kernel->generator, instruction, block, warp,
                                                                details.trips, walker->generated);
    stream.accesses += walk_words(walker, &walker->plan->ops[step_index(*step)], words, stream.shift);
  }
}

static double length_so_far(const Work *work) {
  return work->of[WORK_INSTRUCTIONS] + work->of[WORK_LATENCY] +
         CYCLES_PER_PASS * (work->of[WORK_LINES] + work->of[WORK_WAVEFRONTS]);
}

static void walk_warp(Walker *walker, Stream stream, uint32_t block, uint32_t warp) {
  Work *work = &walker->work;
  double before = length_so_far(work);
  Course *course = find_course(walker, stream.steps);
  course->warps++;
  walker->first_local_line = REPLICA_LINES + (Line)warp * walker->plan->kernel->local_lines;
  work->of[WORK_INSTRUCTIONS] += course->instructions;
  work->of[WORK_PIPE_CYCLES] += course->pipe_cycles;
  work->of[WORK_LATENCY] += course->latency;
  work->of[WORK_WAITS] += course->waits;
  walk_accesses(walker, walker->briefs.items + course->brief, stream, block, warp);
  if (length_so_far(work) - before > work->longest) work->longest = length_so_far(work) - before;
}

Work walker_walk(Walker *walker, uint32_t turn, UseTaker taker) {
  const Kernel *kernel = walker->plan->kernel;
  uint32_t block = kernel->cluster_order ? kernel->cluster_order[turn] : turn;
  uint32_t block_shift;
  const Stream *streams = kernel_block(kernel, block, &block_shift);
  walker->work = (Work){.of[WORK_BLOCKS] = 1};
  walker->stamp = mix64(walker->stamp + 1);
  walker->taker = taker;
  for (uint32_t warp = 0; warp < kernel->warps; warp++) {
    Stream stream = streams[warp];
    stream.shift += block_shift;
    walk_warp(walker, stream, block, warp);
  }
  hand_over(walker);
  walker->work.of[WORK_LENGTH] = walker->work.longest;
  return walker->work;
}

static void count_step(const Walker *walker, Step step, uint64_t times, OpCount *counts, Counters *counters) {
  const Instruction *instruction = &walker->plan->kernel->instructions[step_index(step)];
  counts[step_index(step)].issued += times;
  counts[step_index(step)].lanes += times * step_lanes(step);
  if (instruction->kind != CLASS_WGMMA) return;
  counters->wgmma_instructions += times;
  counters->shared_wavefronts += times * divide_up(instruction->amount, LINE_BYTES);
}

void walker_count(const Walker *walker, OpCount *counts, Counters *counters) {
  *counters = walker->counters;
  for (size_t i = 0; i < walker->courses.count; i++) {
    const Course *course = &walker->courses.items[i];
    for (Reader reader = {course->steps, .times = {course->warps}}; step_lanes(*reader.step) != STEP_END;
         read_on(&reader))
      if (step_lanes(*reader.step) <= WARP_LANES)
        count_step(walker, *reader.step, reader.times[reader.depth], counts, counters);
  }
}
