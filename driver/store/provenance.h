// What a result file says about how it was made, and the job that follows from that alone.
#pragma once
#include "driver/job/job.h"
#include "driver/store/results.h"

typedef struct {
  const char *name;
  const char *sha256;        // empty for a trace that a shard does not run
  const char *decoder;       // that read a trace; NULL for a written kernel, and in a file of release 0.2
  const char *copies_sha256; // NULL if it has no copies from the host, and in a file of release 0.2
  const char *text;          // of a written kernel; NULL for a trace
  const Values *launches;    // once the job is rebuilt
  bool is_cuda_source;       // once the job is rebuilt
} StoredWorkload;

typedef struct {
  const Results *results;
  const char *job;
  Table archs;
  StoredWorkload *workloads;
  size_t workload_count;
  Supplied supplied; // with an entry for each workload
} Provenance;

bool provenance_read(const Results *results, Provenance *provenance, Error *error);
// Fills `workloads` from a table like /provenance/workloads, without checking it.
void provenance_take_workloads(Arena *arena, const Table *workloads, Provenance *provenance);
// A parameter that is newer than the file has its default.
bool provenance_read_arch(const Provenance *provenance, size_t row, Arch *arch, Error *error);
// Fills a job that opens no file; the caller opens the workloads of `supplied`.
// The job of a shard that has only a share of the points gets none of them.
bool provenance_rebuild(Provenance *provenance, Job *job, Error *error);
