// Loads the archs of a job. Two that have one name, as a built-in and its alias do, must be the same machine.
#include "driver/job/inputs/steps.h"

#include "driver/job/points_table.h"
#include <string.h>

typedef struct {
  Arena *arena;
  Words *paths;
} PathList;

static void note_path(void *context, const char *path) {
  const PathList *list = context;
  words_add(list->arena, list->paths, path);
}

static bool find_arch(const Job *job, Mention name, Inputs *inputs, Arch *arch, Error *error) {
  ArchFiles files = {&(PathList){job->arena, &inputs->paths}, note_path};
  if (!job->supplied) return arch_load_telling(name.text, name.place.folder, &files, arch, error);
  for (size_t i = 0; i < job->supplied->archs.count; i++) {
    *arch = job->supplied->archs.items[i];
    if (!strcmp(arch->name, name.text)) return true;
  }
  return error_set(error, "the arch '%s' is not stored with the job", name.text);
}

static bool same_machine(const Machine *a, const Machine *b) {
  for (const Param *param = machine_params; param < machine_params + machine_param_count; param++)
    if (value_compare(machine_get(a, param), machine_get(b, param))) return false;
  return true;
}

// Gives the arch's index in `archs`, where it may stand already.
static bool add_arch(const Job *job, Mention name, Inputs *inputs, uint32_t *index, Error *error) {
  Arch arch;
  if (!find_arch(job, name, inputs, &arch, error)) return error_from_line(error, name.place);
  if (*arch.warning.message) words_add(job->arena, &inputs->warnings, arch.warning.message);
  size_t bytes = strlen(arch.name) + NAME_EXTRA_BYTES;
  for (*index = 0; *index < inputs->archs.count; ++*index) {
    const Arch *earlier = &inputs->archs.items[*index];
    if (!strcmp(earlier->name, arch.name))
      return same_machine(&earlier->machine, &arch.machine) ||
             error_in(error, name.place, "two different archs are called '%s'; rename a file", arch.name);
    bytes += strlen(earlier->name) + NAME_EXTRA_BYTES;
  }
  *VECTOR_ADD(job->arena, inputs->archs, 1) = arch;
  return inputs_check_name_room(bytes, "archs", name.place, error);
}

static bool load_listed(const Job *job, const Mention *listed, size_t listed_count, Inputs *inputs, Error *error) {
  Words seen = {0};
  uint32_t index;
  for (size_t i = 0; i < listed_count; i++)
    if (words_add_new(job->arena, &seen, listed[i].text) && !add_arch(job, listed[i], inputs, &index, error))
      return false;
  return true;
}

static bool load_column(const Job *job, const Column *column, const Mention *listed, size_t listed_count,
                        Inputs *inputs, Error *error) {
  Words texts = {0};
  VECTOR(uint32_t) arch_of_text = {0};
  inputs->row_archs = arena_alloc(job->arena, job->points.table.row_count, sizeof(uint32_t));
  for (size_t row = 0; row < job->points.table.row_count; row++) {
    Mention cell = points_table_cell(job, column, row);
    if (!cell.text && listed_count != 1) return inputs_fail_empty_cell(cell, "arch", listed_count, error);
    size_t text = words_add(job->arena, &texts, cell.text ? cell.text : "");
    if (text >= arch_of_text.count &&
        !add_arch(job, cell.text ? cell : *listed, inputs, VECTOR_ADD(job->arena, arch_of_text, 1), error))
      return false;
    inputs->row_archs[row] = arch_of_text.items[text];
  }
  return true;
}

bool inputs_load_archs(const Job *job, Inputs *inputs, Error *error) {
  const Mention fallback = {ARCH_DEFAULT, {.file = "--arch"}};
  const Mention *listed = job->archs.count ? job->archs.items : &fallback;
  size_t listed_count = job->archs.count ? job->archs.count : 1;
  const Column *column = table_find(&job->points.table, "arch");
  return column ? load_column(job, column, listed, listed_count, inputs, error)
                : load_listed(job, listed, listed_count, inputs, error);
}
