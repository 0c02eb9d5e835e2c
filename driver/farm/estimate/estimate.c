// Points are drawn at random from the whole job, and timed until there are enough or a second has gone.
// The rows that they give also tell how well the file will compress: a column costs the bits that tell its values
// apart if they repeat, and else the bytes in which they differ. Both figures are rough, and say so.
#include "driver/farm/estimate/estimate.h"

#include "driver/farm/estimate/estimate_point.h"
#include "driver/farm/progress.h"
#include "driver/farm/sharing/distinct.h"
#include "driver/job/space/sample.h"
#include "driver/process/clock.h"
#include "driver/store/hdf5/hdf.h"
#include "driver/store/hdf5/word_storage.h"
#include "sim/base/bits.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { LEAST_POINTS = 5, MOST_POINTS = 256 };
static const double BUDGET_SECONDS = 1, LONGEST_SECONDS = 2.5;
static const double LONG_POINT_SECONDS = 2;
static const double LEAST_HOURS = 0.001;   // that are worth printing
static const double WRITE_SECONDS = 5e-6;  // for a row
static const double SHARED_SECONDS = 4e-6; // for a row that needs no simulation of its own
// What HDF5 adds for a column, for its index of chunks, and for each chunk.
enum { COLUMN_BYTES = 830, INDEX_BYTES = 200, CHUNK_BYTES = 350 };
// What HDF5 adds for a text.
enum { TEXT_BYTES = 36 };
// Of a column's plain size, where there are too few rows to tell.
static const double USUAL_SHARE = 0.3;
// The neighbouring rows of a grid are more alike than drawn ones, and shrink to this.
static const double GRID_SHARE = 0.4;

typedef struct {
  Bytes rows;
  uint64_t timed; // points
  uint64_t ended; // points that gave a row in their time
  double seconds; // of all timed points
  double longest_seconds;

  // A simulation is drawn as often as it has points, so each draw counts for one over their number.
  double simulations;
  double simulation_seconds;
} Trial;

static bool weigh_simulation(const Space *space, uint64_t number, double seconds, Distinct *distinct, Trial *trial,
                             Error *error) {
  Reduction reduction;
  if (!space_reduce(space, number, &distinct->reducer, &reduction, error)) return false;
  if (!reduction.runs) return true;
  double weight = 1 / (double)max64(1, map_get(&distinct->rows, reduction.key.low));
  trial->simulations += weight;
  trial->simulation_seconds += weight * seconds;
  return true;
}

// `distinct` is NULL if points share nothing.
static bool time_points(const Space *space, Shard shard, Distinct *distinct, Trial *trial, Error *error) {
  uint64_t rows = shard_rows(shard);
  double start = clock_cpu_seconds();
  while (trial->timed < min64(rows, MOST_POINTS) &&
         clock_cpu_seconds() - start < (trial->timed < LEAST_POINTS ? LONGEST_SECONDS : BUDGET_SECONDS)) {
    size_t size = trial->rows.size;
    double seconds;
    uint64_t number = shard_point(shard, sample_shuffle(trial->timed++, rows, 0));
    if (!estimate_point(space, number, &trial->rows, &seconds, error)) return false;
    if (distinct && !weigh_simulation(space, number, seconds, distinct, trial, error)) return false;
    trial->ended += trial->rows.size > size;
    trial->seconds += seconds;
    trial->longest_seconds = fmax(trial->longest_seconds, seconds);
  }
  return true;
}

typedef struct {
  Map distinct;
  uint64_t first;     // the bits of the first value
  uint64_t differing; // the bits in which another value differs from it
} Spread;

typedef struct {
  const Schema *schema;
  Spread *spreads;
  uint64_t rows;
} Seen;

static Seen seen_start(Arena *arena, const Schema *schema) {
  return (Seen){schema, arena_alloc(arena, schema->column_count, sizeof(Spread)), 0};
}

static void see_row(Arena *arena, Seen *seen, ByteCursor *cursor) {
  for (size_t i = 0; i < seen->schema->column_count; i++) {
    Value value = row_next_value(cursor, seen->schema->columns[i].kind);
    Spread *spread = &seen->spreads[i];
    uint64_t bits = value.kind == VALUE_MISSING ? 0 : (uint64_t)value.integer; // or those of the real
    if (value.kind == VALUE_WORD) bits = (uint16_t)bytes_checksum(cursor_of_text(value.word));
    if (!seen->rows) spread->first = bits;
    spread->differing |= bits ^ spread->first;
    *map_slot(arena, &spread->distinct, bits) = 1;
  }
  seen->rows++;
}

static double value_bytes(const Seen *seen, size_t column, double plain) {
  const Spread *spread = &seen->spreads[column];
  if (seen->rows < LEAST_POINTS) return USUAL_SHARE * plain;
  if (2 * spread->distinct.count <= seen->rows) return log2((double)spread->distinct.count) / 8;
  return column ? count_bits(spread->differing) / 8.0 : 0; // `point` only counts up
}

static double table_bytes(const Seen *seen, double rows, double share) {
  double bytes = 0;
  for (size_t i = 0; i < seen->schema->column_count; i++) {
    double plain = seen->schema->columns[i].kind == VALUE_WORD ? sizeof(int16_t) : sizeof(Cell);
    bytes += COLUMN_BYTES + (rows <= RESULTS_COMPACT_ROWS ? rows * plain
                                                          : INDEX_BYTES + CHUNK_BYTES * rows / RESULTS_BLOCK_ROWS +
                                                                rows * share * value_bytes(seen, i, plain));
  }
  return bytes;
}

static double column_bytes(const Column *column, size_t row_count) {
  size_t bytes = COLUMN_BYTES + sizeof(Cell) * row_count;
  for (size_t row = 0; row < row_count; row++) {
    Value value = column_get(column, row);
    if (value.kind == VALUE_WORD) bytes += strlen(value.word);
  }
  return (double)bytes;
}

static double provenance_bytes(const Manifest *manifest) {
  double bytes = (double)strlen(manifest->job);
  for (size_t i = 0; i < manifest->provenance.count; i++) {
    const Table *table = &manifest->provenance.items[i].table;
    for (size_t j = 0; j < table->column_count; j++) bytes += column_bytes(&table->columns[j], table->row_count);
  }
  return bytes;
}

// What the words of a column take besides its codes, if the rows have them evenly.
static double word_bytes(const Domain *domain, double rows) {
  const Words *words = domain->words;
  if (!words || !words->list.count) return 0;
  double bytes = 0, count = (double)words->list.count;
  for (size_t i = 0; i < words->list.count; i++) bytes += (double)strlen(words->list.items[i]);
  double text_bytes = bytes / count + TEXT_BYTES;
  switch (word_storage_choose(domain, words->list.count, (uint64_t)rows)) {
  case WORDS_AS_TEXT: return rows * text_bytes;
  case WORDS_AS_CODES: return count * text_bytes;
  case WORDS_AS_ENUM: break;
  }
  return fmin(bytes, count * ENUM_NAME_LIMIT) + (word_storage_has_long_word(words) ? count * text_bytes : 0);
}

static double label_bytes(const Space *space, double rows) {
  Schema schema = schema_of_points(space);
  double bytes = 0;
  for (size_t i = 0; i < schema.column_count; i++) bytes += word_bytes(&schema.columns[i].domain, rows);
  return bytes;
}

// The launches of a job, as its workloads tell them. A point that is timed may not get to its last.
typedef struct {
  Words names;      // of the traces' kernels
  double per_point; // the mean over the workloads
} Launches;

static Launches find_launches(const Space *space) {
  const Inputs *inputs = &space->inputs;
  Launches launches = {0};
  for (const Mix *mix = inputs->workloads.items; mix < inputs->workloads.items + inputs->workloads.count; mix++)
    for (const App *app = mix->apps; app < mix->apps + mix->app_count; app++) {
      const Program *program = &app->workload->program;
      size_t count = app->launch_count ? app->launch_count : program->count;
      launches.per_point += (double)max64(1, count) / (double)inputs->workloads.count;
      for (size_t i = 0; program->count && i < count; i++) {
        const char *name = program->launches[app->launch_count ? app->launches[i] - 1 : i].name;
        if (name) words_add(space->job->arena, &launches.names, name);
      }
    }
  return launches;
}

static void print_bytes(double bytes, FILE *out) {
  static const char *const UNITS[] = {"kB", "MB", "GB", "TB"};
  size_t unit = 0;
  for (bytes /= 1000; bytes >= 1000 && unit + 1 < LENGTH(UNITS); unit++) bytes /= 1000;
  fprintf(out, "%.*f %s", bytes < 10 ? 1 : 0, bytes, UNITS[unit]);
}

static void print_size(const Space *space, const Manifest *manifest, const Trial *trial, FILE *out) {
  Arena *arena = space->job->arena;
  double share = space->method || space->lattice || space->grid == 1 ? 1 : GRID_SHARE;
  Seen points = seen_start(arena, &manifest->points), parts = seen_start(arena, &manifest->parts);
  for (ByteCursor rows = bytes_cursor(&trial->rows); cursor_left(rows);) {
    EncodedRow row = row_next(&rows);
    see_row(arena, &points, &row.values);
    while (cursor_left(row.parts)) see_row(arena, &parts, &row.parts);
  }
  double rows = (double)shard_rows(manifest->shard), scale = trial->ended ? rows / (double)trial->ended : 0;
  double bytes = provenance_bytes(manifest) + table_bytes(&points, rows, share) + label_bytes(space, rows);
  if (space->job->parts) {
    Launches launches = find_launches(space);
    double part_rows = trial->ended ? scale * (double)parts.rows : rows * launches.per_point;
    bytes += table_bytes(&parts, part_rows, share) + word_bytes(&(Domain){.words = &launches.names}, part_rows);
  }
  fputs("file       about ", out);
  print_bytes(bytes, out);
  if (trial->ended) {
    fputs(", and until it is written a journal of about ", out);
    print_bytes(scale * (double)trial->rows.size, out);
  }
  fputc('\n', out);
}

static double seconds_per_row(const Trial *trial, const Distinct *distinct, uint64_t rows) {
  if (!trial->timed) return 0;
  if (!(trial->simulations > 0)) return trial->seconds / (double)trial->timed + WRITE_SECONDS;
  double share = distinct->count / (double)rows;
  return share * trial->simulation_seconds / trial->simulations + (1 - share) * SHARED_SECONDS + WRITE_SECONDS;
}

// A search has not chosen its designs yet.
static void print_distinct(const Space *space, const Distinct *distinct, uint64_t rows, FILE *out) {
  bool is_exact = distinct->looked_at == rows && !space->lattice;
  fprintf(out, "sharing    %s%.0f distinct simulation%s", is_exact ? "" : "about ", distinct->count,
          distinct->count == 1 ? "" : "s");
  if (distinct->looked_at < rows) fprintf(out, ", going by %" PRIu64 " points", distinct->looked_at);
  fputc('\n', out);
}

static void print_time(const Trial *trial, double seconds, FILE *out) {
  double hours = seconds / 3600;
  Error line;
  double shown = fmax(hours, LEAST_HOURS);
  error_format(&line, "%s %.*f core-hours (", hours < shown ? "under" : "about",
               shown >= 10 ? 0 : 1 - (int)floor(log10(shown)), shown);
  progress_append_duration(&line, seconds);
  error_append(&line, " on one core), from %" PRIu64 " timed point%s", trial->timed, trial->timed == 1 ? "" : "s");
  if (trial->ended < trial->timed) {
    error_append(&line, ", %" PRIu64 " of them scaled up from their start; the longest takes about ",
                 trial->timed - trial->ended);
    progress_append_duration(&line, trial->longest_seconds);
  }
  fprintf(out, "time       %s\n", line.message);
}

bool estimate_print(const Space *space, const Manifest *manifest, uint64_t left, bool shares, FILE *out, Error *error) {
  uint64_t rows = shard_rows(manifest->shard);
  Trial trial = {0};
  Distinct distinct = {0};
  bool ok = (!shares || distinct_count(space, manifest->shard, &distinct, error)) &&
            time_points(space, manifest->shard, shares ? &distinct : NULL, &trial, error);
  if (ok) {
    if (shares) print_distinct(space, &distinct, rows, out);
    print_size(space, manifest, &trial, out);
    print_time(&trial, (double)left * seconds_per_row(&trial, &distinct, rows), out);
    if (trial.longest_seconds >= LONG_POINT_SECONDS && !job_find_setting(space->job, "extrapolate"))
      fputs("hint       some points are long; with extrapolate=1, what repeats in them is predicted\n", out);
  }
  distinct_free(&distinct);
  bytes_free(&trial.rows);
  return ok;
}
