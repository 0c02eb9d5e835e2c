// Making a variant takes two steps, each with an entry in the cache: the program, and its capture.
#include "driver/capture/source/variant.h"

#include "driver/capture/capture.h"
#include "driver/capture/session/files.h"
#include "driver/capture/source/compile.h"
#include "driver/capture/source/hashing.h"
#include "driver/process/stop.h"
#include <assert.h>
#include <stdlib.h>
#include <unistd.h>

#define PACKED_SUFFIX ".wfp"

typedef struct {
  const Variant *variant;
  const Cache *cache;
  VariantOptions options;
  int lock;
  const char *folder; // for temporary files; or NULL
} Making;

Variant variant_of(Arena *arena, const CudaSource *source, const Arch *arch, Texts defines) {
  Variant variant = {.source = source, .gpu = gpu_view_of(arch, source->sm), .defines = defines};
  Sha256 hash;
  hashing_begin(arena, &hash);
  hashing_add_text(&hash, source->sha256);
  hashing_add_texts(&hash, defines);
  gpu_view_hash(&variant.gpu, &hash);
  sha256_end(&hash, variant.key);
  return variant;
}

bool variant_is_made(Arena *arena, const Variant *variant, const Cache *cache) {
  Arena scratch = arena_scratch(arena);
  CacheRecord record;
  bool is_made = cache_has(&scratch, cache, variant->key, PACKED_SUFFIX, &record);
  arena_free(&scratch);
  return is_made;
}

static CaptureRequest request_for(Arena *arena, const Making *making, const char *program) {
  const CudaSource *source = making->variant->source;
  const char *file = source->files.items->name;
  Texts words = {arena_alloc(arena, 1 + source->arguments.count, sizeof(char *)), 1 + source->arguments.count};
  words.items[0] = arena_printf(arena, "%.*s", (int)(strlen(file) - strlen(".cu")), file);
  for (size_t i = 0; i < source->arguments.count; i++) words.items[1 + i] = source->arguments.items[i];
  return (CaptureRequest){.program = program,
                          .words = words,
                          .folder = source->folder,
                          .log = arena_printf(arena, "%s/program.log", making->folder),
                          .gpu = making->variant->gpu,
                          .shows_progress = making->options.shows_progress};
}

// Rows without one of the program's launches would look fine and be wrong, so a refused launch fails the variant.
// A program may fail for a reason that passes, such as a missing file, so that holds only for this run.
static bool capture(Arena *arena, const Making *making, const char *program, CacheRecord *record, Error *error) {
  const Cache *cache = making->cache;
  const CudaSource *source = making->variant->source;
  char temporary[PATH_MAX];
  CaptureRequest request = request_for(arena, making, program);
  CaptureReport report;
  Error why = {0};
  if (!cache_begin_file(cache, temporary, error)) return false;
  request.output = temporary;
  const ArgumentFile *files = cuda_source_look_at_files(arena, source);
  CaptureEnd end = capture_run(arena, &request, &report, &why);
  bool is_broken = end == CAPTURE_BROKEN || end == CAPTURE_STOPPED;
  const char *failure = *report.refused_launch.message ? report.refused_launch.message : end ? why.message : NULL;
  *record = (CacheRecord){.failure = failure ? arena_printf(arena, "%s", failure) : NULL,
                          .run = failure ? cache->run : 0,
                          .output = files_read_log(arena, request.log),
                          .warnings = report.warnings};
  if (failure) unlink(temporary);
  if (is_broken) *error = why;
  return (failure || cache_keep(temporary, cache_path(arena, cache, making->variant->key, PACKED_SUFFIX), error)) &&
         cuda_source_note_outputs(arena, cache, source, files, error) && !is_broken;
}

static bool make(Arena *arena, void *context, Error *error) {
  Making *making = context;
  const Variant *variant = making->variant;
  int lock;
  if (variant_is_made(arena, variant, making->cache)) return true;
  if (!cache_lock(arena, making->cache, variant->key, making->options.waits, &lock))
    return !stop_requested() || error_set(error, "stopped");
  making->lock = lock;
  if (variant_is_made(arena, variant, making->cache)) return true;
  if (!(making->folder = files_make_folder(arena, error))) return false;
  Compilation compilation = {variant->source, variant->gpu.sm, variant->defines, making->cache, making->folder};
  const char *program;
  CacheRecord record;
  return compile_program(arena, &compilation, &program, &record, error) &&
         (record.failure || capture(arena, making, program, &record, error)) &&
         cache_write(arena, making->cache, variant->key, &record, error);
}

bool variant_make(const Variant *variant, const Cache *cache, VariantOptions options, Error *error) {
  assert(variant->source->files.count && "what a result file describes is never compiled");
  Arena arena = {0};
  Making making = {.variant = variant, .cache = cache, .options = options, .lock = -1};
  bool ok = cache_make_folder(cache, error) && arena_guard(&arena, make, &making, error);
  if (making.folder) files_remove_folder(making.folder);
  cache_unlock(making.lock);
  arena_free(&arena);
  return ok;
}

// How many names two absolute paths have in common at their ends.
static size_t count_shared_names(const char *first, const char *second) {
  size_t count = 0;
  for (size_t i = strlen(first), j = strlen(second); i-- && j-- && first[i] == second[j];) count += first[i] == '/';
  return count;
}

// The cache goes by content, so a capture may have been made from a copy that has since moved or been renamed. Of the
// files with that name, the one in the most similar folder is meant, and then the one with the shortest path.
static const char *present_name(const CudaSource *source, const char *captured) {
  const char *best = cuda_source_recognise(captured) ? source->path : captured;
  size_t most_shared = 0, least_length = 0;
  for (const SourceFile *file = source->files.items; file < source->files.items + source->files.count; file++) {
    char real[PATH_MAX];
    if (!realpath(file->path, real)) continue;
    size_t shared = count_shared_names(real, captured);
    if (shared < most_shared || (shared == most_shared && strlen(real) >= least_length)) continue;
    best = file->path;
    most_shared = shared;
    least_length = strlen(real);
  }
  return best;
}

// Launches mostly come from the file of the one before, and then no path is looked up again.
static void rename_sources(Variant *variant) {
  Program *program = &variant->workload.program;
  Kernel *launches = (Kernel *)program->launches; // the workload's own, which nothing reads yet
  const char *captured = NULL, *present = NULL;
  for (size_t i = 0; i < program->count; i++) {
    Kernel *launch = &launches[i];
    if (!launch->source_file) continue;
    if (launch->source_file != captured) present = present_name(variant->source, captured = launch->source_file);
    launch->source_file = present;
  }
}

bool variant_open(Arena *arena, Variant *variant, const Cache *cache, Error *error) {
  if (variant->is_open || !cache_read(arena, cache, variant->key, PACKED_SUFFIX, &variant->record)) return true;
  error->out_of_memory = false;
  variant->is_open = variant->record.failure ||
                     workload_open(&variant->workload, cache_path(arena, cache, variant->key, PACKED_SUFFIX), error);
  if (variant->is_open)
    rename_sources(variant);
  else
    workload_close(&variant->workload);
  return variant->is_open || !error->out_of_memory;
}

void variant_forget(Arena *arena, const Variant *variant, const Cache *cache) {
  unlink(cache_path(arena, cache, variant->key, ".json"));
}

void variant_close(Variant *variant) {
  workload_close(&variant->workload);
  variant->is_open = false;
}
