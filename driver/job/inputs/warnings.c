// One warning for each way in which a workload's results may mislead.
#include "driver/job/inputs/warnings.h"

#include "sim/machine/machine.h"
#include "sim/workload/sass/opcode.h"
#include <string.h>

enum { NAMED_LIMIT = 8 };

// The opcodes that carry `flag`, without their modifiers, or NULL if none does.
static const char *list_opcodes(Arena *arena, const Program *program, uint32_t flag) {
  Words seen = {0};
  const char *list = NULL;
  for (const Kernel *kernel = program->launches; kernel < program->launches + program->count; kernel++)
    for (uint32_t i = 0; i < kernel->instruction_count; i++) {
      if (!(kernel->instructions[i].flags & flag)) continue;
      const char *label = kernel->labels + kernel->instructions[i].label, *mechanism = opcode_approximation(label);
      const char *opcode = arena_printf(arena, "%.*s", (int)strcspn(label, "."), label);
      if (!words_add_new(arena, &seen, opcode)) continue;
      if (seen.list.count > NAMED_LIMIT) return arena_printf(arena, "%s and more", list);
      if (mechanism) opcode = arena_printf(arena, "%s (%s)", opcode, mechanism);
      list = list ? arena_printf(arena, "%s, %s", list, opcode) : opcode;
    }
  return list;
}

static const char *describe_cut(Arena *arena, const Kernel *kernel) {
  bool lacks_blocks = kernel->blocks < kernel->grid_blocks;
  if (!lacks_blocks && !kernel->cut_warps) return NULL;
  const char *blocks =
      arena_printf(arena, "holds only %u of its grid's %u blocks", kernel->blocks, kernel->grid_blocks);
  const char *warps = arena_printf(arena, "has warps that never exit (%u)", kernel->cut_warps);
  const char *signs = !kernel->cut_warps ? blocks
                      : !lacks_blocks    ? warps
                                         : arena_printf(arena, "%s and %s", blocks, warps);
  return arena_printf(arena, "%s, so the trace may be cut off", signs);
}

static bool has_broken_clusters(const Kernel *kernel) { return kernel->cluster_blocks && !kernel->cluster_size; }

// A cut is the likely cause of broken clusters, so the two share a warning.
static const char *describe_clusters(Arena *arena, const Kernel *kernel) {
  if (!has_broken_clusters(kernel)) return NULL;
  const char *cut = describe_cut(arena, kernel);
  return arena_printf(
      arena, "has block clusters of %u that are too large or not whole, so its blocks are placed one by one%s%s",
      kernel->cluster_blocks, cut ? "; it " : "", cut ? cut : "");
}

static const char *describe_other_cut(Arena *arena, const Kernel *kernel) {
  return has_broken_clusters(kernel) ? NULL : describe_cut(arena, kernel);
}

typedef const char *Describer(Arena *arena, const Kernel *kernel);

// Describes the first launch that has the trouble, and counts the others. NULL if none has it.
static const char *describe_launches(Arena *arena, const Program *program, Describer *describe) {
  const char *text = NULL;
  size_t others = 0;
  for (size_t i = 0; i < program->count; i++) {
    const char *trouble = program->launches[i].instruction_count ? describe(arena, &program->launches[i]) : NULL;
    others += trouble && text;
    if (trouble && !text) text = arena_printf(arena, "launch %zu %s", i + 1, trouble);
  }
  return others ? arena_printf(arena, "%s; likewise %zu more", text, others) : text;
}

// All that runs in a simpler way than on a GPU, or NULL.
static const char *describe_approximations(Arena *arena, const Program *program) {
  const char *clusters = describe_launches(arena, program, describe_clusters);
  const char *opcodes = list_opcodes(arena, program, FLAG_UNMODELLED);
  if (!opcodes) return clusters;
  return arena_printf(arena,
                      "the trace or the model lacks what these need, so they are approximated and times may be far "
                      "off; counted in unmodelled_instructions: %s%s%s",
                      opcodes, clusters ? "; " : "", clusters ? clusters : "");
}

static void add_warning(Arena *arena, Words *warnings, const char *name, const char *text) {
  if (text) words_add(arena, warnings, arena_printf(arena, "%s: %s", name, text));
}

void warnings_add_workload(Arena *arena, Words *warnings, const char *name, const Workload *workload) {
  for (size_t i = 0; i < workload->warnings.count; i++) words_add(arena, warnings, workload->warnings.items[i]);
  for (size_t i = 0; i < workload->param_count; i++)
    if (machine_find_param(workload->params[i].name))
      words_add(arena, warnings,
                arena_printf(arena, "%s has its own parameter '%s', which hides the machine's", name,
                             workload->params[i].name));
  const Program *program = &workload->program;
  const char *unknown = list_opcodes(arena, program, FLAG_UNKNOWN);
  if (unknown)
    words_add(arena, warnings,
              arena_printf(arena, "%s: unknown opcodes run as integer ones, counted in unknown_instructions: %s", name,
                           unknown));
  add_warning(arena, warnings, name, describe_approximations(arena, program));
  add_warning(arena, warnings, name, describe_launches(arena, program, describe_other_cut));
}

// A workload with unmodelled instructions has had its warning already.
bool warnings_of_waits(const Outcome *outcome, Error *warning) {
  const Counters *counters = &outcome->result.counters;
  if (outcome->result.status != STATUS_OK || !counters->approximated_waits || counters->unmodelled_instructions)
    return false;
  error_format(warning,
               "%s: an mbarrier lacks its set-up or a wait, so its phases are approximated and times may be far off; "
               "counted in approximated_waits",
               outcome->point->mix->name);
  return true;
}

bool warnings_of_length(const Outcome *outcome, Error *warning) {
  const uint64_t long_instructions = 20000000; // a few seconds
  const Machine *machine = &outcome->point->machine;
  if (outcome->result.status != STATUS_OK || machine->extrapolate ||
      outcome->result.counters.warp_instructions < long_instructions ||
      !simulate_may_extrapolate(machine, outcome->built.programs, outcome->built.count))
    return false;
  error_format(warning, "%s is long; with extrapolate=1, what repeats in it is predicted and not simulated",
               outcome->point->mix->name);
  return true;
}

static bool has_several_streams(const App *app) {
  const Program *program = &app->workload->program;
  if (app->needs) return app->needs->traits & IF_STREAMS;
  if (!app->launches) return program_has_several_streams(program);
  for (size_t i = 1; i < app->launch_count && program->count; i++)
    if (program->launches[app->launches[i] - 1].cuda_stream != program->launches[*app->launches - 1].cuda_stream)
      return true;
  return false;
}

void warnings_add_streams(Arena *arena, Words *warnings, const Mix *workloads, size_t count) {
  Words names = {0};
  for (const Mix *mix = workloads; mix < workloads + count; mix++)
    for (const App *app = mix->apps; app < mix->apps + mix->app_count; app++)
      if (has_several_streams(app)) words_add(arena, &names, app->name);
  if (!names.list.count) return;
  const char *who = names.list.items[0];
  if (names.list.count > 1) who = arena_printf(arena, "%s and %zu more", who, names.list.count - 1);
  words_add(arena, warnings,
            arena_printf(
                arena, "%s: launches on different CUDA streams are serialised; stream_overlap=1 lets them run together",
                who));
}
