// The text is written from what the job means, not from how it was spelled: a flag and a key give the same text, and
// so do a CSV file and a list of mappings. Workloads and archs stand in it by name, so it is the same from any folder.
#include "driver/job/resolved.h"

#include "driver/explain/json.h"
#include <stdlib.h>
#include <string.h>

static void write_value(Value value, FILE *out) {
  char buffer[VALUE_TEXT_SIZE];
  if (value.kind == VALUE_WORD)
    json_print_text(out, value.word);
  else
    fputs(value_text(value, buffer), out);
}

// A parameter has its own kind, but a free variable has that of its values: with 3.0 written as 3, n / 2 would be 1.
static bool is_free_real(const Space *space, const char *name) {
  for (const Variable *at = space->variables.items; at < space->variables.items + space->variables.count; at++)
    if (!strcmp(at->name.text, name)) return at->is_free && at->kind == VALUE_REAL;
  return false;
}

static bool looks_whole(const char *text) { return !text[strspn(text, "-0123456789")]; }

static void write_number(Value value, bool keep_real, FILE *out) {
  char buffer[VALUE_TEXT_SIZE];
  write_value(value, out);
  if (keep_real && value.kind == VALUE_REAL && looks_whole(value_text(value, buffer))) fputs(".0", out);
}

// Starts the next item of a list, or with a key the next entry of a mapping.
static void write_next(size_t *count, const char *key, FILE *out) {
  if ((*count)++) fputs(", ", out);
  if (!key) return;
  json_print_text(out, key);
  fputs(": ", out);
}

static void write_values(Arena *arena, const Values *values, bool keep_real, FILE *out) {
  fputc('[', out);
  for (size_t i = 0, count = 0; i < values->runs.count; i++) {
    const Run *run = &values->runs.items[i];
    write_next(&count, NULL, out);
    if (run->count == 1)
      write_number(values_at(values, run->before), keep_real, out);
    else
      json_print_text(out, values_run_text(arena, run, keep_real));
  }
  fputc(']', out);
}

static void write_node(const Node *node, FILE *out) {
  if (node->kind == NODE_TEXT) {
    json_print_text(out, node->text);
    return;
  }
  fputc(node->kind == NODE_MAP ? '{' : '[', out);
  for (size_t i = 0, count = 0; i < node->count; i++) {
    write_next(&count, node->kind == NODE_MAP ? node->items[i].key : NULL, out);
    write_node(&node->items[i], out);
  }
  fputc(node->kind == NODE_MAP ? '}' : ']', out);
}

static void write_application(Arena *arena, const Application *application, FILE *out) {
  fputs("{\"path\": ", out);
  json_print_text(out, workload_is_builtin(application->path) ? application->path : application->name);
  fputs(", \"name\": ", out);
  json_print_text(out, application->name);
  if (application->launches.count) {
    fputs(", \"launches\": ", out);
    write_values(arena, &application->launches, false, out);
  }
  if (application->sms) fprintf(out, ", \"sms\": %u", (unsigned)application->sms);
  for (size_t i = 0; i < application->with.count; i++) {
    fputs(i ? ", " : ", \"with\": [", out);
    write_application(arena, &application->with.items[i], out);
  }
  fputs(application->with.count ? "]}" : "}", out);
}

static void write_inputs(const Space *space, FILE *out) {
  fputs("  \"workloads\": [", out);
  for (size_t i = 0, count = 0; i < space->inputs.workloads.count; i++) {
    write_next(&count, NULL, out);
    write_application(space->job->arena, &space->inputs.workloads.items[i], out);
  }
  fputs("],\n  \"arch\": [", out);
  for (size_t i = 0, count = 0; i < space->inputs.archs.count; i++) {
    write_next(&count, NULL, out);
    json_print_text(out, space->inputs.archs.items[i].name);
  }
  fputc(']', out);
}

static Value point_cell(const Space *space, const Column *column, size_t row) {
  const Inputs *inputs = &space->inputs;
  if (!strcmp(column->name, "workload")) return value_of_word(inputs->workloads.items[inputs->row_workloads[row]].name);
  if (!strcmp(column->name, "arch")) return value_of_word(inputs->archs.items[inputs->row_archs[row]].name);
  const char *text = column->cells[row].word ? column->cells[row].word : "";
  return column == space->designs || !*text ? value_of_word(text) : value_from_text(text);
}

// --arch and --workload only fill the empty cells of their columns.
static bool is_replaced(const Job *job, const char *name) {
  return job_is_flagged(job, name) && strcmp(name, "arch") != 0 && strcmp(name, "workload") != 0;
}

static void write_points(const Space *space, FILE *out) {
  const Table *table = &space->job->points.table;
  for (size_t row = 0; row < table->row_count; row++) {
    fputs(row ? ",\n    {" : ",\n  \"points\": [\n    {", out);
    for (size_t i = 0, count = 0; i < table->column_count; i++) {
      if (is_replaced(space->job, table->columns[i].name)) continue;
      write_next(&count, table->columns[i].name, out);
      Value cell = point_cell(space, &table->columns[i], row);
      write_number(cell, cell.kind == VALUE_REAL && is_free_real(space, table->columns[i].name), out);
    }
    fputs(row + 1 < table->row_count ? "}" : "}\n  ]", out);
  }
}

static void write_settings(const Space *space, Origin origin, FILE *out) {
  size_t count = 0;
  for (size_t i = 0; i < space->variables.count; i++) {
    const Variable *variable = &space->variables.items[i];
    const Setting *setting = job_find_setting(space->job, variable->name.text);
    if (!setting || setting->origin != origin) continue;
    if (!count) fprintf(out, ",\n  \"%s\": {", origin_words[origin]);
    write_next(&count, setting->name.text, out);
    if (origin == ORIGIN_SET) write_number(variable->fixed, variable->is_free, out);
    if (origin == ORIGIN_SWEEP) write_values(space->job->arena, &setting->values, variable->is_free, out);
    if (origin == ORIGIN_DERIVE) json_print_text(out, setting->formula);
  }
  if (count) fputc('}', out);
}

static void write_job(const Space *space, FILE *out) {
  const Job *job = space->job;
  fputs("{\n", out);
  write_inputs(space, out);
  write_settings(space, ORIGIN_SET, out);
  write_points(space, out);
  write_settings(space, ORIGIN_SWEEP, out);
  if (job->sample.method)
    fprintf(out, ",\n  \"sample\": {\"method\": \"%s\", \"count\": %llu, \"seed\": %llu}",
            sample_words[job->sample.method], (unsigned long long)job->sample.count,
            (unsigned long long)job->sample.seed);
  write_settings(space, ORIGIN_DERIVE, out);
  if (job->where.text) {
    fputs(",\n  \"where\": ", out);
    json_print_text(out, job->where.text);
  }
  if (job->parts) fputs(",\n  \"parts\": true", out);
  for (size_t i = 0; i < job->print.count; i++) {
    fputs(i ? ", " : ",\n  \"print\": [", out);
    json_print_text(out, job->print.items[i].text);
    if (i + 1 == job->print.count) fputc(']', out);
  }
  if (job->meta) {
    fputs(",\n  \"meta\": ", out);
    write_node(job->meta, out);
  }
  fputs("\n}\n", out);
}

static void hash_text(Sha256 *hash, const char *text) { sha256_add(hash, text, strlen(text) + 1); }

static bool hash_job(const Space *space, Resolved *resolved, Error *error) {
  Sha256 hash;
  char buffer[VALUE_TEXT_SIZE];
  if (!sha256_begin(&hash)) return error_memory(error);
  hash_text(&hash, resolved->text);
  for (size_t i = 0; i < space->inputs.applications.count; i++)
    hash_text(&hash, space->inputs.applications.items[i]->workload->sha256);
  for (size_t i = 0; i < space->inputs.archs.count; i++)
    for (const Param *param = machine_params; param < machine_params + machine_param_count; param++)
      hash_text(&hash, value_text(machine_get(&space->inputs.archs.items[i].machine, param), buffer));
  sha256_end(&hash, resolved->sha256);
  return true;
}

bool resolved_make(const Space *space, Resolved *resolved, Error *error) {
  char *text = NULL;
  size_t size;
  FILE *out = open_memstream(&text, &size);
  if (!out) return error_memory(error);
  write_job(space, out);
  bool ok = !ferror(out);
  ok &= !fclose(out);
  if (ok) resolved->text = memcpy(arena_alloc(space->job->arena, size + 1, 1), text, size);
  free(text);
  return ok ? hash_job(space, resolved, error) : error_memory(error);
}
