#include "driver/capture/source/shell_safety.h"

#include "sim/io/temporary.h"
#include <stdlib.h>

static bool check_spelling(const char *path, const char *remedy, Error *error) {
  return !strpbrk(path, "$`\"\\\n") ||
         error_at(error, path, 0, "nvcc cannot take a path with $, `, \", \\ or a line end; %s", remedy);
}

// nvcc passes on both what it is given and where that leads.
static bool check_path(const char *path, const char *remedy, Error *error) {
  char real[PATH_MAX];
  return check_spelling(path, remedy, error) && (!realpath(path, real) || check_spelling(real, remedy, error));
}

// Its temporary files are named after the source, and stand in lists with commas.
static bool check_source(const char *path, Error *error) {
  const char *comma = strrchr(path, ',');
  if (comma && !strchr(comma, '/'))
    return error_at(error, path, 0, "nvcc cannot take a file with a comma in its name; rename it");
  return check_path(path, "rename it", error);
}

bool shell_safety_check_temporary(Error *error) {
  return check_path(temporary_folder(), "set TMPDIR to another folder", error);
}

bool shell_safety_check(const CudaSource *source, const Cache *cache, Error *error) {
  for (size_t i = 0; i < source->flags.count; i++)
    if (strpbrk(source->flags.items[i], "$`"))
      return error_set(error, "the flag '%.100s' cannot have $ or `; write out what it stands for",
                       source->flags.items[i]);
  for (const SourceFile *file = source->files.items; file < source->files.items + source->files.count; file++)
    if (file->is_named && !check_source(file->path, error)) return false;
  return check_spelling(cache->folder, "set WARPFARM_CACHE to another folder", error) &&
         shell_safety_check_temporary(error);
}
