#include "driver/capture/source/includes.h"

#include "driver/capture/session/files.h"
#include "sim/base/bits.h"
#include "sim/io/text.h"
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

static const char *const FOLDER_FLAGS[] = {"-I", "--include-path", "-isystem", "--system-include"};

typedef struct {
  Arena *arena;
  SourceFiles *files;
  VECTOR(const char *) folders; // in which headers are looked for
  Words seen;                   // real paths
  Words *warnings;
} Gathering;

const char *includes_path_from(Arena *arena, const char *folder, const char *path) {
  return folder && *path != '/' ? arena_printf(arena, "%s/%s", folder, path) : path;
}

static bool is_file(const char *path) {
  struct stat status;
  return !stat(path, &status) && S_ISREG(status.st_mode);
}

static bool is_new(Gathering *gathering, const char *path) {
  char real[PATH_MAX];
  return realpath(path, real) && words_add_new(gathering->arena, &gathering->seen, real);
}

static bool add_file(Gathering *gathering, SourceFile file, Error *error) {
  if (!is_new(gathering, file.path)) return true;
  if (!files_read(gathering->arena, file.path, &file.bytes, error)) return false;
  *VECTOR_ADD(gathering->arena, *gathering->files, 1) = file;
  return true;
}

// The value of a flag such as -Ia,b or -I=a,b or -I a,b; or NULL if the flag at *index is none of those.
static const char *take_folders(Texts flags, size_t *index) {
  for (size_t i = 0; i < LENGTH(FOLDER_FLAGS); i++) {
    if (strncmp(flags.items[*index], FOLDER_FLAGS[i], strlen(FOLDER_FLAGS[i])) != 0) continue;
    const char *rest = flags.items[*index] + strlen(FOLDER_FLAGS[i]);
    return *rest ? rest + (*rest == '=') : *index + 1 < flags.count ? flags.items[++*index] : "";
  }
  return NULL;
}

static void add_folders(Gathering *gathering, Texts flags, const char *folder) {
  Arena *arena = gathering->arena;
  for (size_t i = 0; i < flags.count; i++) {
    const char *folders = take_folders(flags, &i);
    char *rest = folders ? arena_printf(arena, "%s", folders) : NULL;
    for (const char *each; (each = strsep(&rest, ","));)
      *VECTOR_ADD(arena, gathering->folders, 1) = includes_path_from(arena, folder, each);
  }
}

// `own_folder` is NULL for a name in angle brackets.
static bool add_header(Gathering *gathering, const char *name, const char *own_folder, Error *error) {
  for (size_t i = own_folder ? 0 : 1; i <= gathering->folders.count; i++) {
    const char *path = includes_path_from(gathering->arena, i ? gathering->folders.items[i - 1] : own_folder, name);
    if (is_file(path)) return add_file(gathering, (SourceFile){.name = name, .path = path}, error);
  }
  return true;
}

// A flag may name another source, or headers to include first, which are also looked for under -I.
static bool add_named_files(Gathering *gathering, Texts flags, const char *folder, Error *error) {
  Arena *arena = gathering->arena;
  for (size_t i = 0; i < flags.count; i++) {
    const char *flag = flags.items[i], *equals = strchr(flag, '=');
    if (take_folders(flags, &i)) continue;
    char *rest = arena_printf(arena, "%s", *flag == '-' && equals ? equals + 1 : flag);
    bool is_one_file = is_file(includes_path_from(arena, folder, rest));
    for (const char *name; (name = strsep(&rest, is_one_file ? "" : ","));) {
      SourceFile file = {.name = name, .path = includes_path_from(arena, folder, name), .is_named = true};
      if (!(is_file(file.path) ? add_file(gathering, file, error) : add_header(gathering, name, NULL, error)))
        return false;
    }
  }
  return true;
}

static const char *skip_blanks(const char *at) { return at + strspn(at, " \t"); }

static bool starts_line(const char *text, const char *at) {
  while (at > text && (at[-1] == ' ' || at[-1] == '\t')) at--;
  return at == text || at[-1] == '\n' || at[-1] == '\r';
}

static bool scan(Gathering *gathering, SourceFile file, Error *error) {
  static const char WORD[] = "include";
  Arena *arena = gathering->arena;
  const char *text = file.bytes.bytes, *folder = dirname(arena_printf(arena, "%s", file.path));
  for (const char *mark = text; (mark = strchr(mark, '#')); mark++) {
    if (strncmp(skip_blanks(mark + 1), WORD, strlen(WORD)) != 0) continue;
    const char *at = skip_blanks(skip_blanks(mark + 1) + strlen(WORD));
    if (*at == '"' || *at == '<') {
      const char *name = arena_printf(arena, "%.*s", (int)strcspn(at + 1, "\">\r\n"), at + 1);
      if (!add_header(gathering, name, *at == '"' ? folder : NULL, error)) return false;
    } else if (*at != '_' && starts_line(text, mark)) { // #include_next goes on to the system's
      words_add(arena, gathering->warnings,
                arena_printf(arena,
                             "%s:%zu: a change to a file that is included through a macro goes unnoticed; "
                             "name the file in an #include under #if 0 as well",
                             file.path, text_line_at(text, (size_t)(mark - text))));
    }
  }
  return true;
}

bool includes_gather(Arena *arena, Texts flags, const char *folder, SourceFiles *files, Words *warnings, Error *error) {
  Gathering gathering = {.arena = arena, .files = files, .warnings = warnings};
  is_new(&gathering, files->items->path);
  add_folders(&gathering, flags, folder);
  if (!add_named_files(&gathering, flags, folder, error)) return false;
  for (size_t i = 0; i < files->count; i++)
    if (!scan(&gathering, files->items[i], error)) return false;
  return true;
}
