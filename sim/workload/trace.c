// Finds the reader for a path, and owns all that a load needs, so that any failure leaves nothing behind.
#include "sim/workload/trace.h"

#include "sim/base/bits.h"
#include "sim/workload/accelsim/list.h"
#include "sim/workload/macsim/reader.h"
#include <sys/stat.h>
#include <unistd.h>

// The first that recognises a path reads it. Accel-Sim's is last, as it takes any folder.
static const TraceReader readers[] = {
    {macsim_recognise, macsim_load},
    {accelsim_recognise, accelsim_load},
};

static const TraceReader *find_reader(const char *path) {
  struct stat status;
  if (!stat(path, &status) && S_ISFIFO(status.st_mode)) return NULL; // a look would use up what the pipe holds
  for (size_t i = 0; i < LENGTH(readers); i++)
    if (readers[i].recognise(path)) return &readers[i];
  return NULL;
}

bool trace_recognise(const char *path) { return find_reader(path) != NULL; }

static bool load(Loader *loader, Workload *workload, const char *path) {
  static const char margin[16];
  const TraceReader *reader = find_reader(path);
  Decoder *decoder = &loader->decoder;
  Store *store = &decoder->store;
  if (!reader) return error_at(loader->error, path, 0, "is not a trace");
  jmp_buf escape;
  workload->arena.escape = loader->own.escape = loader->scratch.escape = store->index_arena->escape = &escape;
  if (setjmp(escape)) return error_memory(loader->error);
  store_append(store, margin, sizeof margin);
  if (!reader->load(loader, path)) return false;
  store_append(store, margin, sizeof margin); // the engine looks ahead
  const char *bytes = arena_resize(store->arena, store->held.items, store->held.count, 1);
  workload->program =
      stored_program(&workload->arena, &loader->own, bytes, decoder->launches.items, decoder->launches.count, NULL);
  return true;
}

bool trace_load(Workload *workload, const char *path, const LaunchChoice *choice, Error *error) {
  Arena index = {0};
  Loader loader = {.error = error, .temporary = -1};
  loader.decoder = (Decoder){.arena = &loader.own,
                             .scratch = &loader.scratch, .choice = choice, .addresses = {.arena = &loader.own},
                             .store = {.arena = &workload->arena, .index_arena = &index, .file = -1}};
  if (!sha256_begin(&loader.hash)) return error_memory(error);
  bool ok = load(&loader, workload, path);
  workload->arena.escape = NULL;
  sha256_end(&loader.hash, workload->sha256);
  text_close(&loader.lines);
  if (loader.temporary >= 0) close(loader.temporary);
  arena_free(&loader.scratch);
  arena_free(&loader.own);
  arena_free(&index);
  return ok;
}
