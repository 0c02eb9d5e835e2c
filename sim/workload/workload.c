// Opens a workload by its name or its content, and hands it to the trace reader or to the kernel language.
// A built-in kernel is a kernel file that the binary holds, and is treated as any other from its text on.
#include "sim/workload/workload.h"

#include "sim/base/embedded.h"
#include "sim/io/text.h"
#include "sim/workload/language/source.h"
#include "sim/workload/trace.h"
#include <assert.h>
#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const Embedded *find_builtin(const char *name) {
  for (const Embedded *kernel = embedded_kernels; kernel->name; kernel++)
    if (!strcmp(kernel->name, name)) return kernel;
  return NULL;
}

bool workload_is_builtin(const char *name) { return find_builtin(name) != NULL; }

static bool refuse_missing(const char *path, Error *error) {
  const char *slash = strrchr(path, '/');
  Suggestion suggestion = {.typed = slash ? slash + 1 : path};
  for (const Embedded *kernel = embedded_kernels; kernel->name; kernel++) suggestion_offer(&suggestion, kernel->name);
  error_format(error, "'%s' is neither a file nor a built-in kernel", path);
  if (error_suggest(error, &suggestion)) return false;
  for (const Embedded *kernel = embedded_kernels; kernel->name; kernel++)
    error_append(error, "%s%s", kernel == embedded_kernels ? "; those are " : ", ", kernel->name);
  return false;
}

typedef struct {
  Workload *workload;
  const char *file;
  const char *text;
} KernelText;

static bool parse_kernel(Arena *arena, void *context, Error *error) {
  const KernelText *kernel = context;
  Workload *workload = kernel->workload;
  const char *text = kernel->text;
  const Source *source = source_parse(arena, kernel->file, text, error);
  if (!source) return false;
  Sha256 hash;
  if (!sha256_begin(&hash)) return error_memory(error);
  sha256_add(&hash, text, strlen(text));
  sha256_end(&hash, workload->sha256);
  workload->text = text;
  workload->source = source;
  workload->description = source->description;
  workload->params = source->params;
  workload->param_count = source->param_count;
  return true;
}

static bool open_kernel(Workload *workload, const char *file, const char *text, Error *error) {
  return arena_guard(&workload->arena, parse_kernel, &(KernelText){workload, file, text}, error);
}

static bool is_elf_file(const char *path) {
  char start[SELFMAG];
  FILE *file = path_is_special(path) ? NULL : fopen(path, "re");
  bool is_elf = file && fread(start, sizeof start, 1, file) && !memcmp(start, ELFMAG, sizeof start);
  if (file) fclose(file);
  return is_elf;
}

// For CUDA code, what the kernel language makes of it is of no help.
static void point_the_way(const char *path, Error *error) {
  static const char CAPTURE[] =
      "build the program with nvcc -cudart shared, and run 'warpfarm capture -o app.wfp -- PROGRAM'";
  const char *suffix = strrchr(path, '.') ? strrchr(path, '.') : "";
  if (!strcmp(suffix, ".cu"))
    error_format(error, "%s: is CUDA source, which only 'warpfarm sim' and 'warpfarm run' compile; elsewhere, %s", path,
                 CAPTURE);
  else if (!strcmp(suffix, ".ptx") || !strcmp(suffix, ".cubin") || !strcmp(suffix, ".fatbin"))
    error_format(
        error,
        "%s: is device code alone, without the launches and their data; give the .cu file with its main(), or %s", path,
        CAPTURE);
  else if (is_elf_file(path))
    error_format(error, "%s: is compiled code, and no workload yet; %s", path, CAPTURE);
}

bool workload_open(Workload *workload, const char *name_or_path, Error *error) {
  return workload_open_some(workload, name_or_path, NULL, error);
}

bool workload_open_some(Workload *workload, const char *name_or_path, const LaunchChoice *choice, Error *error) {
  *workload = (Workload){.description = ""};
  const Embedded *builtin = find_builtin(name_or_path);
  if (builtin) return open_kernel(workload, builtin->path, builtin->text, error);
  if (access(name_or_path, F_OK) && errno == ENOENT) return refuse_missing(name_or_path, error);
  if (trace_recognise(name_or_path)) return trace_load(workload, name_or_path, choice, error);
  const char *text = text_read_at_most(&workload->arena, name_or_path, SOURCE_FILE_LIMIT, error);
  if (text && open_kernel(workload, name_or_path, text, error)) return true;
  point_the_way(name_or_path, error);
  struct stat status;
  if (!stat(name_or_path, &status) && S_ISFIFO(status.st_mode))
    error_append(error, " (a pipe is read as a kernel; a trace must be a file, which may be compressed)");
  return false;
}

bool workload_open_text(Workload *workload, const char *name, const char *text, Error *error) {
  *workload = (Workload){0};
  return open_kernel(workload, name, text, error);
}

void workload_close(Workload *workload) {
  arena_free(&workload->arena);
  if (workload->mapped) munmap(workload->mapped, workload->mapped_bytes);
  *workload = (Workload){0};
}

// nvcc hands a macro's text to a shell.
static bool check_macro(const KernelParam *param, Value value, Error *error) {
  char buffer[VALUE_TEXT_SIZE];
  const char *text = value_text(value, buffer);
  ValueKind kind = param->fallback.kind;
  if (kind == VALUE_WORD && value.kind != kind)
    return error_set(error, "the values of %s must be all numbers or all words; to make a word of %s, write (%s)",
                     param->name, text, text);
  if (value.kind != kind && !(kind == VALUE_REAL && value.kind == VALUE_INTEGER))
    return error_set(error, "%s has %s in this job, and %.100s is none", param->name,
                     kind == VALUE_REAL ? "numbers" : "integers", text);
  return !strpbrk(text, "$`\\\n") ||
         error_set(error, "the value of %s cannot have $, `, \\ or a line end", param->name);
}

bool workload_check(const Workload *workload, size_t index, Value value, Error *error) {
  assert(index < workload->param_count);
  if (workload->is_cuda_source)
    return value.kind == VALUE_MISSING || check_macro(&workload->params[index], value, error);
  Entries entries;
  return value.kind == VALUE_MISSING ||
         source_check(&workload->params[index], &workload->source->forms[index], value, &entries, error);
}

bool workload_build(const Workload *workload, const Value *values, Arena *arena, Program *program, Error *error) {
  *program = workload->program;
  if (!workload->source) return true;
  *program = (Program){.launches = source_build(workload->source, values, arena, error), .count = 1};
  return program->launches != NULL;
}
