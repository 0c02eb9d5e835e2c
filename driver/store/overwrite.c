// Files are told apart by their device and inode, so no other name or link hides that two are one.
#include "driver/store/overwrite.h"

#include "driver/store/results.h"
#include "sim/workload/packed/packed.h"
#include "sim/workload/trace.h"
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

bool overwrite_is_same(const char *first, const char *second) {
  struct stat a, b;
  return !stat(first, &a) && !stat(second, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool overwrite_check(const char *path, const char *const *inputs, size_t count, Error *error) {
  struct stat file;
  if (stat(path, &file) || !S_ISREG(file.st_mode)) return true;
  for (size_t i = 0; i < count; i++)
    if (inputs[i] && overwrite_is_same(path, inputs[i]))
      return error_at(error, path, 0, "is an input of this run; give the output another name");
  // A list may name launches anywhere, so these are told by their content.
  return !trace_recognise(path) || error_at(error, path, 0, "is part of a trace; give the output another name");
}

bool overwrite_check_side_file(const char *path, const char *const *inputs, size_t count, Error *error) {
  struct stat file;
  char copy[PATH_MAX];
  bool exists = !stat(path, &file);
  if (!exists && errno != ENOENT) return error_system(error, path, "write");
  if (exists && S_ISDIR(file.st_mode)) return error_at(error, path, 0, "is a folder; give the name of a file");
  if (!overwrite_check(path, inputs, count, error)) return false;
  if (results_recognise(path)) return error_at(error, path, 0, "is an HDF5 file; give the output another name");
  snprintf(copy, sizeof copy, "%s", path);
  return !access(exists ? path : dirname(copy), W_OK) || error_system(error, path, "write");
}

bool overwrite_check_packed(const char *output, const char *input, Error *error) {
  struct stat status;
  if (!output) return error_set(error, "name the packed file with -o, as in -o app.wfp");
  if (stat(output, &status)) return true;
  if (!S_ISREG(status.st_mode)) return error_at(error, output, 0, "is not a plain file; give the output another name");
  if (!status.st_size || packed_recognise(output)) return true;
  return overwrite_check(output, &input, 1, error) &&
         error_at(error, output, 0, "exists and is no packed file; remove it, or give the output another name");
}
