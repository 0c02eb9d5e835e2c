// The worker threads of one rank, and the points that they have been given. Only the main thread calls these.
#pragma once
#include "driver/farm/sharing/memo.h"
#include "driver/job/space/space.h"
#include "driver/store/rows/row.h"
#include "driver/store/rows/shard.h"

enum { POOL_THREAD_LIMIT = 4096 };

typedef struct {
  const Space *space;
  Shard shard; // ranges count its rows
  uint32_t threads;
  double pace_seconds; // for how long it may get no new points
  Memo *memo;          // of this rank; NULL if each point is to be simulated
} Work;

typedef struct {
  uint64_t points;
  uint64_t simulations; // that are new. Points which share one cost next to nothing
} Demand;

typedef struct Pool Pool;

// The value of --threads, which may be NULL.
bool pool_count_threads(const char *flag, uint32_t cpus, uint32_t *threads, Error *error);
// NULL if the threads cannot be started.
Pool *pool_start(const Work *work, Error *error);
void pool_give(Pool *pool, Range range);
// Appends the finished records to `records`, and an empty one for each range that the pool hands back.
// Gives what it wants next.
Demand pool_collect(Pool *pool, Bytes *records);
// Whether a worker is idle with nothing to take.
bool pool_is_starved(Pool *pool);
// Waits until a worker has news, but at most this long.
void pool_wait(Pool *pool, double seconds);
// Whether a worker has given up; then `error` says why.
bool pool_failed(Pool *pool, Error *error);
// Abandons the points that are running, appends the last records, and frees the pool.
void pool_stop(Pool *pool, Bytes *records);
