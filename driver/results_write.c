// What a result file holds, in the order in which it is written: /points, /parts, /provenance, the root's attributes.
// Nothing here depends on how the rows came to be, and memory holds one block of rows however many there are.
#include "driver/results_write.h"

#include "driver/hdf_table.h"
#include "sim/base/bits.h"
#include "sim/base/embedded.h"
#include "sim/base/text.h"
#include <errno.h>
#include <string.h>

typedef struct {
  const Space *space;
  HdfFile file;
  Sha256 hash;
  Layout layout;
  HdfTable table; // the one being written
  Words kernels;  // their names, in /parts
  uint64_t part_count;
} Writer;

static bool fail_write(Error *error) {
  return error_set(error, "cannot write the result: %s", errno ? strerror(errno) : "an error in the HDF5 library");
}

static bool write_point(void *context, uint64_t number, Row row, Error *error) {
  Writer *writer = context;
  Value values[writer->layout.fields.count];
  layout_values(&writer->layout, number, row, values);
  hdf_add_row(&writer->table, values);
  Part part;
  for (uint64_t launch; row_next_part(&row, &launch, &part); writer->part_count++)
    words_add(writer->file.arena, &writer->kernels, text_as_utf8(writer->file.arena, part.kernel));
  return writer->file.ok || fail_write(error);
}

static bool write_points(Writer *writer, Journal *journal, Error *error) {
  writer->table = hdf_add_table(&writer->file, "points", writer->layout.fields.items, writer->layout.fields.count,
                                writer->space->count, &writer->hash);
  return journal_walk(journal, write_point, writer, error);
}

static Field plain_field(const char *name, const char *unit, const char *description, ValueKind kind, Role role) {
  return (Field){{name, unit, description, kind, .role = role}, .is_complete = true};
}

static bool write_parts_of_point(void *context, uint64_t number, Row row, Error *error) {
  Writer *writer = context;
  Part part;
  for (uint64_t launch; row_next_part(&row, &launch, &part);)
    hdf_add_row(&writer->table,
                (Value[]){value_of_integer((int64_t)number), value_of_integer(part.application),
                          value_of_integer((int64_t)launch),
                          value_of_word(text_as_utf8(writer->file.arena, part.kernel)),
                          value_of_integer((int64_t)part.cycles), value_of_integer((int64_t)part.warp_instructions),
                          value_of_integer((int64_t)part.thread_instructions)});
  return writer->file.ok || fail_write(error);
}

static bool write_parts(Writer *writer, Journal *journal, Error *error) {
  Field fields[] = {
      layout_point_field(),
      plain_field("application", "", "the number of the application in its point, from 0", VALUE_INTEGER, ROLE_LABEL),
      plain_field("launch", "", "the number of the launch in its workload, from 1", VALUE_INTEGER, ROLE_LABEL),
      plain_field("kernel", "", "the name of the kernel", VALUE_WORD, ROLE_LABEL),
      plain_field("cycles", "cycles", "from the launch's start to its end", VALUE_INTEGER, ROLE_METRIC),
      plain_field("warp_instructions", "instructions", "instructions issued", VALUE_INTEGER, ROLE_METRIC),
      plain_field("thread_instructions", "instructions", "their active lanes", VALUE_INTEGER, ROLE_METRIC)};
  fields[3].words = &writer->kernels;
  writer->table = hdf_add_table(&writer->file, "parts", fields, LENGTH(fields), writer->part_count, &writer->hash);
  return journal_walk(journal, write_parts_of_point, writer, error);
}

static Field code_field(const char *description) {
  return plain_field("code", "", description, VALUE_INTEGER, ROLE_LABEL);
}

static void write_archs(Writer *writer) {
  enum { LABELS = 3 };
  const Inputs *inputs = &writer->space->inputs;
  size_t count = LABELS + machine_param_count;
  Field *fields = arena_alloc(writer->file.arena, count, sizeof *fields);
  Value *values = arena_alloc(writer->file.arena, count, sizeof *values);
  fields[0] = code_field("the code of the arch in /points/arch");
  fields[1] = plain_field("arch", "", "its name", VALUE_WORD, ROLE_LABEL);
  fields[2] = plain_field("title", "", "its title", VALUE_WORD, ROLE_LABEL);
  for (size_t i = LABELS; i < count; i++)
    fields[i] = layout_machine_field(writer->file.arena, &machine_params[i - LABELS]);
  HdfTable table = hdf_add_table(&writer->file, "provenance/archs", fields, count, inputs->archs.count, NULL);
  for (size_t row = 0; row < inputs->archs.count; row++) {
    const Arch *arch = &inputs->archs.items[row];
    values[0] = value_of_integer((int64_t)row);
    values[1] = value_of_word(arch->name);
    values[2] = value_of_word(arch->title);
    for (size_t i = LABELS; i < count; i++) values[i] = machine_get(&arch->machine, &machine_params[i - LABELS]);
    hdf_add_row(&table, values);
  }
}

static void write_workloads(Writer *writer) {
  const Inputs *inputs = &writer->space->inputs;
  const Field fields[] = {
      code_field("the code of the workload in /points/workload"),
      plain_field("workload", "", "its name", VALUE_WORD, ROLE_LABEL),
      plain_field("sha256", "", "the hash of its content, however compressed", VALUE_WORD, ROLE_LABEL),
      plain_field("text", "", "of a written kernel; empty for a trace", VALUE_WORD, ROLE_LABEL)};
  HdfTable table =
      hdf_add_table(&writer->file, "provenance/workloads", fields, LENGTH(fields), inputs->applications.count, NULL);
  for (size_t row = 0; row < inputs->applications.count; row++) {
    const Application *application = inputs->applications.items[row];
    const Workload *workload = application->workload;
    hdf_add_row(&table,
                (Value[]){value_of_integer((int64_t)row), value_of_word(application->name),
                          value_of_word(workload->sha256), value_of_word(workload->text ? workload->text : "")});
  }
}

// The defaults of the kernels' parameters, a row for each workload. Of two kinds under one name, the first is kept.
static Table kernel_defaults(Arena *arena, const Inputs *inputs) {
  Table table = {.row_count = inputs->workloads.count};
  table_add(arena, &table, code_field("the code of the workload in /points/workload").head);
  for (size_t row = 0; row < table.row_count; row++) {
    const Application *workload = &inputs->workloads.items[row];
    column_set(&table.columns[0], row, value_of_integer((int64_t)row));
    for (size_t i = 0; i < workload->param_count; i++) {
      const KernelParam *param = &workload->params[i];
      Column *column = table_find(&table, param->name);
      if (!column)
        column = table_add(arena, &table,
                           plain_field(param->name, "", param->description, param->fallback.kind, ROLE_PARAMETER).head);
      if (column->role == ROLE_PARAMETER && column->kind == param->fallback.kind)
        column_set(column, row, application_common_default(workload, i));
    }
  }
  return table;
}

static void write_kernels(Writer *writer) {
  Table defaults = kernel_defaults(writer->file.arena, &writer->space->inputs);
  Field *fields = arena_alloc(writer->file.arena, defaults.column_count, sizeof *fields);
  Value *values = arena_alloc(writer->file.arena, defaults.column_count, sizeof *values);
  for (size_t i = 0; i < defaults.column_count; i++) {
    fields[i] = (Field){.head = defaults.columns[i], .is_complete = i == 0};
    for (size_t row = 0; row < defaults.row_count; row++)
      fields[i].has_negative |= value_as_real(column_get(&defaults.columns[i], row)) < 0;
  }
  HdfTable table =
      hdf_add_table(&writer->file, "provenance/kernels", fields, defaults.column_count, defaults.row_count, NULL);
  for (size_t row = 0; row < defaults.row_count; row++) {
    for (size_t i = 0; i < defaults.column_count; i++) values[i] = column_get(&defaults.columns[i], row);
    hdf_add_row(&table, values);
  }
}

static void write_provenance(Writer *writer, const Resolved *resolved, const char *rows_sha256) {
  HdfFile *file = &writer->file;
  hdf_add_group(file, "provenance");
  hdf_add_text(file, "provenance/job", resolved->text);
  write_archs(writer);
  write_workloads(writer);
  write_kernels(writer);
  hdf_add_attribute(file, file->file, "format", value_of_word(RESULTS_FORMAT));
  hdf_add_attribute(file, file->file, "format_version", value_of_integer(RESULTS_FORMAT_VERSION));
  hdf_add_attribute(file, file->file, "warpfarm_version", value_of_word(embedded_version));
  hdf_add_attribute(file, file->file, "model_sha256", value_of_word(embedded_model_sha256));
  hdf_add_attribute(file, file->file, "job_sha256", value_of_word(resolved->sha256));
  hdf_add_attribute(file, file->file, "rows_sha256", value_of_word(rows_sha256));
}

bool results_write(const char *path, const Space *space, const Resolved *resolved, Journal *journal, Error *error) {
  Writer writer = {.space = space, .layout = layout_make(space)};
  char rows_sha256[SHA256_HEX_SIZE];
  if (!sha256_begin(&writer.hash)) return error_memory(error);
  writer.file = hdf_create(space->job->arena, path);
  if (writer.file.ok) errno = 0;
  bool ok = write_points(&writer, journal, error) && (!space->job->parts || write_parts(&writer, journal, error));
  sha256_end(&writer.hash, rows_sha256);
  if (ok) write_provenance(&writer, resolved, rows_sha256);
  bool closed = hdf_close(&writer.file);
  return ok && (closed || fail_write(error));
}
