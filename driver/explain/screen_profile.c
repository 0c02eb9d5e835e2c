// What --profile adds to the screen: the warps' stalls, the hottest lines and instructions, and all findings.
#include "driver/explain/screen_text.h"

#include "analysis/table/prose.h"
#include "driver/explain/profile/source.h"
#include "sim/io/unicode.h"
#include <string.h>

enum { KERNELS_SHOWN = 3, LINES_SHOWN = 6, INSTRUCTIONS_SHOWN = 10, REASON_COLUMNS = 18 };
enum { PLACE_COLUMNS = 28, FILE_CHARACTERS = 20, STALL_COLUMNS = 30, NAME_CHARACTERS = 60 };
static const double LEAST_SHOWN = 0.005;
static const double LEAST_KERNEL = 0.05; // its share of the time, unless it is the first

const char screen_stalls_differ[] = "Warp stalls count every waiting warp, even while another issues. Issue slots "
                                    "count only a scheduler's idle cycles, "
                                    "under what the warp that ended them had waited for.";

static void print_warp_stalls(const Screen *screen) {
  const Cost *total = profile_total(screen->profile);
  fprintf(screen->out, "\nWarp stalls, as in Nsight Compute: what %.3g warps waited for, per issued instruction\n",
          ratio_of(cost_stalled(total), total->issued));
  WarpStall ranked[WARP_STALL_COUNT];
  cost_rank_stalls(total, ranked);
  for (size_t i = 0; i < WARP_STALL_COUNT; i++) {
    const WarpStallKind *kind = &warp_stall_kinds[ranked[i]];
    double share = ratio_of(total->stalls[ranked[i]], cost_stalled(total));
    if (share >= LEAST_SHOWN) screen_print_bar(screen, REASON_COLUMNS, kind->name, share, kind->meaning);
  }
  fputs("  ", screen->out);
  screen_print_wrapped(screen->out, 2, screen_stalls_differ, " ");
}

static const char *mean(const Screen *screen, uint64_t sum, uint64_t count) {
  return count ? TEXT(screen, "%.1f", ratio_of(sum, count)) : "";
}

static void print_heading(const Screen *screen, const char *title) {
  fprintf(screen->out, "  %-*s   time      issued lanes sectors passes  stalls\n", PLACE_COLUMNS - 1, title);
}

static void print_row(const Screen *screen, const char *place, const Cost *cost, const Cost *total) {
  const char *stalls = screen_main_stalls(screen, cost, 2);
  if (strlen(stalls) > STALL_COLUMNS) stalls = screen_main_stalls(screen, cost, 1);
  place = prose_label(screen->arena, place, PLACE_COLUMNS - 1);
  int padding = PLACE_COLUMNS - (int)min64(unicode_width(place), PLACE_COLUMNS);
  fprintf(screen->out, "  %s%*s%5.1f%% %11s %5s %7s %6s  %s\n", place, padding, "",
          100 * ratio_of(cost_time(cost), cost_time(total)), prose_count(screen->arena, cost->issued, ""),
          mean(screen, cost->lanes, cost->issued), mean(screen, cost->sectors, cost->requests),
          mean(screen, cost->passes, cost->shared_accesses), stalls);
}

static void print_lines(const Screen *screen, const RunKernel *kernel) {
  Sites lines = sites_by_time(screen->arena, sites_of_lines(screen->arena, kernel->code->sites));
  if (!lines.count) return;
  SourceLines source = source_read(screen->arena, screen->outcome, kernel);
  print_heading(screen, "line");
  for (const Site *line = lines.items; line < lines.items + min64(lines.count, LINES_SHOWN); line++) {
    print_row(screen, source_place(screen->arena, kernel->launch, line, FILE_CHARACTERS), &line->cost,
              &kernel->code->total);
    const char *text = source_line(source, line->line);
    text += strspn(text, " ");
    if (*text) fprintf(screen->out, "      %s\n", prose_label(screen->arena, text, SCREEN_COLUMNS - 7));
  }
  fputc('\n', screen->out);
}

static void print_instruction(const Screen *screen, const Site *site, const Cost *total) {
  const char *line = site->line ? TEXT(screen, " %4u", site->line) : "";
  print_row(screen, TEXT(screen, "0x%04x%s %s", site->pc, line, site->text), &site->cost, total);
}

// An access seldom waits itself, so the most wasteful one is shown even if it is not among the hottest.
static void print_instructions(const Screen *screen, const Code *code) {
  Sites sites = sites_by_time(screen->arena, code->sites);
  const Site *costliest = NULL;
  uint64_t most_waste = 0;
  print_heading(screen, sites.items->line ? "pc, line and instruction" : "pc and instruction");
  for (size_t i = 0; i < sites.count; i++) {
    uint64_t waste = cost_waste(&sites.items[i].cost);
    if (i < INSTRUCTIONS_SHOWN) print_instruction(screen, &sites.items[i], &code->total);
    if (waste <= most_waste) continue;
    most_waste = waste;
    costliest = i < INSTRUCTIONS_SHOWN ? NULL : &sites.items[i];
  }
  if (costliest) print_instruction(screen, costliest, &code->total);
}

static void print_kernels(const Screen *screen) {
  for (size_t i = 0; i < min64(screen->kernels.count, KERNELS_SHOWN); i++) {
    const RunKernel *kernel = &screen->kernels.items[i];
    if (!kernel->code->sites.count || (i && kernel->share < LEAST_KERNEL)) continue;
    fprintf(screen->out, "\nHottest in %s\n", prose_label(screen->arena, kernel->name, NAME_CHARACTERS));
    print_lines(screen, kernel);
    print_instructions(screen, kernel->code);
  }
  fputs("  Time is that of warps, and goes to the instruction that waits, not to the load that it waits for.\n"
        "  Active lanes, sectors of 32 bytes and passes through the banks are means per issue.\n",
        screen->out);
}

static void print_findings(const Screen *screen) {
  if (!screen->findings) return;
  fputs(screen->findings->count ? "\nFindings, by their gain\n" : "\nFindings: none\n", screen->out);
  for (size_t i = 0; i < screen->findings->count; i++)
    screen_print_finding(screen, TEXT(screen, "  %zu.", i + 1), &screen->findings->items[i]);
}

void screen_print_profile(const Screen *screen) {
  if (!screen->outcome->result.counters.warp_instructions) return;
  print_warp_stalls(screen);
  print_kernels(screen);
  print_findings(screen);
}
