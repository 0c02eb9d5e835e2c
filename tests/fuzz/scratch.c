// The scratch folder and the checks that all fuzz targets share.
#include "tests/fuzz/fuzz.h"

#include "sim/base/arena.h"
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

size_t fuzz_accepted;

static Arena arena;
static char *folder;
static VECTOR(const char *) paths;

static void give_up(const char *what) {
  perror(what);
  abort();
}

static void remove_folder(void) {
  for (size_t i = 0; i < paths.count; i++) unlink(paths.items[i]);
  rmdir(folder);
  arena_free(&arena);
}

static const char *path_of(const char *name) {
  if (!folder) {
    const char *temporary = getenv("TMPDIR");
    folder = arena_printf(&arena, "%s/warpfarm-fuzz-XXXXXX", temporary ? temporary : "/tmp");
    if (!mkdtemp(folder)) give_up(folder);
    atexit(remove_folder);
  }
  for (size_t i = 0; i < paths.count; i++)
    if (!strcmp(paths.items[i] + strlen(folder) + 1, name)) return paths.items[i];
  return *VECTOR_ADD(&arena, paths, 1) = arena_printf(&arena, "%s/%s", folder, name);
}

const char *fuzz_file(const char *name, const void *data, size_t size) {
  const char *path = path_of(name);
  unlink(path); // some file systems flush a file that is truncated and written again
  FILE *file = fopen(path, "wb");
  if (!file || (size && fwrite(data, size, 1, file) != 1) || fclose(file)) give_up(path);
  return path;
}

const char *fuzz_text_file(const char *name, const char *text) { return fuzz_file(name, text, strlen(text)); }

static bool is_operand_edge(uint8_t byte) { return byte == ' ' || isdigit(byte); }

// A slash between blanks or digits is a division, or a shard. A backslash could spell a slash in YAML.
bool fuzz_may_leave_folder(const uint8_t *data, size_t size) {
  for (size_t i = 0; i < size; i++) {
    bool divides = i && i + 1 < size && is_operand_edge(data[i - 1]) && is_operand_edge(data[i + 1]);
    if (data[i] == '\\' || (data[i] == '/' && !divides)) return true;
  }
  return false;
}

bool fuzz_verdict(bool accepted, const Error *error) {
  fuzz_accepted += accepted;
  if (accepted || (*error->message && !error->out_of_memory)) return accepted;
  fprintf(stderr, "refused without a cause: '%s'\n", error->message);
  abort();
}
