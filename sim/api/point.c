#include "sim/api/point.h"

#include <assert.h>
#include <string.h>

void point_init(Point *point, const Mix *mix, const Machine *machine) {
  point->machine = *machine;
  point->mix = mix;
  point->setting_count = 0;
}

// The setting's index, or setting_count if the parameter was not set.
static size_t find_setting(const Point *point, const KernelParam *param) {
  size_t index = 0;
  while (index < point->setting_count && point->settings[index].param != param) index++;
  return index;
}

Value point_get(const Point *point, Binding binding) {
  if (binding.machine) return machine_get(&point->machine, binding.machine);
  if (!binding.kernel) return (Value){.kind = VALUE_MISSING};
  size_t index = find_setting(point, binding.kernel);
  return index < point->setting_count ? point->settings[index].value : mix_default(point->mix, binding.kernel);
}

void point_assign(Point *point, Binding binding, Value value) {
  if (binding.machine) {
    machine_assign(&point->machine, binding.machine, value);
    return;
  }
  size_t index = find_setting(point, binding.kernel);
  assert(binding.kernel && index < POINT_SETTING_LIMIT);
  if (index == point->setting_count) point->setting_count++;
  point->settings[index] = (KernelSetting){binding.kernel, value};
}

bool point_set(Point *point, Binding binding, Value value, Error *error) {
  if (binding.machine) return machine_set(&point->machine, binding.machine, value, error);
  value_make_integer(&value);
  if (!mix_check(point->mix, binding, value, error)) return false;
  if (find_setting(point, binding.kernel) == POINT_SETTING_LIMIT)
    return error_set(error, "a point may set at most %d parameters of its kernels", POINT_SETTING_LIMIT);
  point_assign(point, binding, value);
  return true;
}

bool point_set_text(Point *point, const char *name, const char *text, Error *error) {
  Binding binding;
  if (!mix_require(point->mix, name, &binding, error)) return false;
  Value value = binding_kind(binding) == VALUE_WORD ? value_of_word(text) : value_from_text(text);
  return point_set(point, binding, value, error);
}

void point_kernel_values(const Point *point, const Workload *workload, Value *values) {
  for (size_t i = 0; i < workload->param_count; i++) {
    values[i] = (Value){.kind = VALUE_MISSING};
    for (const KernelSetting *set = point->settings; set < point->settings + point->setting_count; set++)
      if (!strcmp(set->param->name, workload->params[i].name)) values[i] = set->value;
  }
}

bool point_build_app(const Point *point, size_t index, Arena *arena, Program *program, Error *error) {
  const App *app = &point->mix->apps[index];
  Value values[app->workload->param_count + 1];
  point_kernel_values(point, app->workload, values);
  if (!workload_build(app->workload, values, arena, program, error)) return mix_blame(point->mix, app, error);
  *program = app_choose_launches(app, arena, *program);
  program->sms = app->sms;
  return true;
}

bool point_build(const Point *point, Arena *arena, Programs *built, Error *error) {
  const Mix *mix = point->mix;
  built->launches = 0;
  for (built->count = 0; built->count < mix->app_count; built->count++) {
    Program *program = &built->programs[built->count];
    if (!point_build_app(point, built->count, arena, program, error)) return false;
    built->launches += program->count;
  }
  return true;
}
