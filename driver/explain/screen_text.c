#include "driver/explain/screen_text.h"

#include "analysis/table/prose.h"
#include "sim/io/unicode.h"
#include <assert.h>
#include <math.h>
#include <string.h>

enum { MARGIN = 11, BAR_COLUMNS = 20 };
static const double LEAST_NAMED = 0.05;

void screen_print_wrapped(FILE *out, int column, const char *text, const char *separator) {
  size_t room = (size_t)(SCREEN_COLUMNS - column);
  while (strlen(text) > room) {
    const char *end = strstr(text, separator);
    if (!end) break;
    for (const char *next; (next = strstr(end + 1, separator)) && (size_t)(next - text) <= room;) end = next;
    fprintf(out, "%.*s\n%*s", (int)(end - text), text, column, "");
    text = end + 1;
  }
  fprintf(out, "%s\n", text);
}

void screen_print_topic(const Screen *screen, const char *heading, const char *text) {
  fprintf(screen->out, "%-*s", MARGIN, heading);
  screen_print_wrapped(screen->out, MARGIN, unicode_printable(screen->arena, text), " ");
}

void screen_print_finding(const Screen *screen, const char *heading, const Finding *finding) {
  screen_print_topic(screen, heading, finding_headline(screen->arena, finding, screen->outcome->built.launches > 1));
  screen_print_topic(screen, "", finding_details(screen->arena, finding));
}

void screen_print_bar(const Screen *screen, int name_columns, const char *name, double share, const char *meaning) {
  static const char full[BAR_COLUMNS + 1] = "####################";
  int length = (int)lround(fmin(share, 1) * BAR_COLUMNS);
  int column =
      fprintf(screen->out, "  %-*s %5.1f%% %-*.*s ", name_columns, name, 100 * share, BAR_COLUMNS, length, full);
  screen_print_wrapped(screen->out, column, meaning, " ");
}

const char *screen_main_stalls(const Screen *screen, const Cost *cost, size_t count) {
  WarpStall ranked[WARP_STALL_COUNT];
  cost_rank_stalls(cost, ranked);
  Phrases reasons = {0};
  for (size_t i = 0; i < count; i++) {
    double share = ratio_of(cost->stalls[ranked[i]], cost_stalled(cost));
    if (share >= LEAST_NAMED)
      prose_add(screen->arena, &reasons, "%s %.0f%%", warp_stall_kinds[ranked[i]].name, 100 * share);
  }
  return prose_join(screen->arena, reasons, ", ");
}

const char *screen_counted(const Screen *screen, uint64_t count, const char *noun) {
  return prose_count(screen->arena, count, noun);
}

Value screen_metric(const Screen *screen, const char *name) {
  const Metric *metric = metric_find(name);
  assert(metric);
  return outcome_metric(screen->outcome, metric);
}
