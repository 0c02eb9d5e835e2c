// Reads a job file. Each key is one function and one row of KEYS.
// Where a list is expected, a single item may stand without brackets.
#include "driver/job/job.h"

#include "driver/job/points_table.h"
#include "sim/base/bits.h"
#include "sim/base/embedded.h"
#include "sim/io/text.h"
#include <string.h>
#include <strings.h>
#include <unistd.h>

typedef struct {
  Job *job;
  JobPlace file;
  bool is_stored; // the text comes from a result, which is self-contained
  Error *error;
} JobReader;

static JobPlace place_of(const JobReader *reader, const Node *node) {
  return (JobPlace){reader->file.file, node->line, reader->file.folder};
}

#define fail(reader, node, ...) error_at((reader)->error, (reader)->file.file, (node)->line, __VA_ARGS__)

static size_t item_count(const Node *node) { return node->kind == NODE_LIST ? node->count : 1; }
static const Node *item_at(const Node *node, size_t i) { return node->kind == NODE_LIST ? &node->items[i] : node; }

// A key whose lines are all commented out has an empty text.
static bool is_empty(const Node *node) { return node->kind == NODE_TEXT && !*node->text; }

static bool read_text(JobReader *reader, const Node *node, const char *what, Mention *text) {
  *text = (Mention){node->text, place_of(reader, node)};
  if (node->kind != NODE_TEXT)
    return fail(reader, node, "%s must be one value, not a %s", what, node->kind == NODE_LIST ? "list" : "mapping");
  return *node->text || fail(reader, node, "%s has no value", what);
}

static bool expect_map(JobReader *reader, const Node *node, const char *example) {
  return node->kind == NODE_MAP || fail(reader, node, "'%s' must be a mapping, such as %s", node->key, example);
}

// `known` ends with NULL.
static bool check_keys(JobReader *reader, const Node *map, const char *owner, const char *const *known) {
  for (const Node *entry = map->items; entry && entry < map->items + map->count; entry++) {
    Suggestion suggestion = {.typed = entry->key};
    bool found = false;
    for (const char *const *key = known; *key; key++) {
      found |= !strcmp(*key, entry->key);
      suggestion_offer(&suggestion, *key);
    }
    if (found) continue;
    error_format(reader->error, "unknown key '%.100s'", entry->key);
    if (!error_suggest(reader->error, &suggestion)) {
      error_append(reader->error, "; %s may have %s", owner, *known);
      while (*++known) error_append(reader->error, ", %s", *known);
    }
    return error_from(reader->error, place_of(reader, entry));
  }
  return true;
}

static bool read_values(JobReader *reader, const Node *node, Values *values) {
  if (!item_count(node)) return fail(reader, node, "'%s' has no values", node->key);
  for (size_t i = 0; i < item_count(node); i++) {
    Mention item;
    if (!read_text(reader, item_at(node, i), node->key, &item)) return false;
    if (!values_parse(reader->job->arena, item.text, values, reader->error))
      return error_in(reader->error, item.place, "%s: %s", node->key, reader->error->message);
  }
  return true;
}

static bool read_workload(JobReader *reader, const Node *node, JobWorkload *workload);

static bool read_sms(JobReader *reader, const Node *node, JobWorkload *workload) {
  Mention text;
  Value sms;
  if (!read_text(reader, node, "sms", &text)) return false;
  if (!machine_parse(machine_find_param("sms"), text.text, &sms, reader->error))
    return error_from(reader->error, text.place);
  workload->sms = (uint32_t)sms.integer;
  return true;
}

static bool read_with(JobReader *reader, const Node *node, JobWorkload *workload) {
  for (size_t i = 0; i < item_count(node) && !is_empty(node); i++) {
    JobWorkload other = {0};
    if (!read_workload(reader, item_at(node, i), &other)) return false;
    if (other.with.count) return fail(reader, item_at(node, i), "'with' cannot stand in 'with'; list all in one");
    *VECTOR_ADD(reader->job->arena, workload->with, 1) = other;
  }
  return true;
}

// Each item is one word for the program that gets it, and may be empty.
static bool read_words(JobReader *reader, const Node *node, Texts *words) {
  if (!node || is_empty(node)) return true;
  *words = (Texts){arena_alloc(reader->job->arena, item_count(node), sizeof(char *)), item_count(node)};
  for (size_t i = 0; i < words->count; i++) {
    if (item_at(node, i)->kind != NODE_TEXT)
      return fail(reader, item_at(node, i), "'%s' must be a list of words, such as [a, b]", node->key);
    words->items[i] = item_at(node, i)->text;
  }
  return node->kind == NODE_LIST || !strchr(node->text, ' ') ||
         fail(reader, node, "'%s' is not split at blanks; write a list, such as [a, b]", node->key);
}

static bool read_generation(JobReader *reader, const Node *node, uint32_t *sm) {
  static const uint32_t KNOWN[] = {75, 80, 86, 87, 89, 90};
  Mention text;
  int64_t number = 0;
  if (!read_text(reader, node, "sm", &text)) return false;
  text_to_integer(text.text + (strncmp(text.text, "sm_", 3) ? 0 : 3), &number);
  for (size_t i = 0; i < LENGTH(KNOWN); i++)
    if (KNOWN[i] == number) *sm = KNOWN[i];
  return *sm ||
         fail(reader, node, "sm is the generation to compile for: 75, 80, 86, 87, 89 or 90, not '%.100s'", text.text);
}

static bool read_cuda_options(JobReader *reader, const Node *node, CudaOptions *options) {
  const Node *defines = document_find(node, "defines");
  const Node *arguments = document_find(node, "args");
  const Node *flags = document_find(node, "flags");
  const Node *sm = document_find(node, "sm");
  options->is_given = defines || arguments || flags || sm;
  return read_words(reader, defines, &options->defines) && read_words(reader, arguments, &options->arguments) &&
         read_words(reader, flags, &options->flags) && (!sm || read_generation(reader, sm, &options->sm));
}

static bool read_workload(JobReader *reader, const Node *node, JobWorkload *workload) {
  static const char *const KNOWN[] = {"path",    "name", "launches", "sms", "with",
                                      "defines", "args", "flags",    "sm",  NULL};
  if (node->kind != NODE_MAP) return read_text(reader, node, "a workload", &workload->path);
  const Node *path = document_find(node, "path");
  const Node *name = document_find(node, "name");
  const Node *launches = document_find(node, "launches");
  const Node *with = document_find(node, "with");
  const Node *sms = document_find(node, "sms");
  Mention name_text = {0};
  if (!check_keys(reader, node, "a workload", KNOWN)) return false;
  if (!path) return fail(reader, node, "the workload needs a 'path', which may be a built-in kernel's name");
  if (name && !read_text(reader, name, "name", &name_text)) return false;
  workload->name = name_text.text;
  return read_text(reader, path, "path", &workload->path) && read_cuda_options(reader, node, &workload->cuda) &&
         (!launches || read_values(reader, launches, &workload->launches)) &&
         (!sms || read_sms(reader, sms, workload)) && (!with || read_with(reader, with, workload));
}

static bool read_workloads(JobReader *reader, const Node *node) {
  if (!item_count(node)) return fail(reader, node, "the list of workloads is empty");
  for (size_t i = 0; i < item_count(node); i++) {
    JobWorkload workload = {0};
    if (!read_workload(reader, item_at(node, i), &workload)) return false;
    *VECTOR_ADD(reader->job->arena, reader->job->workloads, 1) = workload;
  }
  return true;
}

static bool read_archs(JobReader *reader, const Node *node) {
  if (!item_count(node)) return fail(reader, node, "the list of archs is empty");
  for (size_t i = 0; i < item_count(node); i++) {
    Mention name;
    if (!read_text(reader, item_at(node, i), "an arch", &name) || !job_add_archs(reader->job, name, reader->error))
      return false;
  }
  return true;
}

static bool read_setting(JobReader *reader, const Node *entry, Origin origin) {
  Setting setting = {.name = {entry->key, place_of(reader, entry)}, .origin = origin};
  const Setting *earlier = job_find_setting(reader->job, entry->key);
  Mention formula = {0};
  if (reader->job->settings.count == VARIABLE_LIMIT)
    return fail(reader, entry, "a job may name at most %d parameters", VARIABLE_LIMIT);
  if (earlier)
    return fail(reader, entry, "'%s' already gets its value from '%s' in line %zu", entry->key,
                origin_words[earlier->origin], earlier->name.place.line);
  if (origin == ORIGIN_DERIVE ? !read_text(reader, entry, entry->key, &formula)
                              : !read_values(reader, entry, &setting.values))
    return false;
  if (origin == ORIGIN_SET && setting.values.count > 1)
    return fail(reader, entry,
                "'set' takes one value for '%s'; put several under 'sweep', and write decimals with a point",
                entry->key);
  setting.formula = formula.text;
  *VECTOR_ADD(reader->job->arena, reader->job->settings, 1) = setting;
  return true;
}

static bool read_settings(JobReader *reader, const Node *node, Origin origin, const char *example) {
  if (is_empty(node)) return true;
  if (!expect_map(reader, node, example)) return false;
  for (size_t i = 0; i < node->count; i++)
    if (!read_setting(reader, &node->items[i], origin)) return false;
  return true;
}

static bool read_set(JobReader *reader, const Node *node) {
  return read_settings(reader, node, ORIGIN_SET, "{sms: 80}");
}

static bool read_sweep(JobReader *reader, const Node *node) {
  return read_settings(reader, node, ORIGIN_SWEEP, "{sms: [20, 40], ilp: 1..8}");
}

static bool read_derive(JobReader *reader, const Node *node) {
  return read_settings(reader, node, ORIGIN_DERIVE, "{blocks: 4 * sms}");
}

// A name in any row makes a column for all, so the cells are counted before the first is stored.
static bool check_point_names(JobReader *reader, const Node *list) {
  Words names = {0};
  for (size_t row = 0; row < item_count(list); row++) {
    const Node *node = item_at(list, row);
    for (size_t i = 0; node->kind == NODE_MAP && i < node->count; i++)
      words_add(reader->job->arena, &names, node->items[i].key);
    if (names.list.count > CSV_COLUMN_LIMIT) return fail(reader, node, "more than %d columns", CSV_COLUMN_LIMIT);
    if (names.list.count * item_count(list) > CSV_CELL_LIMIT)
      return fail(reader, node, "more than %d cells", CSV_CELL_LIMIT);
  }
  return true;
}

static bool read_point(JobReader *reader, const Node *node, size_t row) {
  Table *table = &reader->job->points.table;
  if (node->kind != NODE_MAP) return fail(reader, node, "a row of points must be a mapping, such as {sms: 80, ilp: 2}");
  reader->job->points.lines[row] = node->line;
  for (size_t i = 0; i < node->count; i++) {
    const Node *cell = &node->items[i];
    if (cell->kind != NODE_TEXT) return fail(reader, cell, "'%s' takes one value in a row of points", cell->key);
    Column *column = table_find(table, cell->key);
    if (!column) column = table_add(reader->job->arena, table, (Column){.name = cell->key, .kind = VALUE_WORD});
    column->cells[row].word = *cell->text ? cell->text : NULL;
  }
  return true;
}

static bool read_points(JobReader *reader, const Node *node) {
  Job *job = reader->job;
  Mention path;
  if (node->kind == NODE_TEXT && reader->is_stored)
    return fail(reader, node, "a stored job must list its points, and this one names a file");
  if (node->kind == NODE_TEXT)
    return read_text(reader, node, "points", &path) && points_table_read(job, path, reader->error);
  if (!item_count(node)) return fail(reader, node, "the list of points is empty");
  if (!check_point_names(reader, node)) return false;
  job->points_place = place_of(reader, node);
  job->points.table.row_count = item_count(node);
  job->points.lines = arena_alloc(job->arena, item_count(node), sizeof(size_t));
  for (size_t row = 0; row < item_count(node); row++)
    if (!read_point(reader, item_at(node, row), row)) return false;
  return true;
}

static bool read_count(JobReader *reader, const Node *node, int64_t least, uint64_t *count) {
  Mention text;
  if (!read_text(reader, node, node->key, &text)) return false;
  Value value = value_from_text(text.text);
  if (!value_make_integer(&value) || value.integer < least)
    return fail(reader, node, "%s must be a whole number, at least %d, not '%s'", node->key, (int)least, text.text);
  *count = (uint64_t)value.integer;
  return true;
}

static bool read_sample(JobReader *reader, const Node *node) {
  if (!expect_map(reader, node, "{method: lhs, count: 5000, seed: 1}") ||
      !check_keys(reader, node, "'sample'", (const char *const[]){"method", "count", "seed", NULL}))
    return false;
  const Node *method = document_find(node, "method");
  const Node *count = document_find(node, "count");
  const Node *seed = document_find(node, "seed");
  Job *job = reader->job;
  Mention name = {.text = sample_words[SAMPLE_LHS]};
  if (method && !read_text(reader, method, "method", &name)) return false;
  if (!strcmp(name.text, sample_words[SAMPLE_LHS])) job->sample.method = SAMPLE_LHS;
  if (!strcmp(name.text, sample_words[SAMPLE_RANDOM])) job->sample.method = SAMPLE_RANDOM;
  if (!job->sample.method)
    return error_in(reader->error, name.place, "method must be lhs or random, not '%s'", name.text);
  if (!count) return fail(reader, node, "'sample' needs a 'count'");
  job->sample.place = place_of(reader, count);
  job->sample.seed = 1;
  return read_count(reader, count, 1, &job->sample.count) && (!seed || read_count(reader, seed, 0, &job->sample.seed));
}

static bool read_formulas(JobReader *reader, const Node *node, Mentions *formulas) {
  for (size_t i = 0; node && i < item_count(node); i++)
    if (!read_text(reader, item_at(node, i), node->key, VECTOR_ADD(reader->job->arena, *formulas, 1))) return false;
  return true;
}

static bool read_designs(JobReader *reader, const Node *node, uint64_t *count) {
  return read_count(reader, node, 1, count) &&
         (*count <= SEARCH_BUDGET_LIMIT ||
          fail(reader, node, "%s may be at most %d designs", node->key, SEARCH_BUDGET_LIMIT));
}

static bool read_search(JobReader *reader, const Node *node) {
  static const char *const KNOWN[] = {"min", "max", "subject_to", "budget", "batch", "seed", NULL};
  if (!expect_map(reader, node, "{min: time_us, budget: 200}") || !check_keys(reader, node, "'search'", KNOWN))
    return false;
  const Node *budget = document_find(node, "budget");
  const Node *batch = document_find(node, "batch");
  const Node *seed = document_find(node, "seed");
  JobSearch *search = &reader->job->search;
  *search = (JobSearch){.seed = 1, .place = place_of(reader, budget ? budget : node)};
  if (!read_formulas(reader, document_find(node, "min"), &search->min) ||
      !read_formulas(reader, document_find(node, "max"), &search->max) ||
      !read_formulas(reader, document_find(node, "subject_to"), &search->subject_to))
    return false;
  size_t goals = job_goal_count(reader->job);
  if (!goals) return fail(reader, node, "'search' needs a goal under 'min' or 'max', such as min: time_us");
  if (goals > SEARCH_GOAL_LIMIT) return fail(reader, node, "a search may have at most %d goals", SEARCH_GOAL_LIMIT);
  if (!budget) return fail(reader, node, "'search' needs a 'budget': the number of designs to try");
  return read_designs(reader, budget, &search->budget) && (!batch || read_designs(reader, batch, &search->batch)) &&
         (!seed || read_count(reader, seed, 0, &search->seed));
}

static bool read_where(JobReader *reader, const Node *node) {
  return read_text(reader, node, "where", &reader->job->where);
}

static bool read_parts(JobReader *reader, const Node *node) {
  Mention flag;
  if (!read_text(reader, node, "parts", &flag)) return false;
  reader->job->parts = !strcasecmp(flag.text, "true") || !strcasecmp(flag.text, "yes");
  return reader->job->parts || !strcasecmp(flag.text, "false") || !strcasecmp(flag.text, "no") ||
         fail(reader, node, "parts must be true or false, not '%s'", flag.text);
}

static bool read_print(JobReader *reader, const Node *node) {
  for (size_t i = 0; i < item_count(node); i++)
    if (!read_text(reader, item_at(node, i), "a column", VECTOR_ADD(reader->job->arena, reader->job->print, 1)))
      return false;
  return true;
}

static bool read_meta(JobReader *reader, const Node *node) {
  if (is_empty(node)) return true;
  reader->job->meta = node;
  return expect_map(reader, node, "{title: My sweep}");
}

static const struct {
  const char *name;
  bool (*read)(JobReader *reader, const Node *node);
} KEYS[] = {{"workloads", read_workloads}, {"arch", read_archs},    {"set", read_set},       {"points", read_points},
            {"sweep", read_sweep},         {"sample", read_sample}, {"derive", read_derive}, {"where", read_where},
            {"parts", read_parts},         {"print", read_print},   {"meta", read_meta},     {"search", read_search}};

bool job_is_key(const char *key) {
  for (size_t i = 0; i < LENGTH(KEYS); i++)
    if (!strcmp(KEYS[i].name, key)) return true;
  return false;
}

static bool read_root(JobReader *reader, const Node *root) {
  const char *names[LENGTH(KEYS) + 1] = {0};
  for (size_t i = 0; i < LENGTH(KEYS); i++) names[i] = KEYS[i].name;
  if (root->kind != NODE_MAP)
    return fail(reader, root,
                "a job is a YAML mapping, with lines such as 'workloads: [chain]'; "
                "a workload goes after --workload");
  if (!check_keys(reader, root, "a job", names)) return false;
  for (size_t i = 0; i < root->count; i++)
    for (size_t key = 0; key < LENGTH(KEYS); key++)
      if (!strcmp(KEYS[key].name, root->items[i].key) && !KEYS[key].read(reader, &root->items[i])) return false;
  return !reader->job->search.budget || !reader->job->sample.method ||
         fail(reader, document_find(root, "search"), "'search' takes the place of 'sample'; keep only one of them");
}

static const char *find_text(JobReader *reader, const char *name) {
  Suggestion suggestion = {.typed = name};
  for (const Embedded *job = embedded_jobs; job->name; job++) {
    reader->file.file = job->path;
    if (!strcmp(job->name, name)) return job->text;
    suggestion_offer(&suggestion, job->name);
  }
  const char *slash = strrchr(name, '/');
  bool has_folder = slash && strcmp(name, "/dev/stdin") != 0;
  reader->file =
      (JobPlace){name, 0, has_folder ? arena_printf(reader->job->arena, "%.*s", (int)(slash - name), name) : NULL};
  reader->job->path = name;
  if (path_is_folder(name)) {
    error_format(reader->error, "%s: is a folder, not a job; a workload goes after --workload", name);
    return NULL;
  }
  if (slash || !access(name, F_OK)) return text_read_at_most(reader->job->arena, name, JOB_FILE_LIMIT, reader->error);
  error_format(reader->error, "unknown job '%s': it is not built in, and there is no such file", name);
  if (!error_suggest(reader->error, &suggestion)) error_append(reader->error, "; a workload goes after --workload");
  return NULL;
}

bool job_read(Job *job, const char *name_or_path, Error *error) {
  JobReader reader = {.job = job, .error = error};
  const char *text = find_text(&reader, name_or_path);
  const Node *root = text ? document_parse(job->arena, reader.file.file, text, error) : NULL;
  if (!root || !read_root(&reader, root)) return false;
  points_table_tidy(job);
  return true;
}

bool job_read_text(Job *job, const char *name, const char *text, Error *error) {
  JobReader reader = {.job = job, .file.file = name, .is_stored = true, .error = error};
  const Node *root = document_parse_stored(job->arena, name, text, error);
  return root && read_root(&reader, root);
}
