// Each line is a keyword and its value. The last is the number of points, which scripts read.
#include "driver/farm/sweep/dry_run.h"

#include "driver/farm/estimate/estimate.h"
#include "driver/farm/sweep/rounds.h"
#include "driver/job/space/lattice.h"
#include "sim/base/bits.h"
#include <inttypes.h>

enum { LISTED_LIMIT = 12 };

// Prints the separator before item `index`, and says whether the item is still within the part that is shown.
static bool list_next(size_t index, size_t count, FILE *out) {
  if (index == LISTED_LIMIT) fprintf(out, ", and %zu more", count - index);
  if (index && index < LISTED_LIMIT) fputs(", ", out);
  return index < LISTED_LIMIT;
}

static void print_setting(const Space *space, const Variable *variable, FILE *out) {
  const Setting *setting = job_find_setting(space->job, variable->name.text);
  if (!setting) return;
  fprintf(out, "%-10s %s = %s", origin_words[setting->origin], setting->name.text,
          setting->formula ? setting->formula : "");
  const Values *values = &setting->values;
  for (size_t i = 0; i < values->runs.count && list_next(i, values->runs.count, out); i++)
    fputs(values_run_text(space->job->arena, &values->runs.items[i], false), out);
  if (values->count > 1) fprintf(out, " (%" PRIu64 " values)", values->count);
  fputc('\n', out);
}

static void print_formulas(const char *keyword, Mentions formulas, FILE *out) {
  for (size_t i = 0; i < formulas.count; i++) command_print(out, "%-10s %s\n", keyword, formulas.items[i].text);
}

static void print_search(const Space *space, FILE *out) {
  const JobSearch *search = &space->job->search;
  const Lattice *lattice = space->lattice;
  uint64_t rounds = 0;
  uint64_t largest = 0;
  for (uint64_t done = 0, size; done < lattice->count; done += size, rounds++) {
    size = min64(search_round_size(search, done), lattice->count - done);
    largest = max64(largest, size);
  }
  if (space->job->where.text) fprintf(out, "where      %s\n", space->job->where.text);
  print_formulas("min", search->min, out);
  print_formulas("max", search->max, out);
  print_formulas("subject_to", search->subject_to, out);
  fprintf(out,
          "search     %" PRIu64 " of %.*g designs, in %" PRIu64 " round%s of up to %" PRIu64 " points (seed %" PRIu64
          ")\n",
          lattice->count, lattice->size < 1e15 ? 15 : 3, lattice->size, rounds, rounds == 1 ? "" : "s",
          largest * space->inputs.workloads.count, search->seed);
}

static void print_job(const Space *space, FILE *out) {
  const Job *job = space->job;
  const Inputs *inputs = &space->inputs;
  fputs("workloads  ", out);
  for (size_t i = 0; i < inputs->workloads.count && list_next(i, inputs->workloads.count, out); i++)
    fputs(inputs->workloads.items[i].name, out);
  fputs("\narch       ", out);
  for (size_t i = 0; i < inputs->archs.count && list_next(i, inputs->archs.count, out); i++)
    fputs(inputs->archs.items[i].name, out);
  fputc('\n', out);
  if (job->points.table.row_count) fprintf(out, "designs    %zu rows\n", job->points.table.row_count);
  for (size_t i = 0; i < space->variables.count; i++) print_setting(space, &space->variables.items[i], out);
  if (space->method)
    fprintf(out, "sample     %" PRIu64 " of the sweep's %" PRIu64 " rows (%s, seed %" PRIu64 ")\n", job->sample.count,
            space->grid, sample_words[job->sample.method], job->sample.seed);
  if (space->lattice)
    print_search(space, out);
  else if (job->where.text)
    fprintf(out, "where      %s (drops %" PRIu64 ")\n", job->where.text, space->candidates - space->count);
}

// Nothing is compiled, so points can be timed only if the cache has all their variants.
static bool print_variants(Sweep *sweep, bool *can_be_timed, Error *error) {
  Space *space = &sweep->space;
  *can_be_timed = true;
  if (!space->inputs.has_cuda) return true;
  for (uint64_t row = 0; row < sweep->rows; row++)
    if (!space_note_variants(space, shard_point(sweep->manifest.shard, row), NULL, error)) return false;
  if (!variants_open(space->job->arena, &space->variants, &space->inputs, error)) return false;
  size_t count = space->variants.items.count, cached = 0;
  for (size_t i = 0; i < count; i++) cached += space->variants.items.items[i]->is_open;
  printf("variants   %s%zu to compile and capture, of which the cache has %zu\n", space->lattice ? "about " : "", count,
         cached);
  *can_be_timed = cached == count;
  if (!*can_be_timed) puts("time       unknown until they are captured");
  return true;
}

ExitStatus dry_run_print(Sweep *sweep) {
  Output *output = &sweep->output;
  Error error;
  sweep_print_warnings(sweep);
  if (sweep->reuses && !(sweep->space.lattice ? rounds_count_reused(sweep, &error)
                                              : reuse_take(&sweep->reuse, &sweep->space, &output->journal, sweep->rows,
                                                           &sweep->reused, &error)))
    return command_fail(EXIT_BAD_INPUT, &error);
  print_job(&sweep->space, stdout);
  Shard shard = sweep->manifest.shard;
  if (shard.count > 1)
    printf("shard      %" PRIu64 "/%" PRIu64 " of the job's %" PRIu64 " points\n", shard.index, shard.count,
           sweep->space.count);
  if (output->resumed) printf("done       %" PRIu64 " already, in %s\n", output->resumed, output->path);
  if (sweep->reuses) printf("reused     %" PRIu64 " from %s\n", sweep->reused, sweep->reuse.results.path);
  bool can_be_timed;
  if (!print_variants(sweep, &can_be_timed, &error)) return command_fail(EXIT_BAD_INPUT, &error);
  fflush(stdout);
  if (can_be_timed && !estimate_print(&sweep->space, &sweep->manifest,
                                      sweep->rows - min64(output->resumed + sweep->reused, sweep->rows),
                                      sweep->farm.work.memo, stdout, &error))
    return command_fail(EXIT_ERROR, &error);
  printf("%" PRIu64 " point%s\n", sweep->rows, sweep->rows == 1 ? "" : "s");
  return EXIT_DONE;
}
