// The manifest of a job that is about to run: its columns, and the tables of /provenance.
// Nothing here depends on the host, the folder or the time.
#include "driver/store/rows/manifest.h"

#include "driver/store/hdf5/word_storage.h"
#include "driver/store/rows/points_share.h"
#include "sim/base/bits.h"
#include "sim/base/embedded.h"
#include "sim/io/unicode.h"

// The first column of each table is its row's number, which is also the code of a word in /points.
static Table numbered_table(Arena *arena, size_t row_count, const char *description) {
  Table table = {.row_count = row_count};
  Column *codes = table_add(arena, &table, schema_plain_column("code", "", description, VALUE_INTEGER, ROLE_LABEL));
  for (size_t row = 0; row < row_count; row++) codes->cells[row].integer = (int64_t)row;
  return table;
}

static Cell *add_texts(Arena *arena, Table *table, const char *name, const char *description) {
  return table_add(arena, table, schema_plain_column(name, "", description, VALUE_WORD, ROLE_LABEL))->cells;
}

static Table arch_table(Arena *arena, const Inputs *inputs) {
  const Arch *archs = inputs->archs.items;
  Table table = numbered_table(arena, inputs->archs.count, "the code of the arch in /points/arch");
  Cell *names = add_texts(arena, &table, "arch", "its name");
  Cell *titles = add_texts(arena, &table, "title", "its title");
  for (size_t row = 0; row < table.row_count; row++) {
    names[row].word = archs[row].name;
    titles[row].word = archs[row].title;
  }
  for (const Param *param = machine_params; param < machine_params + machine_param_count; param++) {
    Column *column = table_add(arena, &table, schema_machine_column(arena, param));
    for (size_t row = 0; row < table.row_count; row++) column_set(column, row, machine_get(&archs[row].machine, param));
  }
  if (!inputs->has_cuda) return table;
  Column generation =
      schema_plain_column("sm", "", "its compute capability, or 0 if it names none", VALUE_INTEGER, ROLE_LABEL);
  Cell *generations = table_add(arena, &table, generation)->cells;
  for (size_t row = 0; row < table.row_count; row++) generations[row].integer = archs[row].sm;
  return table;
}

static Table workload_table(Arena *arena, const Inputs *inputs) {
  Table table = numbered_table(arena, inputs->sources.count, "the code of the workload in /points/workload");
  Cell *names = add_texts(arena, &table, "workload", "its name");
  Cell *hashes = add_texts(arena, &table, "sha256", "the hash of its content, however compressed");
  Cell *texts = add_texts(arena, &table, "text", "of a written kernel; empty for a trace");
  Cell *decoders = add_texts(arena, &table, "decoder", "the version of the decoder that read a trace");
  Cell *copies = add_texts(arena, &table, "copies_sha256", "the hash of a trace's copies from the host, if it has any");
  for (size_t row = 0; row < table.row_count; row++) {
    const WorkloadSource *source = &inputs->sources.items[row];
    names[row].word = source->name;
    hashes[row].word = *source->workload->sha256 ? source->workload->sha256 : NULL;
    texts[row].word = source->workload->text;
    decoders[row].word = *source->workload->decoder ? source->workload->decoder : NULL;
    copies[row].word = *source->workload->copies_sha256 ? source->workload->copies_sha256 : NULL;
  }
  return table;
}

static Column *add_kernel_column(Arena *arena, Table *table, const KernelParam *param) {
  Column column = schema_plain_column(param->name, "", param->description, param->fallback.kind, ROLE_PARAMETER);
  column.domain.is_complete = false; // a workload may lack the parameter
  return table_add(arena, table, column);
}

// The defaults of the kernels' parameters, a row for each workload. Of two kinds under one name, the first is kept.
static Table kernel_table(Arena *arena, const Inputs *inputs) {
  Table table = numbered_table(arena, inputs->workloads.count, "the code of the workload in /points/workload");
  for (size_t row = 0; row < table.row_count; row++) {
    const Mix *workload = &inputs->workloads.items[row];
    for (size_t i = 0; i < workload->param_count; i++) {
      const KernelParam *param = &workload->params[i];
      if (param->is_macro) continue;
      Column *column = table_find(&table, param->name);
      if (!column) column = add_kernel_column(arena, &table, param);
      if (column->role != ROLE_PARAMETER || column->kind != param->fallback.kind) continue;
      Value value = mix_default(workload, param);
      column_set(column, row, value);
      column->domain.has_negative |= value_as_real(value) < 0;
    }
  }
  return table;
}

static const char *flags_text(Arena *arena, const CudaSource *source) {
  static const char *const own[] = {CUDA_SOURCE_FLAGS};
  const char *text = *own;
  for (size_t i = 1; i < LENGTH(own); i++) text = arena_printf(arena, "%s %s", text, own[i]);
  for (size_t i = 0; i < source->flags.count; i++) text = arena_printf(arena, "%s %s", text, source->flags.items[i]);
  return text;
}

static const char *hash_of(Arena *arena, Span bytes) {
  char *hex = arena_alloc(arena, SHA256_HEX_SIZE, 1);
  Sha256 hash;
  if (!sha256_begin(&hash)) arena_fail(arena);
  sha256_add(&hash, bytes.bytes, bytes.size);
  sha256_end(&hash, hex);
  return hex;
}

// A row for each file of each CUDA source. A library of headers may be far larger than the result, hence the limit.
static Table source_table(Arena *arena, const Inputs *inputs) {
  enum { HEADER_BYTE_LIMIT = 1 << 20 };
  const WorkloadSource *first = inputs->sources.items, *end = first + inputs->sources.count;
  size_t count = 0, row = 0;
  for (const WorkloadSource *source = first; source < end; source++)
    count += source->cuda ? source->cuda->files.count : 0;
  Table table = numbered_table(arena, count, "the number of the row");
  Cell *files = add_texts(arena, &table, "file", "a CUDA source, or a file that it includes");
  Cell *workloads = add_texts(arena, &table, "workload", "whose file it is");
  Cell *hashes = add_texts(arena, &table, "sha256", "the hash of its bytes");
  Cell *texts =
      add_texts(arena, &table, "text", "empty if it is no text, and after the first MiB of a workload's headers");
  Cell *flags = add_texts(arena, &table, "flags", "of the compiler, beside the generation and the macros");
  Cell *compilers = add_texts(arena, &table, "compiler", "its version");
  for (const WorkloadSource *source = first; source < end; source++)
    for (size_t i = 0, bytes = 0; source->cuda && i < source->cuda->files.count; i++, row++) {
      const SourceFile *file = &source->cuda->files.items[i];
      bool is_text = strlen(file->bytes.bytes) == file->bytes.size;
      bytes += i && is_text ? file->bytes.size : 0;
      files[row].word = unicode_valid(arena, file->name);
      workloads[row].word = source->name;
      hashes[row].word = hash_of(arena, file->bytes);
      texts[row].word =
          is_text && file->bytes.size && bytes <= HEADER_BYTE_LIMIT ? unicode_valid(arena, file->bytes.bytes) : NULL;
      flags[row].word = flags_text(arena, source->cuda);
      compilers[row].word = *source->cuda->compiler ? source->cuda->compiler : NULL;
    }
  return table;
}

// A file takes such words from its rows, so no journal needs to list them.
static void forget_long_domains(const Schema *schema) {
  for (Column *column = schema->columns; column < schema->columns + schema->column_count; column++)
    if (!word_storage_fits_enum(&column->domain)) column->domain.words = NULL;
}

Manifest manifest_make(const Space *space, const Resolved *resolved, Shard shard) {
  Arena *arena = space->job->arena;
  Manifest manifest = {.warpfarm_version = embedded_version,
                       .model_sha256 = embedded_model_sha256,
                       .job_sha256 = resolved->sha256,
                       .job = points_share_cut(arena, resolved->text, shard),
                       .shard = shard,
                       .points = schema_of_points(space)};
  forget_long_domains(&manifest.points);
  if (space->job->parts) manifest.parts = schema_of_parts(arena);
  *VECTOR_ADD(arena, manifest.provenance, 1) = (ProvenanceTable){"archs", arch_table(arena, &space->inputs)};
  *VECTOR_ADD(arena, manifest.provenance, 1) = (ProvenanceTable){"workloads", workload_table(arena, &space->inputs)};
  *VECTOR_ADD(arena, manifest.provenance, 1) = (ProvenanceTable){"kernels", kernel_table(arena, &space->inputs)};
  if (space->inputs.has_cuda)
    *VECTOR_ADD(arena, manifest.provenance, 1) = (ProvenanceTable){"sources", source_table(arena, &space->inputs)};
  return manifest;
}
