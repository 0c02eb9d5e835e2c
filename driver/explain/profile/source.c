#include "driver/explain/profile/source.h"

#include "analysis/table/prose.h"
#include "driver/capture/source/cuda_source.h"
#include "sim/io/text.h"
#include <string.h>

enum { SOURCE_BYTE_LIMIT = 16 << 20 };

// A packed file may be someone else's, and should not make a page show just any of the user's files.
static bool is_source_file(const char *path) {
  static const char *const suffixes[] = {".cu", ".cuh", ".h", ".hpp", ".hh", ".inl", ".c", ".cc", ".cpp", ".cxx"};
  const char *suffix = strrchr(path, '.');
  for (size_t i = 0; suffix && i < LENGTH(suffixes); i++)
    if (!strcmp(suffix, suffixes[i])) return !path_is_special(path);
  return false;
}

SourceLines source_read(Arena *arena, const Outcome *outcome, const RunKernel *kernel) {
  const char *written = outcome->point->mix->apps[kernel->application].workload->text;
  const char *path = kernel->launch->source_file;
  if (!written && path) written = cuda_source_builtin(path);
  Error ignored;
  char *text = NULL;
  if (written)
    text = arena_printf(arena, "%s", written);
  else if (path && is_source_file(path))
    text = text_read_at_most(arena, path, SOURCE_BYTE_LIMIT, &ignored);
  SourceLines lines = {0};
  while (text && *text) {
    char *line = strsep(&text, "\n");
    line[strcspn(line, "\r")] = '\0';
    for (char *tab = line; (tab = strchr(tab, '\t'));) *tab = ' ';
    *VECTOR_ADD(arena, lines, 1) = line;
  }
  return lines;
}

const char *source_line(SourceLines lines, uint32_t line) {
  return line && line <= lines.count ? lines.items[line - 1] : "";
}

const char *source_place(Arena *arena, const Kernel *kernel, const Site *site, size_t name_characters) {
  if (!site->line) return arena_printf(arena, "pc 0x%04x", site->pc);
  if (!kernel->source_file) return arena_printf(arena, "line %u", site->line);
  const char *slash = strrchr(kernel->source_file, '/');
  const char *name = prose_label(arena, slash ? slash + 1 : kernel->source_file, name_characters);
  return arena_printf(arena, "%s:%u", name, site->line);
}
