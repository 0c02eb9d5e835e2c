// A run as text: a row for each of the first warps of one SM, and a column for each cycle.
// The picture is a limited number of panels. Stretches in which none of these warps issues are jumped over, so a
// kernel that waits for memory still shows its instructions. A warp's record is longer than all panels can show, so a
// row that ends is a warp that issued no more.
#include "analysis/table/prose.h"
#include "driver/explain/profile/code.h"
#include "driver/explain/shares.h"
#include "driver/explain/timeline/timeline.h"
#include "sim/base/bits.h"
#include <inttypes.h>
#include <stdlib.h>

enum { ROW_LIMIT = 16, PANEL_CYCLES = 80, PANEL_LIMIT = 20, RULER_STEP = 20, LABEL_WIDTH = 18, READY = '.' };
enum { LISTED_ISSUES = 16, TEXT_CHARACTERS = 24 };             // of the first row, below each panel
enum { ROW_ISSUE_LIMIT = 4 * PANEL_CYCLES * PANEL_LIMIT + 1 }; // dispatch_width is at most 4

// clang-format off
static const char class_symbols[CLASS_COUNT] = {
    [CLASS_FP32] = 'F', [CLASS_INT] = 'I', [CLASS_IMUL] = 'M', [CLASS_IMUL_ADD] = 'M', [CLASS_SHIFT] = 'I',
    [CLASS_COMPARE] = 'P', [CLASS_FP16] = 'H', [CLASS_FP64] = 'D', [CLASS_SFU] = 'X', [CLASS_TENSOR] = 'T',
    [CLASS_CONVERT64] = 'X', [CLASS_TENSOR_FP64] = 'T',
    [CLASS_UNIFORM] = 'U', [CLASS_CONSTANT] = 'C', [CLASS_NOP] = 'N', [CLASS_BRANCH] = 'J', [CLASS_BARRIER] = 'B',
    [CLASS_FENCE] = 'B', [CLASS_SHUFFLE] = 'Z', [CLASS_SHARED_LOAD] = 'R', [CLASS_SHARED_STORE] = 'W',
    [CLASS_SHARED_ATOMIC] = 'A', [CLASS_GLOBAL_LOAD] = 'L', [CLASS_GLOBAL_STORE] = 'S', [CLASS_GLOBAL_ATOMIC] = 'A',
    [CLASS_LOCAL_LOAD] = 'L', [CLASS_LOCAL_STORE] = 'S', [CLASS_BLOCK_FENCE] = 'B', [CLASS_WARPGROUP_BARRIER] = 'B',
    [CLASS_CLUSTER_ARRIVE] = 'B', [CLASS_CLUSTER_WAIT] = 'B', [CLASS_SET_REGISTERS] = 'N', [CLASS_WGMMA] = 'G',
    [CLASS_MBARRIER_INIT] = 'Q', [CLASS_MBARRIER_ARRIVE] = 'Q', [CLASS_MBARRIER_CHECK] = 'Q', [CLASS_BULK_LOAD] = 'Y',
    [CLASS_BULK_STORE] = 'Y'};
static const char stall_symbols[STALL_COUNT] = {
    [STALL_issue] = ',', [STALL_branch] = '>', [STALL_dependency] = '-', [STALL_shared] = '~', [STALL_memory] = '=',
    [STALL_barrier] = '|', [STALL_fetch] = '_', [STALL_launch] = '^', [STALL_register_bank] = ':', [STALL_unit] = '*',
    [STALL_memory_queue] = '+', [STALL_warp_limit] = '#'};
// clang-format on

typedef struct {
  VECTOR(IssueEvent) issues;
  size_t next; // the first issue that is not drawn yet
} WarpRow;

typedef struct {
  Arena *arena;
  WarpRow rows[ROW_LIMIT];
  size_t row_count;
  bool shared;                        // there are several applications
  uint64_t class_issues[CLASS_COUNT]; // of the whole run
  bool classes_drawn[CLASS_COUNT];
  bool stalls_drawn[STALL_COUNT];
  bool pairs_drawn;
} Picture;

static WarpRow *find_row(Picture *picture, const IssueEvent *event) {
  const IssueEvent *first = picture->row_count ? picture->rows[0].issues.items : event;
  if (event->sm != first->sm) return NULL;
  for (size_t i = 0; i < picture->row_count; i++) {
    const IssueEvent *known = picture->rows[i].issues.items;
    if (known->application != event->application) continue;
    if (known->launch != event->launch) return NULL;
    if (known->block == event->block && known->warp == event->warp) return &picture->rows[i];
  }
  return picture->row_count < ROW_LIMIT ? &picture->rows[picture->row_count++] : NULL;
}

static void record_issue(void *context, const IssueEvent *event) {
  Picture *picture = context;
  picture->shared |= event->application > 0;
  picture->class_issues[event->instruction->kind]++;
  WarpRow *row = find_row(picture, event);
  if (row && row->issues.count < ROW_ISSUE_LIMIT) *VECTOR_ADD(picture->arena, row->issues, 1) = *event;
}

static int by_scheduler(const void *left, const void *right) {
  const IssueEvent *a = ((const WarpRow *)left)->issues.items;
  const IssueEvent *b = ((const WarpRow *)right)->issues.items;
  if (a->scheduler != b->scheduler) return a->scheduler < b->scheduler ? -1 : 1;
  if (a->application != b->application) return a->application < b->application ? -1 : 1;
  if (a->block != b->block) return a->block < b->block ? -1 : 1;
  return (a->warp > b->warp) - (a->warp < b->warp);
}

static int or_unknown(char symbol) { return symbol ? symbol : '?'; }

static int draw_cell(Picture *picture, WarpRow *row, uint64_t cycle) {
  if (row->next == row->issues.count) return ' ';
  const IssueEvent *event = &row->issues.items[row->next];
  if (cycle < event->cycle) {
    if (cycle >= event->operands_cycle) return READY;
    if (!row->next) return ' ';
    picture->stalls_drawn[event->waited_for] = true;
    return or_unknown(stall_symbols[event->waited_for]);
  }
  int issued = 0;
  for (; row->next < row->issues.count && row->issues.items[row->next].cycle == cycle; row->next++) issued++;
  if (issued > 1) {
    picture->pairs_drawn = true;
    return '0' + issued;
  }
  picture->classes_drawn[event->instruction->kind] = true;
  return or_unknown(class_symbols[event->instruction->kind]);
}

// Names the instructions that a row has drawn from its issue `first` on.
static void list_issues(const Picture *picture, const WarpRow *row, size_t first, FILE *out) {
  for (size_t i = first; i < min64(row->next, first + LISTED_ISSUES); i++) {
    const IssueEvent *event = &row->issues.items[i];
    const Instruction *instruction = event->instruction;
    if (i == first) fprintf(out, "  block %" PRIu32 ", warp %" PRIu32 " issues:\n", event->block, event->warp);
    fprintf(out, "  %8" PRIu64 "  pc 0x%04" PRIx32 "  %s", event->cycle, instruction->pc,
            prose_label(picture->arena, instruction_text(event->kernel, instruction), TEXT_CHARACTERS));
    if (instruction->source_line) fprintf(out, ", line %" PRIu32, instruction->source_line);
    fputc('\n', out);
  }
  if (row->next > first + LISTED_ISSUES) fprintf(out, "  and %zu more\n", row->next - first - LISTED_ISSUES);
}

static void draw_panel(Picture *picture, uint64_t start, FILE *out) {
  fprintf(out, "\n%-*s", LABEL_WIDTH, picture->shared ? "sc app block warp" : "sched block  warp");
  for (uint64_t at = 0; at < PANEL_CYCLES; at += RULER_STEP)
    fprintf(out, "|%-*" PRIu64, at + RULER_STEP < PANEL_CYCLES ? RULER_STEP - 1 : 0, start + at);
  fputc('\n', out);
  size_t listed_from = picture->rows->next;
  for (size_t i = 0; i < picture->row_count; i++) {
    WarpRow *row = &picture->rows[i];
    const IssueEvent *first = row->issues.items;
    if (row->next == row->issues.count) continue;
    const char *scheduler =
        first->scheduler == ANY_SCHEDULER ? "-" : arena_printf(picture->arena, "%" PRIu32, first->scheduler);
    if (picture->shared)
      fprintf(out, "%2s %3" PRIu32 " %5" PRIu32 " %4" PRIu32 " ", scheduler, first->application, first->block,
              first->warp);
    else
      fprintf(out, "%5s %5" PRIu32 " %5" PRIu32 " ", scheduler, first->block, first->warp);
    for (uint64_t at = 0; at < PANEL_CYCLES && row->next < row->issues.count; at++)
      fputc(draw_cell(picture, row, start + at), out);
    fputc('\n', out);
  }
  list_issues(picture, picture->rows, listed_from, out);
}

// UINT64_MAX when all is drawn.
static uint64_t next_issue_cycle(const Picture *picture) {
  uint64_t cycle = UINT64_MAX;
  for (const WarpRow *row = picture->rows; row < picture->rows + picture->row_count; row++)
    if (row->next < row->issues.count) cycle = min64(cycle, row->issues.items[row->next].cycle);
  return cycle;
}

// Gives the cycle after the last one drawn.
static uint64_t draw_panels(Picture *picture, FILE *out) {
  uint64_t start = 0;
  for (size_t panel = 0; panel < PANEL_LIMIT && next_issue_cycle(picture) != UINT64_MAX; panel++) {
    uint64_t next = next_issue_cycle(picture);
    if (next >= start + PANEL_CYCLES) {
      fprintf(out, "\n(none of these warps issues in cycles %" PRIu64 " to %" PRIu64 ")\n", start, next - 1);
      start = next;
    }
    draw_panel(picture, start, out);
    start += PANEL_CYCLES;
  }
  return start;
}

static void write_legend(const Picture *picture, FILE *out) {
  fputs("A letter is an issue:\n", out);
  for (int symbol = '?'; symbol <= 'Z'; symbol++) {
    const char *names = "";
    for (size_t i = 0; i < CLASS_COUNT; i++)
      if (picture->classes_drawn[i] && or_unknown(class_symbols[i]) == symbol)
        names = arena_printf(picture->arena, "%s%s%s", names, *names ? ", " : "", class_names[i]);
    if (*names) fprintf(out, "  %c  %s\n", symbol, names);
  }
  if (picture->pairs_drawn) fputs("  2  a digit is that many instructions at once\n", out);
  fputs("Any other mark is a wait for:\n", out);
  for (size_t i = 0; i < STALL_COUNT; i++)
    if (picture->stalls_drawn[i])
      fprintf(out, "  %c  %s\n", or_unknown(stall_symbols[i]), shares_stall_meaning((Stall)i, picture->class_issues));
  fprintf(out, "  %c  a unit, or the warp's turn: its operands are ready\n", READY);
}

static const char *write_picture(void *context, const Program *programs, FILE *out) {
  (void)programs;
  Picture *picture = context;
  if (!picture->row_count) {
    fputs("No instruction was issued.\n", out);
    return "nothing, as no instruction was issued";
  }
  qsort(picture->rows, picture->row_count, sizeof(WarpRow), by_scheduler);
  // The legend stands first but lists only what is drawn, so the panels are drawn aside.
  size_t size = PANEL_LIMIT * (ROW_LIMIT + LISTED_ISSUES + 6) * 2 * (LABEL_WIDTH + PANEL_CYCLES);
  char *panels = arena_alloc(picture->arena, size, 1);
  FILE *aside = fmemopen(panels, size, "w");
  if (!aside) arena_fail(picture->arena);
  uint64_t end = draw_panels(picture, aside);
  fclose(aside);
  const char *extent = next_issue_cycle(picture) == UINT64_MAX
                           ? "up to their last issue"
                           : arena_printf(picture->arena, "cut after cycle %" PRIu64, end - 1);
  const char *note = arena_printf(picture->arena, "the first %zu warp%s of SM %" PRIu32 ", %s", picture->row_count,
                                  picture->row_count == 1 ? "" : "s", picture->rows[0].issues.items->sm, extent);
  fprintf(out, "This shows %s. A column is a cycle.\n\n", note);
  write_legend(picture, out);
  fputs(panels, out);
  return note;
}

Timeline picture_timeline(Arena *arena) {
  Picture *picture = arena_alloc(arena, 1, sizeof *picture);
  picture->arena = arena;
  return (Timeline){{.context = picture, .issued = record_issue}, write_picture};
}
