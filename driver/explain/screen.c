// The facts of the screen. Lists show only their largest entries and sum up the rest, which keeps the whole within one
// screen for any kernel.
#include "driver/explain/screen_text.h"

#include "analysis/table/prose.h"
#include "driver/explain/shares.h"
#include "sim/base/bits.h"
#include "sim/io/unicode.h"
#include <inttypes.h>
#include <math.h>

enum { STALLS_SHOWN = 5, UNITS_SHOWN = 5, KERNELS_SHOWN = 8, REASONS_SHOWN = 3 };
enum { NAME_COLUMNS = 13, KERNEL_NAME_CHARACTERS = 66 };
static const double LEAST_SHOWN = 0.005;

static double figure(const Screen *screen, const char *name) { return value_as_real(screen_metric(screen, name)); }

static const char *bytes(const Screen *screen, uint64_t count) {
  if (count < 1000000) return TEXT(screen, "%.0f kB", ceil((double)count / 1e3));
  return TEXT(screen, "%.1f MB", (double)count / 1e6);
}

const char *screen_title(const Screen *screen) {
  const Arch *arch = screen->arch;
  return TEXT(screen, "%s on %s%s%s", screen->outcome->point->mix->name, arch->name, *arch->title ? ": " : "",
              arch->title);
}

static void print_best_finding(const Screen *screen) {
  if (!screen->findings || !screen->findings->count) return;
  screen_print_finding(screen, "Finding", screen->findings->items);
  size_t others = screen->findings->count - 1;
  if (others)
    screen_print_topic(screen, "",
                       TEXT(screen, "%s has %s.", screen->lists_findings ? "The profile below" : "--profile",
                            screen_counted(screen, others, "more finding")));
  fputc('\n', screen->out);
}

static void print_kernel_values(const Screen *screen) {
  const Point *point = screen->outcome->point;
  const char *values = "";
  for (size_t i = 0; i < point->mix->param_count; i++) {
    const KernelParam *param = &point->mix->params[i];
    Value value = point_get(point, (Binding){.kernel = param});
    char buffer[VALUE_TEXT_SIZE];
    if (value.kind != VALUE_MISSING) values = TEXT(screen, "%s %s=%s", values, param->name, value_text(value, buffer));
  }
  if (*values) screen_print_topic(screen, "Kernel", values + 1);
}

static void print_result(const Screen *screen) {
  const Result *result = &screen->outcome->result;
  const Machine *machine = &screen->outcome->point->machine;
  screen_print_topic(screen, "Result",
                     TEXT(screen, "%s, or %.2f us at %g MHz; %" PRIu32 " of %s had work",
                          screen_counted(screen, result->cycles, "cycle"), figure(screen, "time_us"),
                          machine->clock_mhz, result->sms_used, screen_counted(screen, (uint64_t)machine->sms, "SM")));
  screen_print_topic(screen, "",
                     TEXT(screen, "%s, %s",
                          screen_counted(screen, result->counters.warp_instructions, "warp instruction"),
                          screen_counted(screen, result->counters.thread_instructions, "thread instruction")));
  if (result->predicted_instructions)
    screen_print_topic(screen, "",
                       TEXT(screen, "an estimate: %.2g%% of the instructions were simulated, and the rest predicted",
                            fmin(100 * figure(screen, "simulated_share"), 99)));
  if (!result->counters.warp_instructions) return;
  screen_print_topic(screen, "IPC",
                     TEXT(screen, "warp IPC per SM %.2f (peak %g); thread IPC per SM %.1f; warp IPC per GPU %.2f",
                          figure(screen, "ipc"), figure(screen, "max_ipc"), figure(screen, "ops_per_clock"),
                          figure(screen, "gpu_ipc")));
}

// One line for each, if there are several.
static void print_applications(const Screen *screen) {
  const Mix *mix = screen->outcome->point->mix;
  for (size_t i = 0; mix->app_count > 1 && i < mix->app_count; i++) {
    AppTotals totals = outcome_app_totals(screen->outcome, i);
    screen_print_topic(screen, TEXT(screen, "App %zu", i),
                       TEXT(screen, "%s: %s on %s; %s; warp IPC %.2f", mix->apps[i].name,
                            screen_counted(screen, totals.cycles, "cycle"),
                            screen_counted(screen, totals.sms_used, "SM"),
                            screen_counted(screen, totals.warp_instructions, "warp instruction"),
                            (double)totals.warp_instructions / (double)max64(totals.cycles, 1)));
  }
}

static void print_memory(const Screen *screen) {
  const Counters *counters = &screen->outcome->result.counters;
  uint64_t copied = counters->tma_load_bytes + counters->tma_store_bytes;
  if (!counters->l1_load_sectors && !counters->l1_store_sectors && !copied) return;
  const char *text = "";
  double latency = figure(screen, "load_latency");
  double l1 = figure(screen, "l1_hit_rate");
  double l2 = figure(screen, "l2_hit_rate");
  if (!isnan(latency)) text = TEXT(screen, "mean load %.0f cycles; ", latency);
  if (!isnan(l1)) text = TEXT(screen, "%sL1 hits %.0f%%; ", text, 100 * l1);
  if (!isnan(l2)) text = TEXT(screen, "%sL2 hits %.0f%%; ", text, 100 * l2);
  screen_print_topic(screen, "Memory",
                     TEXT(screen, "%sDRAM %s read, %s written", text, bytes(screen, counters->dram_read_bytes),
                          bytes(screen, counters->dram_write_bytes)));
  if (copied)
    screen_print_topic(screen, "",
                       TEXT(screen, "bulk copies %s to shared memory, %s from it",
                            bytes(screen, counters->tma_load_bytes), bytes(screen, counters->tma_store_bytes)));
}

static void print_occupancy(const Screen *screen) {
  static const char *const resources[LIMIT_COUNT] = {[LIMIT_THREADS] = "threads",
                                                     [LIMIT_BLOCKS] = "block slots",
                                                     [LIMIT_REGISTERS] = "registers",
                                                     [LIMIT_SHARED] = "shared memory"};
  const Outcome *outcome = screen->outcome;
  const Occupancy *occupancy = &outcome->result.occupancy;
  const Kernel *kernel = outcome_longest_kernel(screen->outcome);
  const char *grid = TEXT(screen, "%s of %s", screen_counted(screen, outcome_longest_blocks(outcome), "block"),
                          screen_counted(screen, kernel->warps, "warp"));
  if (outcome->built.launches > 1)
    grid = TEXT(screen, "%s, in the longest of %zu launches: %s", grid, outcome->built.launches,
                prose_label(screen->arena, kernels_readable_name(screen->arena, kernel->name), 24));
  screen_print_topic(screen, "Grid", grid);
  screen_print_topic(screen, "Occupancy",
                     TEXT(screen, "%.0f%% possible, limited by %s; %.0f%% achieved", 100 * figure(screen, "occupancy"),
                          resources[occupancy->limit], 100 * figure(screen, "achieved_occupancy")));
  const char *room = TEXT(screen, "an SM holds %s:", screen_counted(screen, occupancy->blocks, "block"));
  for (size_t limit = 0, shown = 0; limit < LIMIT_COUNT; limit++)
    if (occupancy->blocks_by_limit[limit] != UINT32_MAX)
      room = TEXT(screen, "%s%s %s %" PRIu32, room, shown++ ? "," : " by", resources[limit],
                  occupancy->blocks_by_limit[limit]);
  screen_print_topic(screen, "", room);
  if (shares_warp_limit_binds(outcome))
    screen_print_topic(screen, "",
                       TEXT(screen, "warp_limit lets only %s of an SM issue",
                            screen_counted(screen, (uint64_t)outcome->point->machine.warp_limit, "warp")));
}

static void print_bar(const Screen *screen, const char *name, double share, const char *meaning) {
  screen_print_bar(screen, NAME_COLUMNS, name, share, meaning);
}

static void print_warp_stalls(const Screen *screen) {
  if (!screen->profile || !cost_stalled(profile_total(screen->profile))) return;
  const Cost *total = profile_total(screen->profile);
  screen_print_topic(screen, "Warps", TEXT(screen, "stall on %s", screen_main_stalls(screen, total, REASONS_SHOWN)));
}

static void print_kernels(const Screen *screen) {
  if (screen->outcome->built.launches == screen->outcome->built.count) return;
  fputs("\nKernels: their share of the time, their launches, and the number of the longest\n", screen->out);
  double rest = 1;
  for (size_t i = 0; i < min64(screen->kernels.count, KERNELS_SHOWN); i++) {
    const RunKernel *kernel = &screen->kernels.items[i];
    const char *name = kernel->name;
    if (screen->outcome->built.count > 1) name = TEXT(screen, "app %" PRIu32 ": %s", kernel->application, name);
    fprintf(screen->out, "  %5.1f%% %7zu x  %-7s %s\n", 100 * kernel->share, kernel->launches,
            TEXT(screen, "#%zu", kernel_number(kernel->launch, kernel->longest)),
            prose_label(screen->arena, name, KERNEL_NAME_CHARACTERS));
    rest -= kernel->share;
  }
  if (screen->kernels.count > KERNELS_SHOWN)
    fprintf(screen->out, "  %5.1f%% %18s %s\n", 100 * fabs(rest), "",
            screen_counted(screen, screen->kernels.count - KERNELS_SHOWN, "other kernel"));
}

static void print_slots(const Screen *screen, const Shares *shares) {
  fputs("\nIssue slots: what the schedulers did, or waited for, while their SM held a block\n", screen->out);
  print_bar(screen, "issued", shares->issued, "at least one instruction");
  double rest = 0;
  for (size_t i = 0; i < STALL_COUNT; i++) {
    const Share *stall = &shares->stalls[i];
    if (i < STALLS_SHOWN && stall->share >= LEAST_SHOWN)
      print_bar(screen, stall->name, stall->share, stall->meaning);
    else
      rest += stall->share;
  }
  if (rest >= 0.0005) print_bar(screen, "other", rest, "all smaller causes");
}

static void print_units(const Screen *screen, const Shares *shares) {
  size_t shown = 1;
  while (shown < UNITS_SHOWN && shares->units[shown].share >= LEAST_SHOWN) shown++;
  double next = shares->units[shown].share;
  fprintf(screen->out, "\nUnits: how busy each was, of its peak (%s)\n",
          next > 0 ? TEXT(screen, "the others at most %.1f%%", ceil(1000 * next) / 10) : "the others idle");
  for (size_t i = 0; i < shown; i++)
    print_bar(screen, shares->units[i].name, shares->units[i].share, shares->units[i].meaning);
}

void screen_print_facts(const Screen *screen) {
  fprintf(screen->out, "%s\n\n", unicode_printable(screen->arena, screen_title(screen)));
  print_best_finding(screen);
  print_kernel_values(screen);
  print_result(screen);
  if (!screen->outcome->result.counters.warp_instructions) return;
  print_applications(screen);
  print_memory(screen);
  print_occupancy(screen);
  print_warp_stalls(screen);
  print_kernels(screen);
  Shares shares = shares_rank(&screen->outcome->result);
  print_slots(screen, &shares);
  print_units(screen, &shares);
}
