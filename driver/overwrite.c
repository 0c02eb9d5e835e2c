#include "driver/overwrite.h"

#include "sim/workload/trace.h"
#include <stdio.h>
#include <sys/stat.h>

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

bool overwrite_file(const char *path, const char *bytes, size_t size, Error *error) {
  FILE *file = fopen(path, "we");
  bool ok = file && fwrite(bytes, 1, size, file) == size;
  ok &= file && !fclose(file);
  return ok || error_system(error, path, "write");
}
