// A job with its flags applied and its files read: what a result stores, and by which a journal knows its job.
#pragma once
#include "driver/job/space/space.h"

typedef struct {
  const char *text;             // JSON, which is also a job file. It holds no path
  char sha256[SHA256_HEX_SIZE]; // of the text, each arch's values and each workload's content
} Resolved;

bool resolved_make(const Space *space, Resolved *resolved, Error *error);
// Works the hash out again, once more traces have theirs. One that has none counts with an empty hash.
bool resolved_hash(const Space *space, Resolved *resolved, Error *error);

typedef struct {
  const char *name;
  size_t app_count;
  const char *shape; // equal for two workloads whose applications have the same `launches` and `sms`
} ResolvedWorkload;

typedef VECTOR(ResolvedWorkload) ResolvedWorkloads;

// These read one part of a stored text, of any version, without parsing its points, which may be millions.
bool resolved_read_workloads(Arena *arena, const char *text, ResolvedWorkloads *workloads, Error *error);
const char *resolved_read_meta(Arena *arena, const char *text, const char *key); // NULL unless that key has a text
