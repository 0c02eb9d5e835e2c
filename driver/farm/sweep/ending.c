// A sweep that does not end with its rows always says whether the same command resumes it.
#include "driver/farm/sweep/ending.h"

#include "driver/farm/search/summary.h"
#include "driver/farm/sweep/highlights.h"
#include "driver/farm/sweep/printed_rows.h"
#include "driver/process/clock.h"
#include "driver/process/stop.h"
#include "driver/store/output/run_log.h"
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

static ExitStatus report_stop(const Sweep *sweep) {
  Error line;
  error_format(&line, "stopped with %" PRIu64 " of %" PRIu64 " points done; run the same command again to %s",
               sweep->progress.done, sweep->rows, sweep->progress.done == sweep->rows ? "write the file" : "resume");
  if (!sweep->output.path)
    error_format(&line, "stopped with %" PRIu64 " of %" PRIu64 " points done; with -o they would have been kept",
                 sweep->progress.done, sweep->rows);
  run_log_line(sweep->output.log, "%s", line.message);
  return command_fail(EXIT_STOPPED, &line);
}

static ExitStatus report_error(Sweep *sweep, Error *error) {
  Output *output = &sweep->output;
  if (output_is_overtaken(output)) return output_report(output, "done by another run");
  if (output->path && !sweep->cannot_resume &&
      !access(arena_printf(output->arena, "%s.rows", output->journal.stem), F_OK))
    error_append(error, ". The finished rows are in the journal, and the same command resumes");
  run_log_line(output->log, "error: %s", error->message);
  return command_fail(EXIT_ERROR, error);
}

static bool may_go_on(void) { return !stop_requested(); }

// Rows from the journal or from --reuse took none in this run.
static const char *describe_simulations(const Sweep *sweep) {
  uint64_t count = sweep->progress.simulations;
  return arena_printf(sweep->output.arena, "%" PRIu64 " distinct simulation%s%s", count, count == 1 ? "" : "s",
                      sweep->progress.resumed ? " in this run" : "");
}

static ExitStatus write_file(Sweep *sweep) {
  Output *output = &sweep->output;
  Error error;
  // If writing takes longer than --stop-after allows, it must still be done some time.
  if (output->resumed == sweep->rows) stop_set_deadline(INFINITY);
  if (!output_finish(output, may_go_on, &error))
    return stop_requested() ? report_stop(sweep) : report_error(sweep, &error);
  bool is_in_a_hurry = stop_requested();
  stop_set_deadline(INFINITY); // the result is there, so the status must not say otherwise
  const char *how = arena_printf(output->arena, "in %.1f s", clock_seconds() - sweep->options.start_seconds);
  if (sweep->farm.work.memo) output->remark = describe_simulations(sweep);
  ExitStatus status = output_report(output, how);
  if (sweep->space.lattice) summary_print(&sweep->search.history, stderr);
  if (!sweep->options.shard.count && !is_in_a_hurry)
    highlights_print(output->arena, output->path, sweep->space.lattice);
  return status;
}

static ExitStatus print_rows(Sweep *sweep) {
  Error error;
  stop_set_mode(STOP_AT_ONCE);
  Table points;
  if (!sweep_read_rows(sweep, &points, &error)) return report_error(sweep, &error);
  printed_rows_write(sweep->space.job, &points, stdout);
  progress_print_notes(&sweep->progress);
  const Progress *progress = &sweep->progress;
  if (sweep->farm.work.memo &&
      progress->simulations < progress->outcomes[STATUS_OK] + progress->outcomes[STATUS_FAILED])
    fprintf(stderr, "%" PRIu64 " points; %s\n", sweep->rows, describe_simulations(sweep));
  if (sweep->space.lattice) summary_print(&sweep->search.history, stderr);
  return sweep->progress.outcomes[STATUS_FAILED] ? EXIT_FAILED_ROWS : EXIT_DONE;
}

ExitStatus ending_deliver(Sweep *sweep, SweepEnd end, Error *error) {
  if (end == SWEEP_ALREADY_DONE) return output_report(&sweep->output, "already done");
  if (end == SWEEP_STOPPED) return report_stop(sweep);
  if (end == SWEEP_FAILED) return report_error(sweep, error);
  return sweep->output.path ? write_file(sweep) : print_rows(sweep);
}
