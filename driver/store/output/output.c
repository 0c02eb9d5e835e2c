// The result is written inside the journal's folder, synced, and then given its name. The journal goes only once that
// name is on disk too. So a kill or a crash at any moment leaves either the whole file or the whole journal, and a
// reader that has an old file open keeps it.
#include "driver/store/output/output.h"

#include "driver/store/output/run_log.h"
#include "driver/store/overwrite.h"
#include "driver/store/results_manifest.h"
#include "driver/store/results_write.h"
#include "sim/io/text.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool refuse(Error *error) {
  error_append(error, "; choose another output, or discard it with --force");
  return false;
}

// Passes if there is no file, or it is the finished result of this very job.
static bool check_existing(Output *output, Error *error) {
  if (access(output->path, F_OK)) return true;
  Results results;
  Manifest found;
  bool readable =
      results_open(output->arena, output->path, &results, error) && results_read_manifest(&results, &found, error);
  results_close(&results);
  if (!readable) return refuse(error);
  if ((output->is_finished = manifest_tag(&found) == manifest_tag(output->manifest))) return true;
  error_format(error, "%s: holds the results of ", output->path);
  manifest_append_difference(output->arena, &found, output->manifest, error);
  return refuse(error);
}

static const char *home_of(const Output *output) {
  const char *slash = strrchr(output->path, '/');
  return slash ? arena_printf(output->arena, "%.*s/", (int)(slash - output->path), output->path) : ".";
}

static bool check_place(const Output *output, Error *error) {
  struct stat status;
  const char *path = output->path;
  if (!lstat(path, &status) && (stat(path, &status) || !S_ISREG(status.st_mode)))
    return error_at(error, path, 0, "is not a plain file; -o takes the name of one, such as out.h5");
  const char *home = home_of(output);
  return !access(home, access(path, F_OK) ? W_OK : F_OK) ||
         error_at(error, path, 0, "cannot write in %s: %s", home, strerror(errno));
}

// A file or a folder. Some file systems cannot sync a folder, and say so in several ways.
static bool sync_path(const char *path, int flags) {
  int file = open(path, flags | O_CLOEXEC);
  bool ok = file >= 0 && (!fsync(file) || errno == EINVAL || errno == ENOTSUP || errno == EBADF);
  if (file >= 0) close(file);
  return ok || (file < 0 && errno == EACCES);
}

static bool remove_journal(Output *output, Error *error) {
  uint64_t tag = manifest_tag(output->manifest);
  journal_close(&output->journal); // NFS cannot remove a folder while a file in it is open
  const char *folder = journal_folder(output->arena, output->path);
  if (access(folder, F_OK)) return true;
  return (sync_path(home_of(output), O_RDONLY) || error_system(error, output->path, "sync its folder")) &&
         journal_remove(folder, &tag, error);
}

bool output_is_overtaken(Output *output) {
  Error unused;
  if (output->path && check_existing(output, &unused) && output->is_finished) remove_journal(output, &unused);
  return output->is_finished;
}

static const char *log_path(const Output *output) { return run_log_path(output->arena, output->path); }

static bool check_log(const Output *output, Error *error) {
  const char *path = log_path(output);
  if (path_is_folder(path)) return error_at(error, path, 0, "is a folder, and the log needs that name");
  return !access(path, W_OK) || errno == ENOENT || error_system(error, path, "write");
}

bool output_check(Output *output, const Words *inputs, bool force, Error *error) {
  const char *path = output->path;
  output->force = force;
  if (path && (!overwrite_check(path, inputs->list.items, inputs->list.count, error) ||
               !overwrite_check(log_path(output), inputs->list.items, inputs->list.count, error) ||
               !check_place(output, error) || (!force && !check_existing(output, error))))
    return false;
  const char *folder = path && !force && !output->is_finished ? journal_folder(output->arena, path) : NULL;
  if (!journal_open(output->arena, folder, output->manifest, &output->journal, error)) return refuse(error);
  if (path && !output->is_finished && !check_log(output, error)) return false;
  output->resumed = output->is_finished ? output->journal.rows : journal_count(&output->journal);
  return true;
}

bool output_begin(Output *output, int ranks, Error *error) {
  const char *path = output->path;
  if (!path) return journal_begin(&output->journal, ranks, error);
  if (output->is_finished) { // a run may have been killed between its last two steps
    remove_journal(output, error);
    return true;
  }
  const char *suffix = strrchr(path, '.');
  if (suffix && !strcasecmp(suffix, ".csv"))
    command_warn("%s will be an HDF5 file, whatever its name; 'warpfarm export' makes CSV from it", path);
  const char *folder = output->journal.folder = journal_folder(output->arena, path);
  if (output->force && !journal_remove(folder, NULL, error)) return false;
  if (!journal_begin(&output->journal, ranks, error)) return !output->force && output_is_overtaken(output);
  if (!(output->log = fopen(log_path(output), "ae"))) return error_system(error, log_path(output), "write");
  return !output->force || output->keeps_old_file || !unlink(path) || errno == ENOENT ||
         error_system(error, path, "remove it");
}

static bool write_partial(Output *output, const char *partial, bool (*go_on)(void), Error *error) {
  HdfFile file = hdf_create(output->arena, partial);
  bool ok = results_write(&file, &output->journal, go_on, &output->written, error);
  if (!hdf_close(&file) && ok) ok = results_write_fail(error);
  return ok ? sync_path(partial, O_WRONLY) || error_system(error, output->path, "write")
            : error_locate(error, output->path, 0);
}

// Another file may have taken the name during a long run. A link never replaces one, but not every disk has links.
static bool publish(Output *output, const char *partial, Error *error) {
  if (output->force && output->keeps_old_file)
    return !rename(partial, output->path) || error_system(error, output->path, "write");
  if (!link(partial, output->path)) return true;
  return check_existing(output, error) &&
         (output->is_finished || !rename(partial, output->path) || error_system(error, output->path, "write"));
}

bool output_finish(Output *output, bool (*go_on)(void), Error *error) {
  const char *partial = journal_scratch_path(&output->journal);
  bool ok = write_partial(output, partial, go_on, error) && publish(output, partial, error);
  unlink(partial);
  if (!ok) output->written = (Outcomes){0};
  Error leftover;
  if (ok && !remove_journal(output, &leftover)) command_warn("%s", leftover.message);
  return ok;
}

// Opening a result takes as long as thousands of small points.
static bool count_outcomes(const Output *output, Outcomes *outcomes, Error *error) {
  *outcomes = output->written;
  if (outcomes_total(*outcomes)) return true;
  Results results;
  bool ok = results_open(output->arena, output->path, &results, error) && results_count(&results, outcomes, error);
  results_close(&results);
  return ok;
}

ExitStatus output_report(const Output *output, const char *how) {
  Outcomes outcomes;
  Error line;
  if (!count_outcomes(output, &outcomes, &line)) return command_fail(EXIT_ERROR, &line);
  uint64_t count = outcomes_total(outcomes);
  error_format(&line, "%s: %" PRIu64 " point%s %s", output->path, count, count == 1 ? "" : "s", how);
  if (outcomes.infeasible || outcomes.failed)
    error_append(&line, " (%" PRIu64 " ok, %" PRIu64 " infeasible, %" PRIu64 " failed; %s.log says why)", outcomes.ok,
                 outcomes.infeasible, outcomes.failed, output->path);
  if (output->remark) error_append(&line, "; %s", output->remark);
  command_print(stderr, "%s\n", line.message);
  run_log_line(output->log, "%s", line.message);
  return outcomes.failed ? EXIT_FAILED_ROWS : EXIT_DONE;
}

void output_close(Output *output) {
  journal_close(&output->journal);
  if (output->log) fclose(output->log);
  output->log = NULL;
}
