#include "driver/farm/sharing/owners.h"

#include "driver/farm/ranks/ranks.h"
#include "sim/base/bits.h"
#include <assert.h>

enum { CLAIMS_PER_RANK = 1 << 17, CLAIM_LIMIT = 1 << 21 };
static_assert(SPACE_LIMIT < UINT32_MAX, "a claim has 32 bits for its row");

Owners owners_start(const Space *space, Shard shard, int ranks) {
  return (Owners){.space = space,
                  .shard = shard,
                  .limit = min64((uint64_t)ranks * CLAIMS_PER_RANK, CLAIM_LIMIT),
                  .arena = arena_scratch(space->job->arena)};
}

void owners_free(Owners *owners) {
  arena_free(&owners->arena);
  reducer_free(&owners->reducer);
}

// False if the row needs no simulation.
static bool look_up(Owners *owners, uint64_t row, uint64_t *claim) {
  Reduction reduction;
  Error error;
  if (!space_reduce(owners->space, shard_point(owners->shard, row), &owners->reducer, &reduction, &error))
    arena_fail(&owners->arena);
  owners->last_key = reduction.key.low;
  *claim = map_get(&owners->claims, owners->last_key);
  return reduction.runs;
}

int owners_find(Owners *owners, uint64_t row) {
  uint64_t claim;
  if (!look_up(owners, row, &claim)) return OWNER_ANYONE;
  int rank = (int)(uint32_t)claim;
  return !claim || (rank && ranks_is_lost(rank)) ? OWNER_NONE : rank;
}

void owners_claim(Owners *owners, uint64_t row, int rank) {
  if (owners->claims.count + 1 >= owners->limit) {
    arena_free(&owners->arena);
    owners->claims = (Map){0};
  }
  *map_slot(&owners->arena, &owners->claims, owners->last_key) = (row + 1) << 32 | (uint32_t)rank;
}

void owners_release(Owners *owners, Range rows) {
  for (uint64_t row = rows.first, claim; row < rows.first + rows.count; row++)
    if (look_up(owners, row, &claim) && claim >> 32 == row + 1)
      *map_slot(&owners->arena, &owners->claims, owners->last_key) = 0;
}
