// All of a result but its rows: its columns, its job and its provenance. A manifest and a journal make a result file.
// It comes from a job, from a result file or from a journal, and the same rows then give the same bytes.
// All of it lives in one arena.
#pragma once
#include "driver/job/space/resolved.h"
#include "driver/store/rows/bytes.h"
#include "driver/store/rows/schema.h"
#include "driver/store/rows/shard.h"

// A table of /provenance: "archs", "workloads", "kernels" or "sources".
typedef struct {
  const char *name;
  Table table;
} ProvenanceTable;

typedef struct {
  const char *warpfarm_version;
  const char *model_sha256;
  const char *job_sha256;
  // The resolved job, as points_share.h cuts it. It is empty if only its hash is known, and then there is no
  // provenance.
  const char *job;
  Shard shard;
  Schema points;
  Schema parts; // without columns if the result has no such table
  VECTOR(ProvenanceTable) provenance;
} Manifest;

Manifest manifest_make(const Space *space, const Resolved *resolved, Shard shard);
// The table of /provenance with this name. It is empty if there is none.
Table manifest_table(const Manifest *manifest, const char *name);

// As a journal keeps it, without the columns' descriptions. The bytes must outlive what is decoded from them.
void manifest_encode(const Manifest *manifest, Bytes *bytes);
Manifest manifest_decode(Arena *arena, ByteCursor cursor);

// Equal for two manifests if rows of one are rows of the other: the same model, job, shard and columns.
uint64_t manifest_tag(const Manifest *manifest);
// Appends how `old` differs from `new`, as "another job: sweep.ilp was 1..3 and is now 1..4".
void manifest_append_difference(Arena *arena, const Manifest *old, const Manifest *new, Error *text);
