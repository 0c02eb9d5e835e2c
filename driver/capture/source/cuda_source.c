#include "driver/capture/source/cuda_source.h"

#include "driver/capture/capture.h"
#include "driver/capture/session/files.h"
#include "driver/capture/session/tool.h"
#include "driver/capture/source/hashing.h"
#include "driver/capture/source/shell_safety.h"
#include "sim/base/bits.h"
#include "sim/base/embedded.h"
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const COMPILER_VARIABLES[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"};

struct ArgumentFile {
  const char *path;
  struct stat status; // all zero unless it is a plain file
};

const char *cuda_source_builtin(const char *name) {
  for (const Embedded *program = embedded_programs; program->name; program++)
    if (!strcmp(program->name, name)) return program->text;
  return NULL;
}

bool cuda_source_recognise(const char *path) {
  const char *dot = strrchr(path, '.');
  return (dot && !strcmp(dot, ".cu")) || cuda_source_builtin(path);
}

bool cuda_source_check_tools(Error *error) {
  char path[PATH_MAX];
  return tool_require("nvcc", tool_own_path(), path, error) && capture_check_tools(error);
}

static bool ask_version(Arena *arena, const char *nvcc, const char *folder, Span *said, Error *error) {
  const char *log = arena_printf(arena, "%s/version", folder);
  Tool tool = {.path = nvcc, .words = (const char *[]){nvcc, "--version", NULL}, .output = log, .errors = log};
  int status;
  if (!tool_run(&tool, &status, error) || !files_read(arena, log, said, error)) return false;
  if (!status) return true;
  error_format(error, "%s --version ", nvcc);
  tool_append_status(error, status);
  return false;
}

const char *cuda_source_find_compiler(Arena *arena, Error *error) {
  char nvcc[PATH_MAX];
  Span said;
  if (!tool_find("nvcc", tool_own_path(), nvcc)) return "";
  const char *folder = files_make_folder(arena, error);
  if (!folder) return NULL;
  bool ok = ask_version(arena, nvcc, folder, &said, error);
  files_remove_folder(folder);
  if (!ok) return NULL;
  const char *release = strstr(said.bytes, "release "), *line = release ? release : said.bytes;
  return arena_printf(arena, "nvcc %.*s", (int)strcspn(line, "\n"), line);
}

// An argument such as --input=data.bin names the file after its sign.
const ArgumentFile *cuda_source_look_at_files(Arena *arena, const CudaSource *source) {
  ArgumentFile *files = arena_alloc(arena, source->arguments.count, sizeof *files);
  for (size_t i = 0; i < source->arguments.count; i++) {
    const char *argument = source->arguments.items[i], *equals = strchr(argument, '=');
    files[i].path = includes_path_from(arena, source->folder, argument);
    if (equals && access(files[i].path, F_OK)) files[i].path = includes_path_from(arena, source->folder, equals + 1);
    if (stat(files[i].path, &files[i].status) || !S_ISREG(files[i].status.st_mode)) files[i].status = (struct stat){0};
  }
  return files;
}

// The file in the cache whose presence says that this source has written that path.
static const char *output_mark(Arena *arena, const Cache *cache, const CudaSource *source, const char *path) {
  const char *const paths[] = {source->path, path};
  char real[PATH_MAX], key[SHA256_HEX_SIZE];
  Sha256 hash;
  hashing_begin(arena, &hash);
  for (size_t i = 0; i < LENGTH(paths); i++) hashing_add_text(&hash, realpath(paths[i], real) ? real : paths[i]);
  sha256_end(&hash, key);
  return cache_path(arena, cache, key, ".output");
}

bool cuda_source_note_outputs(Arena *arena, const Cache *cache, const CudaSource *source, const ArgumentFile *before,
                              Error *error) {
  const ArgumentFile *after = cuda_source_look_at_files(arena, source);
  for (size_t i = 0; i < source->arguments.count; i++) {
    const struct stat *was = &before[i].status, *is = &after[i].status;
    bool has_changed = is->st_size != was->st_size || is->st_mtim.tv_sec != was->st_mtim.tv_sec ||
                       is->st_mtim.tv_nsec != was->st_mtim.tv_nsec;
    if (has_changed && !files_write(output_mark(arena, cache, source, after[i].path), (Span){0}, error)) return false;
  }
  return true;
}

// Data may be larger than memory.
static bool hash_file(Sha256 *hash, const char *path, Error *error) {
  char part[1 << 16];
  FILE *file = fopen(path, "re");
  if (!file) return error_system(error, path, "read");
  for (size_t size; (size = fread(part, 1, sizeof part, file));) sha256_add(hash, part, size);
  bool ok = !ferror(file) || error_system(error, path, "read");
  fclose(file);
  return ok;
}

static bool hash_inputs(Arena *arena, const Cache *cache, const CudaSource *source, Sha256 *hash, Error *error) {
  const ArgumentFile *files = cuda_source_look_at_files(arena, source);
  for (size_t i = 0; i < source->arguments.count; i++) {
    uint64_t size = (uint64_t)files[i].status.st_size;
    if (size && !access(output_mark(arena, cache, source, files[i].path), F_OK)) size = 0;
    sha256_add(hash, &size, sizeof size);
    if (size && !hash_file(hash, files[i].path, error)) return false;
  }
  return true;
}

static void hash_code(Arena *arena, CudaSource *source) {
  Sha256 hash;
  hashing_begin(arena, &hash);
  hashing_add_text(&hash, source->compiler);
  hashing_add_texts(&hash, source->flags);
  for (size_t i = 0; i < LENGTH(COMPILER_VARIABLES); i++) {
    const char *value = getenv(COMPILER_VARIABLES[i]);
    hashing_add_text(&hash, value ? value : "");
  }
  for (size_t i = 0; i < source->files.count; i++) hashing_add(&hash, source->files.items[i].bytes);
  sha256_end(&hash, source->code_sha256);
}

static bool read_files(Arena *arena, CudaSource *source, Words *warnings, Error *error) {
  const char *builtin = cuda_source_builtin(source->path);
  SourceFile *file = VECTOR_ADD(arena, source->files, 1);
  if (builtin)
    *file = (SourceFile){arena_printf(arena, "%s.cu", source->path), "/", {builtin, strlen(builtin)}, true};
  else
    *file =
        (SourceFile){.name = basename(arena_printf(arena, "%s", source->path)), .path = source->path, .is_named = true};
  return (builtin || files_read(arena, source->path, &file->bytes, error)) &&
         includes_gather(arena, source->flags, source->folder, &source->files, warnings, error);
}

bool cuda_source_check_unchanged(Arena *arena, const CudaSource *source, Error *error) {
  for (size_t i = cuda_source_builtin(source->path) ? 1 : 0; i < source->files.count; i++) {
    const SourceFile *file = &source->files.items[i];
    Span now;
    if (!files_read(arena, file->path, &now, error)) return false;
    if (now.size != file->bytes.size || memcmp(now.bytes, file->bytes.bytes, now.size) != 0)
      return error_at(error, file->path, 0, "has changed since this run began; start it again");
  }
  return true;
}

bool cuda_source_read(Arena *arena, const Cache *cache, CudaSource *source, Words *warnings, Error *error) {
  if (!read_files(arena, source, warnings, error) || !shell_safety_check(source, cache, error)) return false;
  hash_code(arena, source);
  Sha256 hash;
  hashing_begin(arena, &hash);
  hashing_add_text(&hash, source->code_sha256);
  hashing_add_text(&hash, embedded_capture_sha256);
  hashing_add_texts(&hash, source->arguments);
  bool ok = hash_inputs(arena, cache, source, &hash, error);
  sha256_end(&hash, source->sha256);
  return ok;
}
