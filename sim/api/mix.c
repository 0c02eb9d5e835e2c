// Parameters are matched to each kernel by name whenever they are needed. The lists are short, and so no second table
// has to agree with them.
#include "sim/api/mix.h"

#include <assert.h>
#include <string.h>

static const KernelParam *find_param(const KernelParam *params, size_t count, const char *name) {
  for (size_t i = 0; i < count; i++)
    if (!strcmp(params[i].name, name)) return &params[i];
  return NULL;
}

Mix mix_make(Arena *arena, const char *name, const App *apps, size_t app_count) {
  assert(app_count >= 1 && app_count <= APPLICATION_LIMIT);
  VECTOR(KernelParam) params = {0};
  VECTOR(Value) defaults = {0};
  for (const App *app = apps; app < apps + app_count; app++)
    for (size_t i = 0; i < app->workload->param_count; i++) {
      const KernelParam *own = &app->workload->params[i];
      const KernelParam *earlier = find_param(params.items, params.count, own->name);
      if (!earlier) {
        *VECTOR_ADD(arena, params, 1) = *own;
        *VECTOR_ADD(arena, defaults, 1) = own->is_macro ? (Value){.kind = VALUE_MISSING} : own->fallback;
      } else if (own->is_macro || value_compare(earlier->fallback, own->fallback)) {
        defaults.items[earlier - params.items] = (Value){.kind = VALUE_MISSING};
      }
    }
  return (Mix){.name = name,
               .apps = apps,
               .app_count = app_count,
               .params = params.items,
               .defaults = defaults.items,
               .param_count = params.count};
}

Binding mix_bind(const Mix *mix, const char *name) {
  const KernelParam *kernel = find_param(mix->params, mix->param_count, name);
  return (Binding){.kernel = kernel, .machine = kernel ? NULL : machine_find_param(name)};
}

void mix_offer_names(const Mix *mix, Suggestion *suggestion) {
  for (size_t i = 0; i < mix->param_count; i++) suggestion_offer(suggestion, mix->params[i].name);
  for (size_t i = 0; i < machine_param_count; i++) suggestion_offer(suggestion, machine_params[i].name);
}

bool mix_require(const Mix *mix, const char *name, Binding *binding, Error *error) {
  *binding = mix_bind(mix, name);
  if (binding->kernel || binding->machine) return true;
  Suggestion suggestion = {.typed = name};
  mix_offer_names(mix, &suggestion);
  error_format(error, "unknown parameter '%s'", name);
  if (!error_suggest(error, &suggestion))
    error_append(error, ": neither the machine nor %s has it; see 'warpfarm list params'", mix->name);
  return false;
}

bool mix_blame(const Mix *mix, const App *app, Error *error) {
  if (mix->app_count > 1 && !error->out_of_memory) error_append(error, " (in %s)", app->name);
  return false;
}

bool mix_check(const Mix *mix, Binding binding, Value value, Error *error) {
  if (binding.machine) return machine_check(binding.machine, value, error);
  assert(binding.kernel);
  for (const App *app = mix->apps; app < mix->apps + mix->app_count; app++) {
    const Workload *workload = app->workload;
    const KernelParam *own = find_param(workload->params, workload->param_count, binding.kernel->name);
    if (own && !workload_check(workload, (size_t)(own - workload->params), value, error))
      return mix_blame(mix, app, error);
  }
  return true;
}

// The copies before a launch that is left out go to the next that is chosen.
Program app_choose_launches(const App *app, Arena *arena, Program whole) {
  if (!app->launches) return whole;
  Program program = whole;
  Kernel *chosen = arena_alloc(arena, app->launch_count, sizeof *chosen);
  const HostCopy *copies = whole.launches->copies;
  for (size_t i = 0; i < app->launch_count; i++) {
    chosen[i] = whole.launches[app->launches[i] - 1];
    chosen[i].chosen_number = (uint32_t)app->launches[i];
    program.touched_pages = chosen[i].touched_pages;
    if (!copies) continue;
    chosen[i].copy_count += (size_t)(chosen[i].copies - copies);
    chosen[i].copies = copies;
    copies += chosen[i].copy_count;
  }
  program.launches = chosen;
  program.count = app->launch_count;
  return program;
}
