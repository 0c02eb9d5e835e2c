#include "driver/explain/profile/kernels.h"

#include "analysis/table/prose.h"
#include <assert.h>
#include <stdlib.h>
#include <string.h>

static void cut_parameters(char *name) {
  size_t length = strlen(name);
  if (!length || name[length - 1] != ')') return;
  for (size_t depth = 0; length--;) {
    depth += name[length] == ')';
    if (name[length] != '(' || --depth) continue;
    if (length) name[length] = '\0';
    return;
  }
}

const char *kernels_readable_name(Arena *arena, const char *name) {
  const char *demangled = prose_demangled(arena, name);
  if (demangled == name) return name;
  char *readable =
      arena_printf(arena, "%s", demangled + (strncmp(demangled, "void ", strlen("void ")) ? 0 : strlen("void ")));
  cut_parameters(readable);
  return readable;
}

static int largest_first(const void *left, const void *right) {
  const RunKernel *a = left;
  const RunKernel *b = right;
  if (a->cycles != b->cycles) return a->cycles < b->cycles ? 1 : -1;
  if (a->application != b->application) return a->application < b->application ? -1 : 1;
  return (a->longest > b->longest) - (a->longest < b->longest);
}

static void add_application(Arena *arena, const Outcome *outcome, uint32_t application, RunKernels *kernels) {
  const Program *program = &outcome->built.programs[application];
  const Part *parts = outcome_app_parts(outcome, application);
  Map places = {0};
  for (size_t i = 0; i < program->count; i++) {
    uint64_t *place = map_slot(arena, &places, map_key(program->launches[i].name));
    if (!*place) {
      *VECTOR_ADD(arena, *kernels, 1) = (RunKernel){.application = application, .longest = i};
      *place = kernels->count;
    }
    assert(*place <= kernels->count && kernels->items);
    RunKernel *kernel = &kernels->items[*place - 1];
    kernel->launches++;
    kernel->cycles += parts[i].cycles;
    if (parts[i].cycles > parts[kernel->longest].cycles) kernel->longest = i;
    kernel->launch = &program->launches[kernel->longest];
  }
}

RunKernels kernels_rank(Arena *arena, const Outcome *outcome, Profile *profile) {
  RunKernels kernels = {0};
  uint64_t cycles = 0;
  for (uint32_t app = 0; app < outcome->built.count; app++) add_application(arena, outcome, app, &kernels);
  for (size_t i = 0; i < kernels.count; i++) cycles += kernels.items[i].cycles;
  for (size_t i = 0; i < kernels.count; i++) {
    RunKernel *kernel = &kernels.items[i];
    kernel->name = kernels_readable_name(arena, kernel->launch->name);
    kernel->share = ratio_of(kernel->cycles, max64(cycles, 1));
    if (profile) kernel->code = profile_kernel(profile, kernel->application, kernel->launch->name);
  }
  if (kernels.count) qsort(kernels.items, kernels.count, sizeof(RunKernel), largest_first);
  return kernels;
}
