// The old file's traces need not be at hand. A workload of it counts only if the job has one with the same hashes,
// launches and partners, and that one then tells which columns are a kernel's parameters and what their defaults are.
// A key has 96 bits: among 10^9 rows on each side, the odds of one false match are 10^-11.
#include "driver/farm/reuse/reuse_key.h"

#include "driver/store/provenance.h"
#include "sim/base/bits.h"
#include <string.h>

typedef struct KeyColumn {
  size_t column;
  Binding *bindings; // for each of the job's workloads
} KeyColumn;

static const char *workload_word(const Manifest *manifest, const char *column, size_t row) {
  Table workloads = manifest_table(manifest, "workloads");
  const char *word = table_word(&workloads, column, row);
  return word ? word : "";
}

// For each workload of the manifest, a text that is equal for two that run the same.
static bool identify(Arena *arena, const Manifest *manifest, Texts *identities, Error *error) {
  ResolvedWorkloads workloads;
  if (!resolved_read_workloads(arena, manifest->job, &workloads, error)) return false;
  *identities = (Texts){arena_alloc(arena, workloads.count, sizeof(char *)), workloads.count};
  size_t partner = workloads.count; // the table has the workloads first, and then all that run with one
  for (size_t i = 0; i < workloads.count; i++) {
    const char *text = workloads.items[i].shape;
    for (size_t app = 0; app < workloads.items[i].app_count; app++) {
      size_t row = app ? partner++ : i;
      text = arena_printf(arena, "%s %s/%s/%s", text, workload_word(manifest, "sha256", row),
                          workload_word(manifest, "decoder", row), workload_word(manifest, "copies_sha256", row));
    }
    identities->items[i] = text;
  }
  return true;
}

static size_t find_text(Texts texts, const char *text) {
  for (size_t i = 0; i < texts.count; i++)
    if (!strcmp(texts.items[i], text)) return i;
  return SIZE_MAX;
}

static bool pair_workloads(RowKeys *keys, const Manifest *own, const Manifest *old, Error *error) {
  Arena *arena = keys->space->job->arena;
  Texts ours, theirs;
  if (!identify(arena, own, &ours, error) || !identify(arena, old, &theirs, error)) return false;
  keys->first_alike = arena_alloc(arena, ours.count, sizeof(size_t));
  keys->workloads = arena_alloc(arena, theirs.count, sizeof(size_t));
  for (size_t i = 0; i < ours.count; i++) keys->first_alike[i] = find_text(ours, ours.items[i]);
  for (size_t i = 0; i < theirs.count; i++)
    keys->workloads[words_add(arena, &keys->workload_names, workload_word(old, "workload", i))] =
        find_text(ours, theirs.items[i]);
  keys->workload_count = keys->workload_names.list.count;
  return true;
}

static uint64_t view_of(Arena *arena, const Arch *arch) {
  GpuView view = gpu_view_of(arch, 0);
  char hex[SHA256_HEX_SIZE];
  Sha256 hash;
  if (!sha256_begin(&hash)) arena_fail(arena);
  gpu_view_hash(&view, &hash);
  sha256_end(&hash, hex);
  return map_key(hex);
}

static bool read_archs(RowKeys *keys, const Results *results, Error *error) {
  Arena *arena = keys->space->job->arena;
  Provenance provenance;
  if (!provenance_read(results, &provenance, error)) return false;
  keys->machines = arena_alloc(arena, provenance.archs.row_count, sizeof(Machine));
  keys->views = arena_alloc(arena, provenance.archs.row_count, sizeof(uint64_t));
  for (size_t row = 0; row < provenance.archs.row_count; row++) {
    Arch arch;
    if (!provenance_read_arch(&provenance, row, &arch, error)) return false;
    size_t index = words_add(arena, &keys->arch_names, arch.name);
    keys->machines[index] = arch.machine;
    keys->views[index] = view_of(arena, &arch);
  }
  const Inputs *inputs = &keys->space->inputs;
  keys->own_views = arena_alloc(arena, inputs->archs.count, sizeof(uint64_t));
  for (size_t i = 0; i < inputs->archs.count; i++) keys->own_views[i] = view_of(arena, &inputs->archs.items[i]);
  keys->arch_count = keys->arch_names.list.count;
  return true;
}

static void bind_column(RowKeys *keys, size_t column, const char *name) {
  Arena *arena = keys->space->job->arena;
  const Inputs *inputs = &keys->space->inputs;
  KeyColumn bound = {column, arena_alloc(arena, inputs->workloads.count, sizeof(Binding))};
  for (size_t i = 0; i < inputs->workloads.count; i++) bound.bindings[i] = mix_bind(&inputs->workloads.items[i], name);
  *VECTOR_ADD(arena, keys->parameters, 1) = bound;
}

bool row_keys_make(const Space *space, const Manifest *own, const Manifest *old, const StoredRows *rows, RowKeys *keys,
                   Error *error) {
  const Results *results = rows->results;
  const Column *heads = rows->points.heads;
  *keys = (RowKeys){.space = space};
  for (size_t i = 0; i < rows->points.width; i++)
    if (heads[i].role == ROLE_PARAMETER) bind_column(keys, i, heads[i].name);
  return (pair_workloads(keys, own, old, error) || error_locate(error, results->path, 0)) &&
         read_archs(keys, results, error) && stored_rows_find(rows, "workload", &keys->workload_column, error) &&
         stored_rows_find(rows, "arch", &keys->arch_column, error) &&
         stored_rows_find(rows, "reason", &keys->reason_column, error);
}

static void stir(uint64_t lanes[2], uint64_t word) {
  lanes[0] = mix64(lanes[0] ^ word);
  lanes[1] = mix64(lanes[1] + word) + lanes[0];
}

static RowKey make_key(const RowKeys *keys, size_t workload, uint64_t view, const Point *point) {
  uint64_t lanes[2] = {0, 1};
  uint64_t words[sizeof point->machine / sizeof(uint64_t)];
  memcpy(words, &point->machine, sizeof words);
  stir(lanes, keys->first_alike[workload]);
  for (size_t i = 0; i < LENGTH(words); i++) stir(lanes, words[i]);
  const Mix *mix = &keys->space->inputs.workloads.items[workload];
  if (variants_are_needed(mix)) stir(lanes, view);
  for (size_t i = 0; i < mix->param_count; i++) {
    Value value = point_get(point, (Binding){.kernel = &mix->params[i]});
    if (value.kind == VALUE_INTEGER && mix->params[i].fallback.kind == VALUE_REAL)
      value = value_of_real((double)value.integer);
    for (const char *letter = value.kind == VALUE_WORD ? value.word : ""; *letter; letter++)
      stir(lanes, (uint8_t)*letter);
    if (value.kind == VALUE_INTEGER || value.kind == VALUE_REAL) stir(lanes, (uint64_t)value.integer); // or its bits
    stir(lanes, UINT64_MAX - value.kind);
  }
  return (RowKey){lanes[1], (uint32_t)lanes[0]};
}

bool row_key_of_point(const RowKeys *keys, const SpacePoint *point, RowKey *key) {
  if (!point->in_range) return false;
  *key = make_key(keys, point->workload, keys->own_views[point->arch], &point->point);
  return true;
}

static size_t number_of(RowKeys *keys, Words *names, Value name) {
  return name.kind == VALUE_WORD ? words_add(keys->space->job->arena, names, name.word) : SIZE_MAX;
}

// A row whose derived value was out of range has no machine. A variant may have failed for a reason that has passed.
bool row_key_of_stored(RowKeys *keys, const StoredRows *rows, RowKey *key) {
  size_t old = number_of(keys, &keys->workload_names, stored_rows_value(rows, keys->workload_column));
  size_t arch = number_of(keys, &keys->arch_names, stored_rows_value(rows, keys->arch_column));
  if (old >= keys->workload_count || keys->workloads[old] == SIZE_MAX || arch >= keys->arch_count ||
      !value_compare(stored_rows_value(rows, keys->reason_column), value_of_word("range")))
    return false;
  size_t workload = keys->workloads[old];
  const Mix *mix = &keys->space->inputs.workloads.items[workload];
  if (variants_are_needed(mix) && !value_compare(stored_rows_value(rows, keys->reason_column), value_of_word("kernel")))
    return false;
  Point point;
  point_init(&point, mix, &keys->machines[arch]);
  for (size_t i = 0; i < keys->parameters.count; i++) {
    Binding binding = keys->parameters.items[i].bindings[workload];
    Value value = stored_rows_value(rows, keys->parameters.items[i].column);
    bool is_set = binding.machine || (binding.kernel && value.kind != VALUE_MISSING);
    Error unused;
    if (is_set && !point_set(&point, binding, value, &unused)) return false;
  }
  *key = make_key(keys, workload, keys->views[arch], &point);
  return true;
}
