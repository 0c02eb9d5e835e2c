#include "driver/probe/folder.h"

#include "driver/probe/first_arch.h"
#include "driver/probe/sources.h"
#include "sim/base/words.h"
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
  Arena *arena;
  const char *path;
  VECTOR(const char *) files; // that have been made
} Folder;

static bool check_empty(const char *path, Error *error) {
  DIR *folder = opendir(path);
  if (!folder) return error_system(error, path, "use it as a folder");
  const struct dirent *entry;
  while ((entry = readdir(folder)) && (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, ".."))) continue;
  bool is_empty = !entry;
  closedir(folder);
  if (!is_empty) return error_at(error, path, 0, "is not empty; name a new folder, or remove this one");
  return !access(path, W_OK) || error_system(error, path, "write in it");
}

static bool make(const char *path, bool *is_new, Error *error) {
  if ((*is_new = !mkdir(path, 0777))) return true;
  return errno == EEXIST ? check_empty(path, error) : error_system(error, path, "make the folder");
}

bool folder_check(const char *path, Error *error) {
  bool is_new, ok = make(path, &is_new, error);
  if (is_new) rmdir(path);
  return ok;
}

static FILE *begin_file(Folder *folder, const char *name, Error *error) {
  const char *path = arena_printf(folder->arena, "%s/%s", folder->path, name);
  FILE *file = fopen(path, "wxe");
  if (file)
    *VECTOR_ADD(folder->arena, folder->files, 1) = path;
  else
    error_format_system(error, path, "write");
  return file;
}

static bool end_file(const Folder *folder, FILE *file, Error *error) {
  bool failed = ferror(file);
  return (!fclose(file) && !failed) || error_system(error, folder->files.items[folder->files.count - 1], "write");
}

static bool is_used(const Embedded *twin, const Cases *cases) {
  for (size_t i = 0; i < cases->list.count; i++)
    if (!strcmp(cases->list.items[i].kernel, twin->name)) return true;
  return false;
}

static bool write_twins(Folder *folder, const Cases *cases, Error *error) {
  for (const Embedded *twin = probe_twins; twin->name; twin++) {
    if (!is_used(twin, cases)) continue;
    FILE *file = begin_file(folder, arena_printf(folder->arena, "%s.wfk", twin->name), error);
    if (!file) return false;
    fputs(twin->text, file);
    if (!end_file(folder, file, error)) return false;
  }
  return true;
}

static const char *next_setting(const char *setting) {
  setting += strcspn(setting, " ");
  return setting + (*setting == ' ');
}

static Words setting_names(Arena *arena, const Cases *cases) {
  Words names = {0};
  for (size_t i = 0; i < cases->list.count; i++)
    for (const char *setting = cases->list.items[i].settings; *setting; setting = next_setting(setting))
      words_add(arena, &names, arena_printf(arena, "%.*s", (int)strcspn(setting, "="), setting));
  return names;
}

static void print_cell(FILE *out, const Case *row, const char *name) {
  size_t length = strlen(name);
  fputc(',', out);
  for (const char *setting = row->settings; *setting; setting = next_setting(setting))
    if (!strncmp(setting, name, length) && setting[length] == '=')
      fwrite(setting + length + 1, 1, strcspn(setting + length + 1, " "), out);
}

static void print_table(FILE *out, const Words *names, const Cases *cases) {
  fputs("family,case,cycles,workload", out);
  for (size_t i = 0; i < names->list.count; i++) fprintf(out, ",%s", names->list.items[i]);
  for (const Case *row = cases->list.items; row < cases->list.items + cases->list.count; row++) {
    fprintf(out, "\n%s,%s,%" PRId64 ",%s.wfk", row->family, row->name, row->cycles, row->kernel);
    for (size_t i = 0; i < names->list.count; i++) print_cell(out, row, names->list.items[i]);
  }
  fputc('\n', out);
}

static bool write_files(Folder *folder, const Arch *base, const Device *device, const Cases *cases, Error *error) {
  Words names = setting_names(folder->arena, cases);
  FILE *file;
  if (!write_twins(folder, cases, error) || !(file = begin_file(folder, "arch.yaml", error))) return false;
  first_arch_print(file, base, device, cases);
  if (!end_file(folder, file, error) || !(file = begin_file(folder, "measured.csv", error))) return false;
  print_table(file, &names, cases);
  return end_file(folder, file, error);
}

bool folder_write(Arena *arena, const char *path, const Arch *base, const Device *device, const Cases *cases,
                  Error *error) {
  Folder folder = {.arena = arena, .path = path};
  bool is_new;
  if (!make(path, &is_new, error)) return false;
  if (write_files(&folder, base, device, cases, error)) return true;
  for (size_t i = 0; i < folder.files.count; i++) unlink(folder.files.items[i]);
  if (is_new) rmdir(path);
  return false;
}
