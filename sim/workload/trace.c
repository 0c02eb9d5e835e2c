// Finds the reader for a path, and owns all that a load needs, so that any failure leaves nothing behind.
// Loading and packing differ only in where the decoder's store keeps its bytes.
#include "sim/workload/trace.h"

#include "sim/base/bits.h"
#include "sim/workload/accelsim/list.h"
#include "sim/workload/macsim/reader.h"
#include "sim/workload/packed/packed.h"
#include <sys/stat.h>
#include <unistd.h>

// The first that recognises a path reads it. Accel-Sim's is last, as it takes any folder.
static const TraceReader readers[] = {
    {macsim_recognise, macsim_load},
    {accelsim_recognise, accelsim_load},
};

// A look at a pipe would use up what it holds.
static bool is_file_or_folder(const char *path) {
  struct stat status;
  return !stat(path, &status) && (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
}

static const TraceReader *find_reader(const char *path) {
  for (size_t i = 0; i < LENGTH(readers); i++)
    if (readers[i].recognise(path)) return &readers[i];
  return NULL;
}

bool trace_recognise(const char *path) {
  return is_file_or_folder(path) && (packed_recognise(path) || find_reader(path));
}

static bool decode(Loader *loader, Workload *workload, const char *path) {
  static const PackedHeader margin; // room for the header at the start, and for the engine to look ahead at the end
  const TraceReader *reader = find_reader(path);
  Decoder *decoder = &loader->decoder;
  Store *store = &decoder->store;
  if (!reader) return error_at(loader->error, path, 0, "is not a trace");
  store_append(store, &margin, sizeof margin);
  if (!reader->load(loader, path)) return false;
  sha256_end(&loader->hash, workload->sha256);
  if (store->file >= 0) {
    packed_finish(decoder, workload->sha256);
    return !store->failure;
  }
  store_append(store, &margin, sizeof margin);
  const char *bytes = arena_resize(store->arena, store->held.items, store->held.count, 1);
  workload->program =
      stored_program(&workload->arena, &loader->own, bytes, decoder->launches.items, decoder->launches.count, NULL);
  return true;
}

static bool load_guarded(Loader *loader, Workload *workload, const char *path, jmp_buf *escape) {
  if (setjmp(*escape)) return error_memory(loader->error);
  if (!sha256_begin(&loader->hash)) return error_memory(loader->error);
  if (!packed_recognise(path)) return decode(loader, workload, path);
  if (loader->decoder.store.file >= 0) return error_at(loader->error, path, 0, "is packed already");
  return packed_open(workload, &loader->own, path, loader->error);
}

static bool load(Workload *workload, const char *path, const LaunchChoice *choice, int file, int *write_failure,
                 Error *error) {
  jmp_buf escape;
  Arena index = {.escape = &escape};
  Loader loader = {.own.escape = &escape, .scratch.escape = &escape, .error = error, .temporary = -1};
  loader.decoder = (Decoder){.arena = &loader.own,
                             .scratch = &loader.scratch,
                             .choice = choice,
                             .addresses = {.arena = &loader.own},
                             .store = {.arena = &workload->arena, .index_arena = &index, .file = file}};
  workload->arena.escape = &escape;
  bool ok = load_guarded(&loader, workload, path, &escape);
  workload->arena.escape = NULL;
  *write_failure = loader.decoder.store.failure;
  sha256_end(&loader.hash, NULL);
  text_close(&loader.lines);
  if (loader.temporary >= 0) close(loader.temporary);
  arena_free(&loader.scratch);
  arena_free(&loader.own);
  arena_free(&index);
  return ok;
}

bool trace_load(Workload *workload, const char *path, const LaunchChoice *choice, Error *error) {
  int never;
  error->out_of_memory = false;
  if (load(workload, path, choice, -1, &never, error)) return true;
  if (error->out_of_memory && !packed_recognise(path))
    error_append(error, " while loading %s; a trace that does not fit can run once 'warpfarm pack' has packed it",
                 path);
  return false;
}

bool trace_pack(const char *path, int file, int *write_failure, Error *error) {
  Workload workload = {0};
  bool ok = load(&workload, path, NULL, file, write_failure, error);
  workload_close(&workload);
  return ok;
}
