// Finds the launches that a path stands for, and reads each.
#include "sim/workload/accelsim/list.h"

#include "sim/base/bits.h"
#include "sim/workload/accelsim/launch.h"
#include <string.h>
#include <unistd.h>

typedef enum { FILE_OTHER, FILE_LIST, FILE_LAUNCH } FileKind;

static bool starts_with(const char *text, const char *start) { return !strncmp(text, start, strlen(start)); }

static bool is_binary_container(const char *path) {
  const char *dot = strrchr(path, '.');
  return dot && !strcmp(dot, ".tracez");
}

// In a list. People who edit one also write folders before the names.
static bool names_launch(const char *line) {
  return *line != '#' && (starts_with(line, "kernel") || strstr(line, ".trace"));
}

static FileKind file_kind(const char *path) {
  TextLines lines;
  Error ignored;
  if (is_binary_container(path)) return FILE_LAUNCH;
  size_t length = 0;
  const char *line = NULL;
  if (text_open(&lines, path, &ignored))
    while ((line = text_next(&lines, &length, &ignored)) && (!length || *line == '#')) continue;
  // A compressed file that is damaged from its start is still a trace, and gets a trace's message.
  FileKind kind = strstr(path, ".traceg") && !line       ? FILE_LAUNCH
                  : strstr(path, "kernelslist") && !line ? FILE_LIST
                                                         : FILE_OTHER;
  if (line) line += strspn(line, " \t");
  if (line && line[0] == '-' && strchr(line, '=')) kind = FILE_LAUNCH;
  // A kernel file opens with the word `kernel`, and its description may say anything.
  if (line && (starts_with(line, "Memcpy") || (strstr(line, ".trace") && !strpbrk(line, " \t")))) kind = FILE_LIST;
  text_close(&lines);
  return kind;
}

bool accelsim_recognise(const char *path) { return path_is_folder(path) || file_kind(path) != FILE_OTHER; }

static bool load_launch(Loader *loader, const char *path) {
  if (is_binary_container(path))
    return error_at(loader->error, path, 0, "a .tracez file is not read; run Accel-Sim's post-processor with --text");
  return launch_read(loader, path);
}

// People compress or unpack traces and leave the list as it was. NULL if no form of the file is there.
static const char *find_launch(Arena *arena, const char *list, const char *name) {
  static const char *const endings[] = {"", ".xz", ".gz", ".zst", ".bz2"};
  const char *slash = strrchr(list, '/'), *dot = strrchr(name, '.');
  int folder_length = slash && *name != '/' ? (int)(slash - list) + 1 : 0, stem_length = (int)strlen(name);
  const char *path = arena_printf(arena, "%.*s%s", folder_length, list, name);
  for (size_t i = 1; i < LENGTH(endings); i++)
    if (dot && !strcmp(dot, endings[i])) stem_length = (int)(dot - name);
  for (size_t i = 0; i < LENGTH(endings) && access(path, F_OK); i++)
    path = arena_printf(arena, "%.*s%.*s%s", folder_length, list, stem_length, name, endings[i]);
  return access(path, F_OK) ? NULL : path;
}

static bool load_list(Loader *loader, const char *list) {
  char *rest = text_read(&loader->own, list, loader->error);
  if (!rest) return false;
  for (size_t number = 1; rest; number++) {
    char *line = strsep(&rest, "\n");
    line += strspn(line, " \t");
    if (!names_launch(line)) continue; // copies take no part in the timing
    for (char *end = line + strlen(line); end[-1] == ' ' || end[-1] == '\t';) *--end = '\0';
    const char *path = find_launch(&loader->own, list, line);
    if (!path) return error_at(loader->error, list, number, "there is no file '%s' beside the list", line);
    if (!load_launch(loader, path)) return false;
  }
  return loader->decoder.launches.count || error_at(loader->error, list, 0, "the list names no kernels");
}

static bool load_folder(Loader *loader, const char *folder) {
  static const char *const lists[] = {"kernelslist.g", "traces/kernelslist.g", "kernelslist"};
  for (size_t i = 0; i < LENGTH(lists); i++) {
    const char *list =
        arena_printf(&loader->own, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", lists[i]);
    if (!access(list, F_OK)) return load_list(loader, list);
  }
  return error_at(loader->error, folder, 0, "the folder holds no kernelslist.g, so it is not a trace");
}

bool accelsim_load(Loader *loader, const char *path) {
  if (path_is_folder(path)) return load_folder(loader, path);
  return file_kind(path) == FILE_LIST ? load_list(loader, path) : load_launch(loader, path);
}
