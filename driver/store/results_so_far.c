// A journal's rows are written to a temporary result file, so that readers need to know one format only.
// That file loses its name as soon as it is made, so nothing is left behind however the command ends.
// The journal is only read, and a run may go on appending to it, or finish and remove it.
#include "driver/store/results_so_far.h"

#include "driver/process/command.h"
#include "driver/store/results_write.h"
#include <inttypes.h>
#include <unistd.h>

static bool open_rows(Journal *journal, const char *path, Results *results, Error *error) {
  HdfFile file;
  if (!hdf_create_temporary(journal->arena, &file, error)) return false;
  bool is_written = results_write(&file, journal, NULL, NULL, error) && (hdf_flush(&file) || results_write_fail(error));
  if (!is_written) {
    hdf_close(&file);
    return error_locate(error, "a temporary file (TMPDIR names its folder)", 0);
  }
  command_print(stderr, "%s: not finished; these are the %" PRIu64 " of %" PRIu64 " points that are done\n", path,
                journal_count(journal), journal->rows);
  bool ok = results_adopt(journal->arena, path, file.file, results, error);
  results->is_unfinished = true;
  return ok;
}

bool results_open_so_far(Arena *arena, const char *path, Results *results, Error *error) {
  const char *folder = journal_folder(arena, path);
  if (access(path, F_OK) && !access(folder, F_OK)) {
    Journal journal;
    *results = (Results){.handle = H5I_INVALID_HID};
    bool ok = journal_inspect(arena, folder, &journal, error) && open_rows(&journal, path, results, error);
    journal_close(&journal);
    if (ok || access(path, F_OK)) return ok;
  }
  return results_open(arena, path, results, error);
}
