// A shard reads only the traces that it runs. It stores no hash for the others, and its job_sha256 takes theirs as
// empty. A merge gathers the hashes from all shards.
#pragma once
#include "driver/store/rows/manifest.h"

bool trace_hashes_lack_any(const Manifest *manifest);
// Gives `whole` the hashes that only the shard has, in `arena`. False if the two differ in one that both have.
bool trace_hashes_gather(Arena *arena, Manifest *whole, const Manifest *shard);
