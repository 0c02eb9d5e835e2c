// Parameters are matched to each kernel by name whenever they are needed: the lists are short, and so no second table
// has to agree with them.
#include "driver/job/application.h"

#include "sim/base/bits.h"
#include <string.h>

// Its index, or `count`.
static size_t find_param(const KernelParam *params, size_t count, const char *name) {
  size_t index = 0;
  while (index < count && strcmp(params[index].name, name) != 0) index++;
  return index;
}

static bool check_launches(const Values *launches, size_t count, Error *error) {
  int64_t previous = 0;
  for (uint64_t i = 0; i < launches->count; i++) {
    Value launch = values_at(launches, i);
    char text[VALUE_TEXT_SIZE];
    if (launch.kind != VALUE_INTEGER || launch.integer < 1 || (uint64_t)launch.integer > count)
      return error_set(error, "there is no launch %s: the workload has launches 1..%zu", value_text(launch, text),
                       count);
    if (launch.integer <= previous) return error_set(error, "launches must be listed in rising order, each once");
    previous = launch.integer;
  }
  return true;
}

bool application_finish(Arena *arena, Application *application, Error *error) {
  VECTOR(KernelParam) params = {0};
  for (size_t i = 0; i < application_count(application); i++) {
    const Application *one = application_at(application, i);
    const Workload *workload = one->workload;
    if (!check_launches(&one->launches, workload->source ? 1 : workload->program.count, error))
      return error_from(error, one->place);
    for (size_t own = 0; own < workload->param_count; own++) {
      const KernelParam *param = &workload->params[own];
      size_t index = find_param(params.items, params.count, param->name);
      if (index == params.count) *VECTOR_ADD(arena, params, 1) = *param;
    }
  }
  application->params = params.items;
  application->param_count = params.count;
  return true;
}

int32_t application_find_param(const Application *application, const char *name) {
  size_t index = find_param(application->params, application->param_count, name);
  return index < application->param_count ? (int32_t)index : -1;
}

// Says which application the error is about, where there is a choice.
static bool blame(const Application *application, size_t number, Error *error) {
  if (application->with.count && !error->out_of_memory)
    error_append(error, " (in %s)", application_at(application, number)->own_name);
  return false;
}

bool application_check(const Application *application, size_t index, Value value, Error *error) {
  for (size_t i = 0; i < application_count(application); i++) {
    const Workload *workload = application_at(application, i)->workload;
    size_t own = find_param(workload->params, workload->param_count, application->params[index].name);
    if (own < workload->param_count && !workload_check(workload, own, value, error))
      return blame(application, i, error);
  }
  return true;
}

Value application_common_default(const Application *application, size_t index) {
  const KernelParam *param = &application->params[index];
  for (size_t i = 0; i < application_count(application); i++) {
    const Workload *workload = application_at(application, i)->workload;
    size_t own = find_param(workload->params, workload->param_count, param->name);
    if (own < workload->param_count && value_compare(workload->params[own].fallback, param->fallback))
      return (Value){.kind = VALUE_MISSING};
  }
  return param->fallback;
}

static bool choose_launches(const Application *one, Arena *arena, Program *program, Error *error) {
  size_t count = one->launches.count;
  if (!count) return true;
  Kernel *chosen = arena_alloc(arena, count, sizeof *chosen);
  if (!chosen) return error_memory(error);
  for (size_t i = 0; i < count; i++) chosen[i] = program->launches[application_launch(one, i) - 1];
  *program = (Program){.launches = chosen, .count = count};
  return true;
}

bool application_build(const Application *application, const Value *values, Arena *arena, Programs *built,
                       Error *error) {
  built->count = built->launches = 0;
  for (size_t i = 0; i < application_count(application); i++) {
    const Application *one = application_at(application, i);
    const Workload *workload = one->workload;
    Value own[workload->param_count + 1];
    // The list opens with the first application's parameters.
    for (size_t j = 0; i && j < workload->param_count; j++)
      own[j] = values[find_param(application->params, application->param_count, workload->params[j].name)];
    Program *program = &built->programs[i];
    if (!workload_build(workload, i ? own : values, arena, program, error) ||
        !choose_launches(one, arena, program, error))
      return blame(application, i, error);
    program->sms = one->sms;
    built->launches += program->count;
    built->count++;
  }
  return true;
}

bool application_substitutes(const Machine *machine, const Programs *built, Error *warning) {
  for (size_t i = 0; i < built->count; i++)
    if (simulate_substitutes(machine, &built->programs[i], warning)) return true;
  return false;
}

// A list that is out of order is refused later.
static bool is_chosen(const void *context, uint64_t launch) {
  const LaunchLists *lists = context;
  for (size_t i = 0; i < lists->count; i++) {
    const Values *list = lists->items[i];
    uint64_t at = 0;
    for (uint64_t left = list->count; left > 1; left -= left / 2)
      if ((uint64_t)values_at(list, at + left / 2).integer <= launch) at += left / 2;
    if (!list->count || (uint64_t)values_at(list, at).integer == launch) return true;
  }
  return false;
}

bool application_open(Workload *workload, const char *path, const LaunchLists *lists, Error *error) {
  uint64_t last = 0;
  for (size_t i = 0; i < lists->count; i++) {
    const Values *list = lists->items[i];
    last = max64(last, list->count ? (uint64_t)values_at(list, list->count - 1).integer : UINT64_MAX);
  }
  return workload_open_some(workload, path, &(LaunchChoice){is_chosen, lists, last}, error);
}
