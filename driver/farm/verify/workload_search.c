// A path, from the user or from the log, only says where to look: a trace is taken if its hashes and its decoder are
// the stored ones, under any name and in any encoding. Only the launches that the job runs are decoded. A decoder of
// another build lives on only in its packs. Without such a pack, any reading of the trace stands in. A hash covers the
// launches up to the last that the job chose, but in release 0.2 and its packs the whole trace.
#include "driver/farm/verify/workload_search.h"

#include "driver/job/inputs/launches.h"
#include "sim/base/bits.h"
#include "sim/io/text.h"
#include "sim/workload/decode/version.h"
#include "sim/workload/trace.h"
#include <stdlib.h>
#include <string.h>

static Arena *arena_of(const WorkloadSearch *search) { return search->provenance->results->arena; }

static Workload *add_workload(WorkloadSearch *search) {
  return *VECTOR_ADD(arena_of(search), search->opened, 1) = arena_alloc(arena_of(search), 1, sizeof(Workload));
}

static const Workload **slot(const WorkloadSearch *search, size_t index) {
  return &search->provenance->supplied.workloads.items[index].workload;
}

static const char *decoder_of(const StoredWorkload *stored) { return stored->decoder ? stored->decoder : ""; }

static const char *copies_of(const StoredWorkload *stored) {
  return stored->copies_sha256 ? stored->copies_sha256 : "";
}

static bool is_of_another_decoder(const StoredWorkload *stored) {
  char own[DECODER_VERSION_SIZE];
  decoder_version(own);
  return !stored->text && *stored->sha256 && strcmp(decoder_of(stored), own) != 0;
}

// The launches at which the stored hashes may end, each once. UINT64_MAX stands for the whole trace.
typedef VECTOR(uint64_t) HashEnds;

static void add_end(Arena *arena, HashEnds *ends, uint64_t end) {
  for (size_t i = 0; i < ends->count; i++)
    if (ends->items[i] == end) return;
  *VECTOR_ADD(arena, *ends, 1) = end;
}

static HashEnds list_hash_ends(const Provenance *provenance) {
  HashEnds ends = {0};
  for (size_t i = 0; i < provenance->workload_count; i++) {
    const StoredWorkload *stored = &provenance->workloads[i];
    uint64_t count = stored->launches->count;
    if (count) add_end(provenance->results->arena, &ends, (uint64_t)values_at(stored->launches, count - 1).integer);
    if (!count || is_of_another_decoder(stored)) add_end(provenance->results->arena, &ends, UINT64_MAX);
  }
  return ends;
}

static bool no_launch(const void *context, uint64_t launch) {
  (void)context, (void)launch;
  return false;
}

static void add_place(WorkloadSearch *search, const char *path, const char *sha256) {
  for (size_t i = 0; i < search->provenance->workload_count; i++) {
    const char *stored = search->provenance->workloads[i].sha256;
    if (strcmp(stored, sha256) != 0) continue;
    *VECTOR_ADD(arena_of(search), search->places, 1) = (LoggedTrace){stored, path, "."};
    return;
  }
}

// Fails if the path cannot be read up to any of the ends.
static bool add_given_path(WorkloadSearch *search, const char *path, HashEnds ends, Error *error) {
  size_t places_before = search->places.count;
  bool is_readable = false;
  for (size_t i = 0; i < ends.count; i++) {
    Workload workload;
    if (workload_open_some(&workload, path, &(LaunchChoice){.has = no_launch, .last = ends.items[i]}, error)) {
      is_readable = true;
      add_place(search, path, workload.sha256);
    }
    workload_close(&workload);
  }
  if (is_readable && search->places.count == places_before)
    command_warn("%s: no workload of %s has this content", path, search->provenance->results->path);
  return is_readable;
}

bool workload_search_start(WorkloadSearch *search, const Provenance *provenance, Texts paths, Error *error) {
  const Results *results = provenance->results;
  *search = (WorkloadSearch){.provenance = provenance};
  if (!path_is_special(run_log_path(results->arena, results->path))) search->places = run_log_read_traces(provenance);
  HashEnds ends = list_hash_ends(provenance);
  search->has_several_ends = ends.count > 1;
  for (size_t i = 0; i < paths.count; i++)
    if (!add_given_path(search, paths.items[i], ends, error)) return false;
  return true;
}

static bool is_same_trace(const StoredWorkload *a, const StoredWorkload *b) {
  return !strcmp(a->sha256, b->sha256) && !strcmp(decoder_of(a), decoder_of(b)) && !strcmp(copies_of(a), copies_of(b));
}

// The search for one trace.
typedef struct {
  const StoredWorkload *wanted;
  bool takes_stand_in;  // its decoder is not this build's
  LaunchLists launches; // of all stored workloads that are this trace
  Words tried;          // paths
  Workload *found;      // it has the wanted hash
  bool is_exact;        // and the wanted decoder
  Error why;            // the path that was tried last was not taken
} TraceSearch;

// Release 0.2 stored no decoder, so nothing can be better than the first stand-in.
static bool is_over(const TraceSearch *trace) { return trace->is_exact || (trace->found && !trace->wanted->decoder); }

// A log may name any file. So a reader's own message is dropped, since it may quote what the file holds.
static bool open_with_wanted_hash(TraceSearch *trace, Workload *workload, const char *path) {
  const char *wanted = trace->wanted->sha256;
  if (!trace_recognise(path)) return error_set(&trace->why, "%s is not a trace", path);
  if (trace->takes_stand_in) {
    if (launches_open_hashing_all(workload, path, &trace->launches, &trace->why) && !strcmp(workload->sha256, wanted))
      return true;
    workload_close(workload);
  }
  if (launches_open(workload, path, &trace->launches, &trace->why))
    return !strcmp(workload->sha256, wanted) || error_set(&trace->why, "%s has changed", path);
  if (!trace->why.out_of_memory)
    error_format(&trace->why, "%s cannot be read as a trace ('warpfarm show' says why)", path);
  return false;
}

static bool check_decoder(const TraceSearch *trace, const Workload *workload, const char *path, Error *why) {
  return !strcmp(workload->decoder, decoder_of(trace->wanted)) || (trace->takes_stand_in && !trace->found) ||
         error_set(why, "%s was packed by decoder %s, and the rows come from decoder %s", path, workload->decoder,
                   decoder_of(trace->wanted));
}

// The decoder of release 0.2 read no copies, so a stand-in may have some that the rows never saw.
static bool check_copies(const TraceSearch *trace, const Workload *workload, const char *path, Error *why) {
  return !strcmp(workload->copies_sha256, copies_of(trace->wanted)) ||
         (trace->takes_stand_in && !trace->wanted->copies_sha256) ||
         error_set(why, "%s has the same launches, but other copies from the host", path);
}

static void try_path(WorkloadSearch *search, const char *path, TraceSearch *trace) {
  char *real = realpath(path, NULL);
  bool is_new = real && words_add_new(arena_of(search), &trace->tried, real);
  free(real);
  if (!is_new) return;
  Workload *workload = add_workload(search);
  if (!open_with_wanted_hash(trace, workload, path) || !check_decoder(trace, workload, path, &trace->why) ||
      !check_copies(trace, workload, path, &trace->why)) {
    workload_close(workload);
    return;
  }
  if (trace->found) workload_close(trace->found);
  trace->found = workload;
  trace->is_exact = !strcmp(workload->decoder, decoder_of(trace->wanted));
}

// A relative path may start at the folder of the run; or, if the files were moved together, here or at the result.
static void try_place(WorkloadSearch *search, const LoggedTrace *place, TraceSearch *trace) {
  Arena *arena = arena_of(search);
  const char *result = search->provenance->results->path, *slash = strrchr(result, '/');
  const char *folders[] = {place->folder, ".",
                           slash ? arena_printf(arena, "%.*s", (int)(slash - result), result) : "."};
  for (size_t i = 0; i < LENGTH(folders) && !is_over(trace); i++)
    try_path(search, *place->path == '/' ? place->path : arena_printf(arena, "%s/%s", folders[i], place->path), trace);
}

static void try_places(WorkloadSearch *search, TraceSearch *trace) {
  for (size_t i = search->places.count; i--;) {
    const LoggedTrace *place = &search->places.items[i];
    if (strcmp(place->sha256, trace->wanted->sha256) != 0) continue;
    if (!*trace->why.message) error_format(&trace->why, "it is no longer at %s", place->path);
    try_place(search, place, trace);
  }
  Error why = trace->why; // the places of other hashes are only a guess, and tell the user nothing
  for (size_t i = search->places.count; search->has_several_ends && !trace->found && i--;)
    try_place(search, &search->places.items[i], trace);
  trace->why = why;
}

// What is found serves every stored workload that is the same trace.
static bool open_trace(WorkloadSearch *search, const StoredWorkload *wanted, Error *error) {
  const Provenance *provenance = search->provenance;
  const char *result = provenance->results->path;
  TraceSearch trace = {.wanted = wanted, .takes_stand_in = is_of_another_decoder(wanted)};
  for (size_t i = 0; i < provenance->workload_count; i++)
    if (is_same_trace(&provenance->workloads[i], wanted))
      *VECTOR_ADD(arena_of(search), trace.launches, 1) = provenance->workloads[i].launches;
  try_places(search, &trace);
  search->lacks_decoder |= trace.takes_stand_in && !trace.is_exact;
  for (size_t i = 0; i < provenance->workload_count; i++)
    if (is_same_trace(&provenance->workloads[i], wanted)) *slot(search, i) = trace.found;
  if (trace.found) return true;
  if (!*trace.why.message) error_format(&trace.why, "%s.log is missing or does not name it", result);
  return error_at(error, result, 0, "cannot find the trace '%s' with the hash %.12s: %s; give its path with --workload",
                  wanted->name, wanted->sha256, trace.why.message);
}

static bool open_stored(WorkloadSearch *search, size_t index, Error *error) {
  const StoredWorkload *stored = &search->provenance->workloads[index];
  if (!stored->text && !stored->is_cuda_source && *stored->sha256) return open_trace(search, stored, error);
  Workload *workload = add_workload(search);
  *slot(search, index) = workload;
  if (!*stored->sha256) return true; // no row of this shard has it
  if (stored->is_cuda_source) return snprintf(workload->sha256, sizeof workload->sha256, "%s", stored->sha256), true;
  return workload_open_text(workload, stored->name, stored->text, error) ||
         error_locate(error, search->provenance->results->path, 0);
}

bool workload_search_finish(WorkloadSearch *search, Error *error) {
  for (size_t i = 0; i < search->provenance->workload_count; i++)
    if (!*slot(search, i) && !open_stored(search, i, error)) return false;
  return true;
}

void workload_search_close(WorkloadSearch *search) {
  for (size_t i = 0; i < search->opened.count; i++) workload_close(search->opened.items[i]);
  search->opened.count = 0;
}
