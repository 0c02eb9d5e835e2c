// Points differ in cost by a factor of a million, and the cost of one is known only when it has run.
// So a worker takes a batch that should last BATCH_SECONDS, going by the last one, and puts back what is left if it
// takes much longer. In the same way the pool hands back points that have waited too long, for another rank to run.
// Cheap points are asked for ahead of need; costly ones only when a worker is idle, so that none queues at the end.
// Among very many ranks, each of which must ask seldom, a pool also keeps a reserve for the time between.
// A worker does not wait for a simulation that another is running. It leaves the point with that one, which puts it
// back in the queue when the memo has the result.
#include "driver/farm/pool.h"

#include "driver/farm/compute.h"
#include "driver/process/clock.h"
#include "sim/base/bits.h"
#include "sim/base/value.h"
#include "sim/engine/host/bulk.h"
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const double BATCH_SECONDS = 0.05, OVERRUN_SECONDS = 0.15, STALE_SECONDS = 0.5, RESERVE_PACES = 1.5;
enum { BATCH_LIMIT = 2048, BATCH_GROWTH = 4, STACK_BYTES = 16 << 20 };
enum { WAITING_LIMIT = 4096 }; // ranges that wait for simulations; then the pool wants no more points

// How many points, or simulations, a worker gets through.
typedef struct {
  uint64_t batch;   // at once
  uint64_t reserve; // that are kept in hand for it between two reports
} Appetite;

typedef struct {
  Pool *pool;
  pthread_t thread;
  Reducer reducer;
  LastBuild last_build;

  // The pool's lock guards these.
  bool is_simulating;
  SimulationKey key; // of that simulation
  Bytes waiting;     // of Range: the points that others have found to share it
} Worker;

struct Pool {
  Work work;
  atomic_bool stop;
  pthread_mutex_t lock; // guards all below
  pthread_cond_t work_came;
  pthread_cond_t news_came;
  Bytes queue;      // of Range, oldest first
  uint64_t queued;  // points in the queue
  uint64_t waiting; // ranges that lie with workers
  Appetite points;
  Appetite simulations;
  double given_seconds; // when points last came
  Bytes finished;       // records
  uint32_t threads;     // that have been started
  uint32_t busy;        // workers that are running a batch
  bool has_news;        // a batch has ended since the last pool_wait
  bool failed;
  Error error;
  Worker workers[];
};

static Range *queue_front(const Pool *pool) { return (Range *)pool->queue.data; }

// Points that a worker has had go before all others.
static void push(Pool *pool, const Range *ranges, size_t count, bool in_front) {
  size_t size = count * sizeof *ranges, before = pool->queue.size;
  uint8_t *room = count ? bytes_extend(&pool->queue, size) : NULL;
  if (!room) return;
  if (in_front) memmove(pool->queue.data + size, pool->queue.data, before);
  memcpy(in_front ? pool->queue.data : room, ranges, size);
  for (size_t i = 0; i < count; i++) pool->queued += ranges[i].count;
  pthread_cond_broadcast(&pool->work_came);
}

static Range pop(Pool *pool, uint64_t most) {
  Range *front = queue_front(pool), range = {front->first, min64(front->count, most)};
  front->first += range.count;
  front->count -= range.count;
  pool->queued -= range.count;
  if (!front->count) memmove(front, front + 1, pool->queue.size -= sizeof range);
  return range;
}

typedef struct {
  Range done;           // whose rows are in `rows`. The next point follows them
  uint64_t left;        // points from there on
  uint64_t points;      // that it has dealt with
  uint64_t simulations; // that it has begun
  double seconds;
  Bytes rows;
} PointBatch;

// The functions from here to find_simulation need the lock.
static void record_rows(Pool *pool, PointBatch *batch) {
  if (batch->done.count && !batch->rows.failed)
    record_add(&pool->finished, (RowRecord){batch->done, bytes_cursor(&batch->rows)});
  batch->done = (Range){batch->done.first + batch->done.count, 0};
  batch->rows.size = 0;
}

static void put_back(Pool *pool, PointBatch *batch, uint64_t kept) {
  Range rest = {batch->done.first + batch->done.count + kept, batch->left - kept};
  push(pool, &rest, rest.count > 0, true);
  batch->left = kept;
}

// A pool never joins ranges that it was given apart, so only the points of one batch do.
static void leave_point_with(Worker *other, PointBatch *batch) {
  Pool *pool = other->pool;
  record_rows(pool, batch);
  Range point = {batch->done.first++, 1};
  Range *last = other->waiting.size ? (Range *)(other->waiting.data + other->waiting.size) - 1 : NULL;
  if (batch->points && last && last->first + last->count == point.first) {
    last->count++;
    return;
  }
  bytes_add(&other->waiting, &point, sizeof point);
  pool->finished.failed |= other->waiting.failed;
  pool->waiting += !other->waiting.failed;
}

static Worker *find_simulating(Pool *pool, SimulationKey key) {
  for (Worker *worker = pool->workers; worker < pool->workers + pool->work.threads; worker++)
    if (worker->is_simulating && worker->key.low == key.low && worker->key.high == key.high) return worker;
  return NULL;
}

// Cheap points that share a simulation make batches long, so what follows a batch's last simulation is left to others.
static void begin_simulation(Worker *worker, PointBatch *batch, SimulationKey key) {
  worker->is_simulating = true;
  worker->key = key;
  if (++batch->simulations >= worker->pool->simulations.batch) put_back(worker->pool, batch, 1);
}

typedef enum { SIMULATION_KNOWN, SIMULATION_RUNNING, SIMULATION_BEGUN } SimulationState;

static SimulationState find_simulation(Worker *worker, PointBatch *batch, SimulationKey key, Outcome *outcome) {
  if (memo_recall(worker->pool->work.memo, key, outcome)) return SIMULATION_KNOWN;
  Worker *other = find_simulating(worker->pool, key);
  if (other)
    leave_point_with(other, batch);
  else
    begin_simulation(worker, batch, key);
  return other ? SIMULATION_RUNNING : SIMULATION_BEGUN;
}

static bool simulate_for_all(Worker *worker, Outcome *outcome, Error *error) {
  Pool *pool = worker->pool;
  bool ok = outcome_simulate(outcome, &(Options){.stop = &pool->stop}, error);
  pthread_mutex_lock(&pool->lock);
  if (ok) memo_store(pool->work.memo, worker->key, outcome);
  worker->is_simulating = false;
  size_t count = worker->waiting.size / sizeof(Range);
  push(pool, (const Range *)worker->waiting.data, count, true);
  if (count) pool->given_seconds = clock_seconds();
  pool->waiting -= count;
  worker->waiting.size = 0;
  pthread_mutex_unlock(&pool->lock);
  return ok;
}

// Completes the outcome, unless `is_complete` says that the point was left with another worker.
static bool complete(Worker *worker, PointBatch *batch, Outcome *outcome, bool *is_complete, Error *error) {
  Pool *pool = worker->pool;
  Reduction reduction = {0};
  if (pool->work.memo && outcome->result.status == STATUS_OK &&
      !point_reduce(outcome->point, &outcome->built, &worker->reducer, &reduction, error))
    return false;
  *is_complete = true;
  if (!reduction.runs) return outcome_simulate(outcome, &(Options){.stop = &pool->stop}, error);
  pthread_mutex_lock(&pool->lock);
  SimulationState state = find_simulation(worker, batch, reduction.key, outcome);
  pthread_mutex_unlock(&pool->lock);
  *is_complete = state != SIMULATION_RUNNING;
  return state != SIMULATION_BEGUN || simulate_for_all(worker, outcome, error);
}

static bool run_point(Worker *worker, PointBatch *batch, Error *error) {
  const Work *work = &worker->pool->work;
  Computation computation;
  uint64_t number = shard_point(work->shard, batch->done.first + batch->done.count);
  if (!compute_begin(work->space, number, &worker->last_build, &computation, error)) return false;
  bool is_complete;
  bool ok = complete(worker, batch, &computation.outcome, &is_complete, error) &&
            (!is_complete || compute_add_row(&computation, &batch->rows, error));
  compute_end(&computation);
  if (!ok) return false;
  batch->done.count += is_complete;
  batch->left--;
  batch->points++;
  return true;
}

// Runs until the end of the batch or of its time. False if a point gave no row.
static bool run_batch(Worker *worker, PointBatch *batch, Error *error) {
  double start = clock_seconds();
  while (batch->left && batch->seconds < OVERRUN_SECONDS && !worker->pool->stop) {
    if (!run_point(worker, batch, error)) return false;
    batch->seconds = clock_seconds() - start;
  }
  return true;
}

static void adapt(Appetite *appetite, uint64_t count, double seconds, double pace_seconds) {
  double rate = (double)count / (seconds + 1e-9);
  uint64_t most = min64(BATCH_GROWTH * appetite->batch, BATCH_LIMIT);
  appetite->batch = max64(1, min64((uint64_t)(rate * BATCH_SECONDS), most));
  appetite->reserve = min64((uint64_t)(rate * RESERVE_PACES * pace_seconds), BATCH_GROWTH * appetite->reserve + 1);
}

static void finish_batch(Pool *pool, PointBatch *batch) {
  record_rows(pool, batch);
  put_back(pool, batch, 0);
  adapt(&pool->points, batch->points, batch->seconds, pool->work.pace_seconds);
  if (batch->simulations) adapt(&pool->simulations, batch->simulations, batch->seconds, pool->work.pace_seconds);
  pool->has_news = true;
  pthread_cond_signal(&pool->news_came);
}

static void *run_worker(void *context) {
  Worker *worker = context;
  Pool *pool = worker->pool;
  pthread_setname_np(pthread_self(), "worker");
  pthread_mutex_lock(&pool->lock);
  while (!pool->stop) {
    if (!pool->queued) {
      pthread_cond_wait(&pool->work_came, &pool->lock);
      continue;
    }
    Range range = pop(pool, min64(pool->points.batch, divide_up(pool->queued, pool->threads)));
    PointBatch batch = {.done.first = range.first, .left = range.count};
    Error error;
    pool->busy++;
    pthread_mutex_unlock(&pool->lock);
    bool ok = run_batch(worker, &batch, &error);
    pthread_mutex_lock(&pool->lock);
    pool->busy--;
    if (!ok && !pool->stop) {
      pool->error = error;
      pool->stop = pool->failed = true;
    }
    finish_batch(pool, &batch);
    bytes_free(&batch.rows);
  }
  pthread_mutex_unlock(&pool->lock);
  return NULL;
}

// Workers block all signals, which leaves them to the main thread.
static int start_workers(Pool *pool, uint32_t threads) {
  sigset_t all, before;
  pthread_attr_t attributes;
  int failure = 0;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES); // the default follows `ulimit -s`
  while (pool->threads < threads && !failure) {
    Worker *worker = &pool->workers[pool->threads];
    worker->pool = pool;
    failure = pthread_create(&worker->thread, &attributes, run_worker, worker);
    pool->threads += !failure;
  }
  pthread_attr_destroy(&attributes);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return failure;
}

bool pool_count_threads(const char *flag, uint32_t cpus, uint32_t *threads, Error *error) {
  int64_t count = min32(cpus, POOL_THREAD_LIMIT);
  if (flag && (!text_to_integer(flag, &count) || count < 1 || count > POOL_THREAD_LIMIT))
    return error_set(error, "--threads must be a whole number from 1 to %d, not '%s'", POOL_THREAD_LIMIT, flag);
  *threads = (uint32_t)count;
  return true;
}

Pool *pool_start(const Work *work, Error *error) {
  bulk_keep_memory();
  uint32_t threads = work->threads;
  Pool *pool = calloc(1, sizeof *pool + threads * sizeof(Worker));
  if (!pool) return (void)error_memory(error), NULL;
  pool->work = *work;
  pool->points = pool->simulations = (Appetite){.batch = 1};
  pthread_mutex_init(&pool->lock, NULL);
  pthread_cond_init(&pool->work_came, NULL);
  clock_init_condition(&pool->news_came);
  int failure = start_workers(pool, threads);
  if (!failure) return pool;
  error_format(error, "cannot start %u threads: %s; ask for fewer with --threads", threads, strerror(failure));
  Bytes none = {0};
  pool_stop(pool, &none);
  return NULL;
}

void pool_give(Pool *pool, Range range) {
  pthread_mutex_lock(&pool->lock);
  pool->given_seconds = clock_seconds();
  push(pool, &range, 1, false);
  pthread_mutex_unlock(&pool->lock);
}

static void move_finished(Pool *pool, Bytes *records) {
  if (!pool->finished.failed) bytes_add(records, pool->finished.data, pool->finished.size);
  pool->finished.size = 0;
}

static uint64_t count_wanted(const Pool *pool, Appetite appetite, uint64_t queued) {
  uint32_t idle = pool->threads - pool->busy;
  uint64_t need = (idle + (appetite.batch > 1 ? pool->threads : 0)) * appetite.batch + pool->threads * appetite.reserve;
  return need > queued && pool->waiting < WAITING_LIMIT ? need - queued : 0;
}

// How many of the queued points are new simulations is a guess from the last batches. Where those are costly, any may
// be.
static uint64_t count_queued_simulations(const Pool *pool) {
  uint64_t batch = pool->simulations.batch;
  if (batch <= 1 || pool->points.batch <= batch) return pool->queued;
  assert(pool->points.batch);
  return divide_up(pool->queued * batch, pool->points.batch);
}

Demand pool_collect(Pool *pool, Bytes *records) {
  pthread_mutex_lock(&pool->lock);
  move_finished(pool, records);
  double stale_seconds = STALE_SECONDS + 2 * RESERVE_PACES * pool->work.pace_seconds;
  if (pool->queued && pool->busy == pool->threads && clock_seconds() > pool->given_seconds + stale_seconds) {
    while (pool->queued) record_add(records, (RowRecord){.range = pop(pool, UINT64_MAX)});
    pool->points = pool->simulations = (Appetite){.batch = 1};
  }
  Demand wanted = {count_wanted(pool, pool->points, pool->queued),
                   count_wanted(pool, pool->simulations, count_queued_simulations(pool))};
  pthread_mutex_unlock(&pool->lock);
  return wanted;
}

bool pool_is_starved(Pool *pool) {
  pthread_mutex_lock(&pool->lock);
  bool starved = pool->busy + pool->queued < pool->threads && pool->waiting < WAITING_LIMIT;
  pthread_mutex_unlock(&pool->lock);
  return starved;
}

void pool_wait(Pool *pool, double seconds) {
  pthread_mutex_lock(&pool->lock);
  if (!pool->has_news) clock_wait(&pool->news_came, &pool->lock, seconds);
  pool->has_news = false;
  pthread_mutex_unlock(&pool->lock);
}

bool pool_failed(Pool *pool, Error *error) {
  pthread_mutex_lock(&pool->lock);
  bool no_memory = pool->queue.failed || pool->finished.failed, failed = pool->failed;
  if (failed) *error = pool->error;
  pthread_mutex_unlock(&pool->lock);
  return failed || (no_memory && !error_memory(error));
}

void pool_stop(Pool *pool, Bytes *records) {
  pthread_mutex_lock(&pool->lock);
  pool->stop = true;
  pthread_cond_broadcast(&pool->work_came);
  pthread_mutex_unlock(&pool->lock);
  for (uint32_t i = 0; i < pool->threads; i++) pthread_join(pool->workers[i].thread, NULL);
  for (Worker *worker = pool->workers; worker < pool->workers + pool->threads; worker++) {
    reducer_free(&worker->reducer);
    last_build_free(&worker->last_build);
    bytes_free(&worker->waiting);
  }
  move_finished(pool, records);
  bytes_free(&pool->queue);
  bytes_free(&pool->finished);
  pthread_cond_destroy(&pool->work_came);
  pthread_cond_destroy(&pool->news_came);
  pthread_mutex_destroy(&pool->lock);
  free(pool);
}
