#include "driver/capture/source/compile.h"

#include "driver/capture/session/files.h"
#include "driver/capture/session/tool.h"
#include "driver/capture/source/hashing.h"
#include "driver/process/stop.h"
#include "sim/base/bits.h"
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROGRAM_SUFFIX ".program"
// A call of the driver API then fails only if it is reached.
#define LINK_WITHOUT_DRIVER "-Xlinker=--unresolved-symbols=ignore-all,--export-dynamic,-z,lazy"

// With any of these in its words, the compiler may have failed for a reason that passes, such as a missing library.
static const char *const PASSING_SIGNS[] = {"fatal", "collect2", "No space", "signal", "Killed", "memory allocation"};

typedef VECTOR(const char *) CommandLine;

static void make_key(Arena *arena, const Compilation *compilation, char key[SHA256_HEX_SIZE]) {
  Sha256 hash;
  hashing_begin(arena, &hash);
  hashing_add_text(&hash, compilation->source->code_sha256);
  hashing_add_texts(&hash, compilation->defines);
  sha256_add(&hash, &compilation->sm, sizeof compilation->sm);
  sha256_end(&hash, key);
}

// As the compiler is to see it from its folder. A built-in program stays in the cache, where its lines can be looked
// up.
static const char *source_path(Arena *arena, const Compilation *compilation, Error *error) {
  const CudaSource *source = compilation->source;
  const SourceFile *file = source->files.items;
  if (cuda_source_builtin(source->path)) {
    const char *path = arena_printf(arena, "%s/%.12s-%s", compilation->cache->folder, source->code_sha256, file->name);
    return cache_put(compilation->cache, path, file->bytes, error) ? path : NULL;
  }
  const char *path = source->path;
  size_t folder_length = source->folder ? strlen(source->folder) : 0;
  if (source->folder && !strncmp(path, source->folder, folder_length) && path[folder_length] == '/')
    path += folder_length + 1;
  return *path == '-' ? arena_printf(arena, "./%s", path) : path;
}

// nvcc takes a comma for the start of another macro.
static const char *define_flag(Arena *arena, const char *define) {
  char *flag = arena_alloc(arena, sizeof "-D" + 2 * strlen(define), 1), *end = stpcpy(flag, "-D");
  for (; *define; *end++ = *define++)
    if (*define == ',') *end++ = '\\';
  return flag;
}

static bool includes_driver_api(const CudaSource *source) {
  for (size_t i = 0; i < source->files.count; i++)
    if (strstr(source->files.items[i].bytes.bytes, "<cuda.h>") ||
        strstr(source->files.items[i].bytes.bytes, "\"cuda.h\""))
      return true;
  return false;
}

// Without a seed, nvcc puts random digits into some kernels' names.
static CommandLine command_line(Arena *arena, const Compilation *compilation, const char *nvcc, const char *source,
                                const char *program) {
  CommandLine line = {0};
  const char *const first[] = {
      nvcc, arena_printf(arena, "-gencode=arch=compute_%u,code=sm_%u", compilation->sm, compilation->sm),
      CUDA_SOURCE_FLAGS, "--frandom-seed=1", source};
  const char *const last[] = {"-o", program, NULL};
  memcpy(VECTOR_ADD(arena, line, LENGTH(first)), first, sizeof first);
  if (includes_driver_api(compilation->source)) *VECTOR_ADD(arena, line, 1) = LINK_WITHOUT_DRIVER;
  for (size_t i = 0; i < compilation->defines.count; i++)
    *VECTOR_ADD(arena, line, 1) = define_flag(arena, compilation->defines.items[i]);
  for (size_t i = 0; i < compilation->source->flags.count; i++)
    *VECTOR_ADD(arena, line, 1) = compilation->source->flags.items[i];
  memcpy(VECTOR_ADD(arena, line, LENGTH(last)), last, sizeof last);
  return line;
}

const char *const *compile_environment(Arena *arena, const char *folder) {
  CommandLine entries = {0};
  *VECTOR_ADD(arena, entries, 1) = arena_printf(arena, "TMPDIR=%s", folder);
  for (char **entry = environ; *entry; entry++)
    if (strncmp(*entry, "TMPDIR=", strlen("TMPDIR=")) != 0) *VECTOR_ADD(arena, entries, 1) = *entry;
  *VECTOR_ADD(arena, entries, 1) = NULL;
  return entries.items;
}

static bool may_go_on(void *context) {
  (void)context;
  return !stop_requested();
}

const char *compile_first_error(Arena *arena, const char *output) {
  const char *const signs[] = {"undefined reference", "error", "fatal"};
  const char *start = NULL;
  for (size_t i = 0; !start && i < LENGTH(signs); i++) start = strstr(output, signs[i]);
  if (!start) start = output;
  while (start > output && start[-1] != '\n') start--;
  return arena_printf(arena, "%.*s", (int)strcspn(start, "\n"), start);
}

static const char *hint_for(const Compilation *compilation, const char *line) {
  if (strstr(line, "reference to `cu")) return " (CUDA's driver API and libraries, such as cuBLAS, cannot be captured)";
  if (strstr(line, "reference to `main'")) return " (the source needs a main that launches its kernels)";
  for (size_t i = 0; i < compilation->defines.count; i++)
    if (compilation->defines.items[i][1] == '=' && strstr(line, "/include/"))
      return " (a macro with a name of one letter can break CUDA's own headers)";
  return "";
}

static void describe_failure(Arena *arena, const Compilation *compilation, CacheRecord *record) {
  const Cache *cache = compilation->cache;
  const char *line = compile_first_error(arena, record->output);
  record->failure = arena_printf(arena, "it does not compile: %.700s%s", line, hint_for(compilation, line));
  record->run = strstr(record->output, "error") ? 0 : cache->run;
  for (size_t i = 0; i < LENGTH(PASSING_SIGNS); i++)
    if (strstr(record->output, PASSING_SIGNS[i])) record->run = cache->run;
}

static bool run_compiler(Arena *arena, const Compilation *compilation, const char *program, CacheRecord *record,
                         Error *error) {
  char found[PATH_MAX], current[PATH_MAX] = "";
  const char *source = source_path(arena, compilation, error);
  if (!source || !tool_require("nvcc", tool_own_path(), found, error)) return false;
  const char *nvcc = includes_path_from(arena, getcwd(current, sizeof current), found);
  const char *log = arena_printf(arena, "%s/compiler.log", compilation->folder);
  Tool tool = {.path = nvcc,
               .words = command_line(arena, compilation, nvcc, source, program).items,
               .environment = compile_environment(arena, compilation->folder),
               .folder = compilation->source->folder,
               .output = log,
               .errors = log,
               .may_go_on = may_go_on};
  int status;
  if (!tool_run(&tool, &status, error)) return false;
  if (WIFSIGNALED(status)) {
    error_format(error, "%s ", nvcc);
    tool_append_status(error, status);
    return false;
  }
  *record = (CacheRecord){.output = files_read_log(arena, log)};
  if (status) describe_failure(arena, compilation, record);
  return true;
}

static bool compile(Arena *arena, const Compilation *compilation, const char *key, CacheRecord *record, Error *error) {
  const Cache *cache = compilation->cache;
  char temporary[PATH_MAX];
  if (!cache_begin_file(cache, temporary, error)) return false;
  bool ok = run_compiler(arena, compilation, temporary, record, error) &&
            cuda_source_check_unchanged(arena, compilation->source, error);
  if (!ok || record->failure) unlink(temporary);
  return ok && (record->failure || cache_keep(temporary, cache_path(arena, cache, key, PROGRAM_SUFFIX), error)) &&
         cache_write(arena, cache, key, record, error);
}

bool compile_program(Arena *arena, const Compilation *compilation, const char **program, CacheRecord *record,
                     Error *error) {
  const Cache *cache = compilation->cache;
  char key[SHA256_HEX_SIZE];
  int lock;
  make_key(arena, compilation, key);
  *program = cache_path(arena, cache, key, PROGRAM_SUFFIX);
  if (!cache_lock(arena, cache, key, true, &lock)) return error_set(error, "stopped");
  bool ok = cache_has(arena, cache, key, PROGRAM_SUFFIX, record) || compile(arena, compilation, key, record, error);
  cache_unlock(lock);
  return ok;
}
