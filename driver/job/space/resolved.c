// The text is written from what the job means, not from how it was spelled: a flag and a key give the same text, and
// so do a CSV file and a list of mappings. Workloads and archs stand in it by name, so it is the same from any folder.
#include "driver/job/space/resolved.h"

#include "driver/job/points_table.h"
#include "sim/io/json.h"
#include <stdlib.h>
#include <string.h>

// A parameter has its own kind, but a free variable has that of its values: with 3.0 written as 3, n / 2 would be 1.
static json_t *encode_value(Arena *arena, Value value, bool is_free) {
  return is_free && value.kind == VALUE_REAL ? json_real(value.real) : json_of_value(arena, value);
}

static json_t *encode_values(Arena *arena, const Values *values, bool is_free) {
  json_t *list = json_array();
  for (size_t i = 0; i < values->runs.count; i++) {
    const ValueRun *run = &values->runs.items[i];
    json_append(arena, list,
                run->count == 1 ? encode_value(arena, values_at(values, run->before), is_free)
                                : json_of_text(arena, values_run_text(arena, run, is_free)));
  }
  return list;
}

static json_t *encode_node(Arena *arena, const Node *node) {
  if (node->kind == NODE_TEXT) return json_of_text(arena, node->text);
  json_t *container = node->kind == NODE_MAP ? json_object() : json_array();
  for (size_t i = 0; i < node->count; i++) {
    json_t *item = encode_node(arena, &node->items[i]);
    if (node->kind == NODE_MAP)
      json_put(arena, container, node->items[i].key, item);
    else
      json_append(arena, container, item);
  }
  return container;
}

static json_t *encode_words(Arena *arena, Texts texts) {
  json_t *list = json_array();
  for (size_t i = 0; i < texts.count; i++) json_append(arena, list, json_of_text(arena, texts.items[i]));
  return list;
}

// `defines` is there even if it is empty, since that is how a stored job tells a CUDA source.
static void encode_cuda(Arena *arena, const CudaSource *source, json_t *entry) {
  json_put(arena, entry, "defines", encode_words(arena, source->macros));
  if (source->arguments.count) json_put(arena, entry, "args", encode_words(arena, source->arguments));
  if (source->flags.count) json_put(arena, entry, "flags", encode_words(arena, source->flags));
  if (source->sm) json_put(arena, entry, "sm", json_integer(source->sm));
}

static json_t *encode_app(Arena *arena, const char *name, const ListedApp *app) {
  json_t *entry = json_object();
  bool is_builtin = workload_is_builtin(app->path) || cuda_source_builtin(app->path);
  json_put(arena, entry, "path", json_of_text(arena, is_builtin ? app->path : name));
  json_put(arena, entry, "name", json_of_text(arena, name));
  if (app->launches.count) json_put(arena, entry, "launches", encode_values(arena, &app->launches, false));
  if (app->sms) json_put(arena, entry, "sms", json_integer(app->sms));
  if (app->source) encode_cuda(arena, app->source, entry);
  return entry;
}

static json_t *encode_workload(Arena *arena, const ListedWorkload *workload) {
  const ListedApp *apps = workload->apps.items;
  json_t *entry = encode_app(arena, workload->name, &apps[0]);
  if (workload->apps.count == 1) return entry;
  json_t *with = json_array();
  for (size_t i = 1; i < workload->apps.count; i++) json_append(arena, with, encode_app(arena, apps[i].name, &apps[i]));
  json_put(arena, entry, "with", with);
  return entry;
}

static void write_inputs(JsonWriter *writer, const Inputs *inputs) {
  Arena *arena = writer->arena;
  json_t *workloads = json_array();
  for (size_t i = 0; i < inputs->listing.count; i++)
    json_append(arena, workloads, encode_workload(arena, &inputs->listing.items[i]));
  json_write_entry(writer, "workloads", workloads);
  json_t *archs = json_array();
  for (size_t i = 0; i < inputs->archs.count; i++)
    json_append(arena, archs, json_of_text(arena, inputs->archs.items[i].name));
  json_write_entry(writer, "arch", archs);
}

// A column of `points` that counts. The others were skipped, or replaced by --set.
typedef struct {
  const Column *texts;
  const Variable *variable; // NULL for a label
} PointsColumn;

static json_t *encode_cell(const Space *space, PointsColumn column, size_t row) {
  const Inputs *inputs = &space->inputs;
  Arena *arena = space->job->arena;
  const char *text = column.texts->cells[row].word;
  if (column.variable && text) return encode_value(arena, value_from_text(text), column.variable->is_free);
  if (!strcmp(column.texts->name, "workload")) text = inputs->workloads.items[inputs->row_workloads[row]].name;
  if (!strcmp(column.texts->name, "arch")) text = inputs->archs.items[inputs->row_archs[row]].name;
  return json_of_text(arena, text ? text : "");
}

static void write_points(JsonWriter *writer, const Space *space) {
  const Table *table = &space->job->points.table;
  VECTOR(PointsColumn) columns = {0};
  for (size_t i = 0; i < table->column_count; i++) {
    PointsColumn column = {&table->columns[i], variables_find(&space->variables, table->columns[i].name)};
    if (column.variable ? column.variable->cells != NULL : points_table_is_label(column.texts->name))
      *VECTOR_ADD(writer->arena, columns, 1) = column;
  }
  json_t *cells = json_object(); // one object serves all rows, which saves much of the time
  json_begin_list(writer, "points");
  for (size_t row = 0; row < table->row_count; row++) {
    for (size_t i = 0; i < columns.count; i++)
      json_put(writer->arena, cells, columns.items[i].texts->name, encode_cell(space, columns.items[i], row));
    json_write_item(writer, json_incref(cells));
  }
  json_end_list(writer);
  json_decref(cells);
}

static json_t *encode_setting(Arena *arena, const Setting *setting, const Variable *variable) {
  if (setting->origin == ORIGIN_SET) return encode_value(arena, variable->fixed, variable->is_free);
  if (setting->origin == ORIGIN_SWEEP) return encode_values(arena, &setting->values, variable->is_free);
  return json_of_text(arena, setting->formula);
}

// Writes `set`, `sweep` or `derive`, unless that is empty.
static void write_settings(JsonWriter *writer, const Space *space, Origin origin) {
  json_t *settings = NULL;
  for (size_t i = 0; i < space->variables.count; i++) {
    const Variable *variable = &space->variables.items[i];
    const Setting *setting = job_find_setting(space->job, variable->name.text);
    if (!setting || setting->origin != origin) continue;
    if (!settings) settings = json_object();
    json_put(writer->arena, settings, setting->name.text, encode_setting(writer->arena, setting, variable));
  }
  if (settings) json_write_entry(writer, origin_words[origin], settings);
}

static json_t *encode_sample(const JobSample *sample) {
  return json_pack("{s:s, s:I, s:I}", "method", sample_words[sample->method], "count", (json_int_t)sample->count,
                   "seed", (json_int_t)sample->seed);
}

static json_t *encode_texts(Arena *arena, Mentions texts) {
  json_t *list = json_array();
  for (size_t i = 0; i < texts.count; i++) json_append(arena, list, json_of_text(arena, texts.items[i].text));
  return list;
}

static json_t *encode_search(Arena *arena, const JobSearch *search) {
  json_t *entry = json_object();
  if (search->min.count) json_put(arena, entry, "min", encode_texts(arena, search->min));
  if (search->max.count) json_put(arena, entry, "max", encode_texts(arena, search->max));
  if (search->subject_to.count) json_put(arena, entry, "subject_to", encode_texts(arena, search->subject_to));
  json_put(arena, entry, "budget", json_integer((json_int_t)search->budget));
  if (search->batch) json_put(arena, entry, "batch", json_integer((json_int_t)search->batch));
  json_put(arena, entry, "seed", json_integer((json_int_t)search->seed));
  return entry;
}

static void write_job(const Space *space, FILE *out) {
  const Job *job = space->job;
  JsonWriter writer = json_begin(job->arena, out);
  write_inputs(&writer, &space->inputs);
  write_settings(&writer, space, ORIGIN_SET);
  if (job->points.table.row_count) write_points(&writer, space);
  write_settings(&writer, space, ORIGIN_SWEEP);
  if (job->sample.method) json_write_entry(&writer, "sample", encode_sample(&job->sample));
  if (job->search.budget) json_write_entry(&writer, "search", encode_search(job->arena, &job->search));
  write_settings(&writer, space, ORIGIN_DERIVE);
  if (job->where.text) json_write_entry(&writer, "where", json_of_text(job->arena, job->where.text));
  if (job->parts) json_write_entry(&writer, "parts", json_true());
  if (job->print.count) json_write_entry(&writer, "print", encode_texts(job->arena, job->print));
  if (job->meta) json_write_entry(&writer, "meta", encode_node(job->arena, job->meta));
  json_end(&writer);
}

static void hash_text(Sha256 *hash, const char *text) { sha256_add(hash, text, strlen(text) + 1); }

bool resolved_hash(const Space *space, Resolved *resolved, Error *error) {
  Sha256 hash;
  char buffer[VALUE_TEXT_SIZE];
  if (!sha256_begin(&hash)) return error_memory(error);
  hash_text(&hash, resolved->text);
  for (size_t i = 0; i < space->inputs.sources.count; i++) {
    const Workload *workload = space->inputs.sources.items[i].workload;
    hash_text(&hash, workload->sha256);
    if (*workload->decoder) hash_text(&hash, workload->decoder);
    if (*workload->copies_sha256) hash_text(&hash, workload->copies_sha256);
  }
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
  return ok ? resolved_hash(space, resolved, error) : error_memory(error);
}
