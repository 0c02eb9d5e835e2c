#include "driver/capture/session/files.h"

#include "sim/io/temporary.h"
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { OPEN_FOLDER_LIMIT = 16, LOG_END_BYTES = 4096 };

bool files_read(Arena *arena, const char *path, Span *bytes, Error *error) {
  struct stat status;
  if (stat(path, &status)) return error_system(error, path, "read");
  if (!S_ISREG(status.st_mode)) return error_at(error, path, 0, "is not a plain file");
  char *room = arena_alloc(arena, (size_t)status.st_size + 1, 1);
  FILE *file = fopen(path, "re");
  if (!file) return error_system(error, path, "read");
  *bytes = (Span){room, fread(room, 1, (size_t)status.st_size, file)};
  bool ok = !ferror(file) || error_system(error, path, "read");
  fclose(file);
  return ok;
}

bool files_write(const char *path, Span bytes, Error *error) {
  FILE *file = fopen(path, "we");
  bool ok = file && (!bytes.size || fwrite(bytes.bytes, 1, bytes.size, file) == bytes.size);
  if (file && fclose(file)) ok = false;
  return ok || error_system(error, path, "write");
}

const char *files_read_log(Arena *arena, const char *path) {
  char start[2 * LOG_END_BYTES + 1] = "", end[LOG_END_BYTES + 1] = "";
  FILE *file = fopen(path, "re");
  if (!file) return "";
  bool is_long = fread(start, 1, sizeof start - 1, file) == sizeof start - 1 && fgetc(file) != EOF &&
                 !fseek(file, -LOG_END_BYTES, SEEK_END) && fread(end, 1, LOG_END_BYTES, file);
  fclose(file);
  return is_long ? arena_printf(arena, "%.*s\n[...]\n%s", LOG_END_BYTES, start, end) : arena_printf(arena, "%s", start);
}

const char *files_make_folder(Arena *arena, Error *error) {
  char parent[PATH_MAX];
  char *path = realpath(temporary_folder(), parent) ? arena_printf(arena, "%s/warpfarm-XXXXXX", parent) : NULL;
  if (path && mkdtemp(path)) return path;
  error_format_system(error, temporary_folder(), "make a folder in it (TMPDIR)");
  return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  remove(path);
  return 0;
}

void files_remove_folder(const char *path) { nftw(path, remove_entry, OPEN_FOLDER_LIMIT, FTW_DEPTH | FTW_PHYS); }
