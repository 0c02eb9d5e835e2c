// Flags alone are a whole job. Beside a file, --workload, --arch and --points replace their keys, and --set replaces
// whatever gave that name its values.
#include "driver/job/job.h"

#include "driver/job/points_table.h"
#include "sim/io/unicode.h"
#include <string.h>

// An axis keeps its place in the order of the rows, and a new one goes last.
static void replace_setting(Job *job, Setting setting) {
  Setting *old = job_find_setting(job, setting.name.text);
  if (old && old->formula) *VECTOR_ADD(job->arena, job->overridden, 1) = *old;
  if (old && old->origin != ORIGIN_SWEEP) {
    memmove(old, old + 1, (size_t)(job->settings.items + --job->settings.count - old) * sizeof *old);
    old = NULL;
  }
  *(old ? old : VECTOR_ADD(job->arena, job->settings, 1)) = setting;
}

static bool apply_set(Job *job, const char *flag, const char *text, Error *error) {
  const char *equals = strchr(text, '=');
  JobPlace place = {.file = arena_printf(job->arena, "%s %.200s", flag, text)};
  if (!equals || equals == text) return error_in(error, place, "write NAME=VALUES, such as sms=20,40 or ilp=1..8");
  const char *spelled = unicode_valid(job->arena, text);
  if (spelled != text) return error_set(error, "%s %s: is not UTF-8", flag, spelled);
  Setting setting = {.name = {arena_printf(job->arena, "%.*s", (int)(equals - text), text), place}};
  if (!values_parse(job->arena, equals + 1, &setting.values, error)) return error_from(error, place);
  setting.origin = setting.values.count == 1 ? ORIGIN_SET : ORIGIN_SWEEP;
  if (!words_add_new(job->arena, &job->flagged, setting.name.text))
    return error_in(error, place, "'%s' is set twice; list its values with commas", setting.name.text);
  job->points_were_replaced |= table_find(&job->points.table, setting.name.text) != NULL;
  points_table_drop_column(job, setting.name.text);
  replace_setting(job, setting);
  return true;
}

bool job_apply_flags(Job *job, const JobFlags *flags, Error *error) {
  if (flags->points && !points_table_read(job, (Mention){flags->points, {.file = "--points"}}, error)) return false;
  points_table_tidy(job);
  job->parts |= flags->parts;
  for (size_t i = 0; i < flags->sets.count; i++)
    if (!apply_set(job, "--set", flags->sets.items[i], error)) return false;
  for (size_t i = 0; i < flags->defines.count; i++)
    if (!apply_set(job, "-D", job_add_define(job, flags->defines.items[i]), error)) return false;
  if (flags->workloads.count) {
    job->workloads.count = 0;
    words_add(job->arena, &job->flagged, "workload");
  }
  for (size_t i = 0; i < flags->workloads.count; i++)
    *VECTOR_ADD(job->arena, job->workloads, 1) =
        (JobWorkload){.path = {flags->workloads.items[i], {.file = "--workload"}}};
  if (flags->archs.count) {
    job->archs.count = 0;
    words_add(job->arena, &job->flagged, "arch");
  }
  for (size_t i = 0; i < flags->archs.count; i++)
    if (!job_add_archs(job, (Mention){flags->archs.items[i], {.file = "--arch"}}, error)) return false;
  return true;
}
