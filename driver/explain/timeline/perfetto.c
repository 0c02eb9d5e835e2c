// A run as Chrome trace JSON, which Perfetto opens. Each SM is a process whose tracks hold its blocks. The first SM
// also has a track for each warp slot, with every instruction and every wait before one.
// A viewer drops slices that overlap on one track, so blocks are dealt onto tracks that are free at their start.
// One microsecond stands for one cycle: real times would fall below the nanosecond that the viewer resolves.
#include "driver/explain/profile/kernels.h"
#include "driver/explain/shares.h"
#include "driver/explain/timeline/timeline.h"
#include "sim/base/bits.h"
#include "sim/io/json.h"
#include <inttypes.h>
#include <stdlib.h>

enum { ISSUE_LIMIT = 50000, BLOCK_LIMIT = 20000, LABEL_LIMIT = 64, FIRST_WARP_TRACK = 1000 };

typedef struct {
  IssueEvent event;
  uint64_t waits_from;
} Issue;

// The issues of the warp that holds a slot, each as 1 + its index, or 0 for none.
typedef struct {
  size_t first;
  size_t last;
} Slot;

typedef struct {
  Arena *arena;
  uint32_t sm; // the one whose warps are shown
  uint64_t issues_seen;
  uint64_t blocks_seen;
  VECTOR(Issue) issues;
  VECTOR(BlockEvent) blocks;
  VECTOR(Slot) slots;
} Recording;

static bool holds_block(const Recording *recording, const Slot *slot, uint32_t application, uint32_t launch,
                        uint32_t block) {
  if (!slot->first) return false;
  const IssueEvent *event = &recording->issues.items[slot->first - 1].event;
  return event->application == application && event->launch == launch && event->block == block;
}

static void record_issue(void *context, const IssueEvent *event) {
  Recording *recording = context;
  if (!recording->issues_seen) recording->sm = event->sm;
  if (event->sm != recording->sm || ++recording->issues_seen > ISSUE_LIMIT) return;
  while (recording->slots.count <= event->slot) *VECTOR_ADD(recording->arena, recording->slots, 1) = (Slot){0};
  Slot *slot = &recording->slots.items[event->slot];
  Issue issue = {*event, min64(event->operands_cycle, event->cycle)};
  if (holds_block(recording, slot, event->application, event->launch, event->block))
    issue.waits_from = recording->issues.items[slot->last - 1].event.cycle + 1;
  else
    slot->first = recording->issues.count + 1;
  *VECTOR_ADD(recording->arena, recording->issues, 1) = issue;
  slot->last = recording->issues.count;
}

static void record_block(void *context, const BlockEvent *event) {
  Recording *recording = context;
  if (++recording->blocks_seen <= BLOCK_LIMIT) *VECTOR_ADD(recording->arena, recording->blocks, 1) = *event;
  // Only now do we learn from when the block's warps waited for their first issue.
  for (size_t i = 0; event->sm == recording->sm && i < recording->slots.count; i++)
    if (holds_block(recording, &recording->slots.items[i], event->application, event->launch, event->block))
      recording->issues.items[recording->slots.items[i].first - 1].waits_from = event->start_cycle;
}

// Leaves the event open at its "args". There are up to 170,000 events, whose numbers are printed directly, which takes
// half the time that Jansson does. Only their names can be a user's text.
static void begin_event(Arena *arena, FILE *out, const char *phase, const char *name, uint32_t sm, size_t track) {
  char shortened[LABEL_LIMIT];
  snprintf(shortened, sizeof shortened, "%s", name);
  // Process 0 and thread 0 mean "idle" to a viewer.
  fprintf(out, ",\n{\"ph\":\"%s\",\"pid\":%" PRIu32 ",\"tid\":%zu,\"name\":", phase, sm + 1, track + 1);
  json_print(arena, out, json_of_text(arena, shortened));
}

static void name_track(Arena *arena, FILE *out, uint32_t sm, size_t track, const char *name) {
  begin_event(arena, out, "M", "thread_name", sm, track);
  fprintf(out, ",\"args\":{\"name\":\"%s\"}}", name);
}

static void begin_slice(Arena *arena, FILE *out, const char *category, const char *name, uint32_t sm, size_t track,
                        uint64_t from, uint64_t until) {
  begin_event(arena, out, "X", name, sm, track);
  fprintf(out, ",\"cat\":\"%s\",\"ts\":%" PRIu64 ",\"dur\":%" PRIu64, category, from, until - from);
}

static int by_sm_and_start(const void *left, const void *right) {
  const BlockEvent *a = left;
  const BlockEvent *b = right;
  if (a->sm != b->sm) return a->sm < b->sm ? -1 : 1;
  if (a->start_cycle != b->start_cycle) return a->start_cycle < b->start_cycle ? -1 : 1;
  if (a->application != b->application) return a->application < b->application ? -1 : 1;
  return (a->block > b->block) - (a->block < b->block);
}

static void write_blocks(Recording *recording, const Program *programs, FILE *out) {
  Arena *arena = recording->arena;
  if (!recording->blocks.count) return;
  qsort(recording->blocks.items, recording->blocks.count, sizeof(BlockEvent), by_sm_and_start);
  VECTOR(uint64_t) free_from = {0};
  for (size_t i = 0; i < recording->blocks.count; i++) {
    const BlockEvent *block = &recording->blocks.items[i];
    if (!i || block->sm != block[-1].sm) {
      free_from.count = 0;
      begin_event(arena, out, "M", "process_name", block->sm, 0);
      fprintf(out, ",\"args\":{\"name\":\"SM %" PRIu32 "\"}}", block->sm);
    }
    size_t track = 0;
    while (track < free_from.count && free_from.items[track] > block->start_cycle) track++;
    if (track == free_from.count) {
      (void)VECTOR_ADD(arena, free_from, 1);
      name_track(arena, out, block->sm, track, "blocks");
    }
    free_from.items[track] = block->end_cycle;
    const Kernel *kernel = &programs[block->application].launches[block->launch];
    begin_slice(arena, out, "block", kernels_readable_name(arena, kernel->name), block->sm, track, block->start_cycle,
                block->end_cycle);
    fprintf(out, ",\"args\":{\"application\":%" PRIu32 ",\"launch\":%zu,\"block\":%" PRIu32 "}}", block->application,
            kernel_number(kernel, block->launch), block->block);
  }
}

static void write_wait(Arena *arena, FILE *out, const IssueEvent *event, const char *cause, uint64_t from,
                       uint64_t until) {
  if (from >= until) return;
  char name[LABEL_LIMIT];
  snprintf(name, sizeof name, "wait: %s", cause);
  begin_slice(arena, out, "wait", name, event->sm, FIRST_WARP_TRACK + event->slot, from, until);
  fputc('}', out);
}

static void write_warps(const Recording *recording, FILE *out) {
  Arena *arena = recording->arena;
  for (size_t i = 0; i < recording->slots.count; i++) {
    size_t first = recording->slots.items[i].first;
    if (!first) continue;
    uint32_t scheduler = recording->issues.items[first - 1].event.scheduler;
    name_track(arena, out, recording->sm, FIRST_WARP_TRACK + i,
               scheduler == ANY_SCHEDULER ? arena_printf(arena, "warp slot %zu", i)
                                          : arena_printf(arena, "warp slot %zu, scheduler %" PRIu32, i, scheduler));
  }
  for (size_t i = 0; i < recording->issues.count; i++) {
    const IssueEvent *event = &recording->issues.items[i].event;
    uint64_t from = recording->issues.items[i].waits_from;
    uint64_t ready = max64(from, min64(event->operands_cycle, event->cycle));
    write_wait(arena, out, event, stall_shares[event->waited_for].name, from, ready);
    write_wait(arena, out, event, "unit or turn", ready, event->cycle);
    begin_slice(arena, out, "issue", instruction_text(event->kernel, event->instruction), event->sm,
                FIRST_WARP_TRACK + event->slot, event->cycle, event->cycle + 1);
    fprintf(out, ",\"args\":{\"application\":%" PRIu32 ",\"block\":%" PRIu32 ",\"warp\":%" PRIu32, event->application,
            event->block, event->warp);
    fprintf(out, ",\"pc\":%" PRIu32, event->instruction->pc);
    if (event->instruction->source_line) fprintf(out, ",\"line\":%" PRIu32, event->instruction->source_line);
    fputs("}}", out);
  }
}

static const char *how_many(Arena *arena, size_t kept, uint64_t seen) {
  if (kept == seen) return "all";
  return arena_printf(arena, "only the first %zu of %" PRIu64, kept, seen);
}

static const char *write_trace(void *context, const Program *programs, FILE *out) {
  Recording *recording = context;
  Arena *arena = recording->arena;
  const char *note = arena_printf(arena, "%s blocks, and %s instructions of SM %" PRIu32 "; 1 us stands for 1 cycle",
                                  how_many(arena, recording->blocks.count, recording->blocks_seen),
                                  how_many(arena, recording->issues.count, recording->issues_seen), recording->sm);
  fprintf(out, "{\"otherData\":{\"shows\":\"%s\"},\"traceEvents\":[\n", note);
  fprintf(out, "{\"ph\":\"i\",\"s\":\"g\",\"pid\":%" PRIu32 ",\"tid\":1,\"ts\":0,\"name\":\"%s\"}", recording->sm + 1,
          note);
  write_blocks(recording, programs, out);
  write_warps(recording, out);
  fputs("\n]}\n", out);
  return note;
}

Timeline perfetto_timeline(Arena *arena) {
  Recording *recording = arena_alloc(arena, 1, sizeof *recording);
  recording->arena = arena;
  return (Timeline){{.context = recording, .issued = record_issue, .block_ended = record_block}, write_trace};
}
