// Every knob of the file stands in the job: beside the parameter that it gave, and in the list of those mapped or of
// those ignored.
#include "driver/job/import/job_text.h"

#include "driver/job/import/comments.h"
#include "sim/base/value.h"
#include "sim/kernel/kernel.h"
#include <string.h>

enum { NAME_LIMIT = 60, STAND_IN_WARPS = 8 };

static int64_t resident_warps(const Translation *translation) {
  const Translated *setting = translation->settings.items;
  while (strcmp(setting->param->name, "threads_per_sm") != 0) setting++;
  return setting->value.integer / WARP_LANES;
}

static void print_workloads(FILE *out, const Translation *translation, const ImportedTraces *traces) {
  for (size_t i = 0; i < traces->remarks.list.count; i++)
    comments_print_between(out, "# ", traces->remarks.list.items[i], "\n");
  if (!traces->paths.count) {
    comments_print_remarked(
        out, resident_warps(translation) >= STAND_IN_WARPS ? "workloads: [stream]" : "workloads: [chase]",
        "a stand-in; name a trace here, or with --workload");
    return;
  }
  comments_print_between(out, "workloads:\n  - path: \"", traces->paths.items[0], "\"\n");
  if (traces->paths.count > 1) comments_print_remarked(out, "    with:", "these share the GPU with it");
  for (size_t i = 1; i < traces->paths.count; i++)
    comments_print_between(out, "      - \"", traces->paths.items[i], "\"\n");
  comments_print_remarked(out, "parts: true", "results for each launch of each application");
}

// Lists the knobs that were ignored for `reason`, or without one those that were used.
static void print_knobs(FILE *out, Arena *arena, const Knobs *knobs, const char *reason) {
  size_t column = 0;
  for (const Knob *knob = knobs->items; knob < knobs->items + knobs->count; knob++) {
    if (reason != (knob->used ? NULL : translate_why_ignored(knob))) continue;
    const char *name = knob->earlier || !*knob->value
                           ? arena_printf(arena, "%.*s (line %zu)", NAME_LIMIT, knob->name, knob->line)
                           : arena_printf(arena, "%.*s", NAME_LIMIT, knob->name);
    comments_print_item(out, name, &column);
  }
  fputc('\n', out);
}

static void print_accounts(FILE *out, Arena *arena, const Knobs *knobs) {
  Words reasons = {0};
  fputs("\n# Knobs mapped:\n", out);
  print_knobs(out, arena, knobs, NULL);
  for (const Knob *knob = knobs->items; knob < knobs->items + knobs->count; knob++) {
    if (knob->used || !words_add_new(arena, &reasons, translate_why_ignored(knob))) continue;
    fprintf(out, "%s#   %s:\n", reasons.list.count == 1 ? "# Knobs ignored:\n" : "", translate_why_ignored(knob));
    print_knobs(out, arena, knobs, translate_why_ignored(knob));
  }
}

void job_text_print(FILE *out, Arena *arena, const Knobs *knobs, const Translation *translation,
                    const ImportedTraces *traces) {
  comments_print_between(out, "# A warpfarm job, imported from MacSim's ", knobs->path, "\n");
  fputs("# It has that GPU's sizes and clocks, but the timing model is warpfarm's, so cycles will differ.\n", out);
  if (knobs->foreign_syntax) fputs("# The file has '=' or tabs before values. MacSim itself takes only spaces.\n", out);
  fputc('\n', out);
  print_workloads(out, translation, traces);
  comments_print_remarked(out, arena_printf(arena, "arch: %s", translation->arch), translation->arch_remark);
  fputs("set:\n", out);
  for (size_t i = 0; i < translation->settings.count; i++) {
    const Translated *setting = &translation->settings.items[i];
    char buffer[VALUE_TEXT_SIZE];
    comments_print_remarked(out,
                            arena_printf(arena, "  %s: %s", setting->param->name, value_text(setting->value, buffer)),
                            setting->remark);
  }
  print_accounts(out, arena, knobs);
}
