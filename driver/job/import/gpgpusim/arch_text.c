// Each option of the files stands beside a parameter that it gave, or in the list of what was not carried over.
#include "driver/job/import/gpgpusim/arch_text.h"

#include "driver/job/import/comments.h"
#include "sim/base/bits.h"
#include <fnmatch.h>

enum { PATTERN_LIMIT = 10, NAME_LIMIT = 60 };

typedef struct {
  const char *reason;
  const char *patterns[PATTERN_LIMIT]; // as in the shell
} Omission;

// The first match wins.
static const Omission omissions[] = {
    {"Tensor cores run at the base's rate for each shape, and other special units as on the base",
     {"*tensor*", "*tesnor*", "-specialized_unit_*", "*_spec_op_*"}},
    {"Power has a model of its own", {"*power*", "*wattch*", "-steady_*", "*clock_gated*"}},
    {"These steer the simulator, its output or its CUDA runtime",
     {"-gpgpu_ptx_*", "*_stat", "*_stats", "-visualizer*", "-trace_*", "*size_limit", "-gpgpu_runtime_*",
      "-gpgpu_max_c*", "*resources_limitation", "*occupancy_sm_number"}},
    {"warpfarm has no operand collectors or pipeline registers",
     {"*operand_collector*", "*pipeline_widths", "*reg_file*", "*simd_model"}},
    {"The interconnect is a crossbar with the base's queues",
     {"-icnt_*", "-network_mode", "-inter_config*", "*ejection*"}},
    {"DRAM's scheduling and the mapping of addresses are warpfarm's", {"*dram*", "*mem_addr*", "*partition_indexing"}},
    {"Code and constants are fetched as on the base, and textures use L1", {"*:il1", "*inst_*", "*const_*", "*tex*"}},
    {"L1 and shared memory work as on the base", {"*shmem*", "*l1*", "*coalesce*"}},
    {"warpfarm has no counterpart", {"*"}},
};

// NULL if all of the option is in the arch. Options with one reason give the same text.
static const char *why_lost(const Options *options, const Option *option) {
  if (options_find(options, option->name) != option) return "A later option of the same name counts";
  if (option->loss || option->used) return option->loss;
  for (const Omission *omission = omissions;; omission++)
    for (size_t i = 0; i < PATTERN_LIMIT && omission->patterns[i]; i++)
      if (!fnmatch(omission->patterns[i], option->name, 0) || omission == &omissions[LENGTH(omissions) - 1])
        return omission->reason;
}

static size_t print_losses(FILE *out, Arena *arena, const Options *options) {
  Words reasons = {0};
  size_t *reason_of = arena_alloc(arena, options->count, sizeof *reason_of), lost = 0;
  for (size_t i = 0; i < options->count; i++) {
    const char *reason = why_lost(options, &options->items[i]);
    reason_of[i] = reason ? words_add(arena, &reasons, reason) : SIZE_MAX;
    lost += reason != NULL;
  }
  if (lost) fputs("\n# Not carried over, or only in part:\n", out);
  for (size_t reason = 0; reason < reasons.list.count; reason++) {
    size_t column = 0;
    fprintf(out, "#   %s:\n", reasons.list.items[reason]);
    for (size_t i = 0; i < options->count; i++)
      if (reason_of[i] == reason)
        comments_print_item(out, arena_printf(arena, "%.*s", NAME_LIMIT, options->items[i].name), &column);
    fputc('\n', out);
  }
  return lost;
}

size_t arch_text_print(FILE *out, Arena *arena, const Options *options, const ImportedArch *arch) {
  const char *first = options->items->path, *last = options->items[options->count - 1].path;
  comments_print_between(out, "# A warpfarm arch, imported from ", first, "");
  if (last != first) comments_print_between(out, " and ", last, "");
  fputs("\n# It has that GPU's sizes and clocks, but the timing model is warpfarm's, so cycles will differ.\n\n", out);
  comments_print_remarked(out, arena_printf(arena, "base: %s", arch->base.name), arch->base_remark);
  fprintf(out, "title: imported from GPGPU-Sim, based on %s\n", arch->base.name);
  for (size_t i = 0; i < arch->settings.count; i++) {
    const Translated *setting = &arch->settings.items[i];
    char buffer[VALUE_TEXT_SIZE];
    const char *line = arena_printf(arena, "%s: %s", setting->param->name, value_text(setting->value, buffer));
    comments_print_remarked(out, line, setting->remark);
  }
  return print_losses(out, arena, options);
}
