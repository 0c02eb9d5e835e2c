#include "driver/process/parallel.h"

#include "sim/base/bits.h"
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

typedef struct {
  char *items;
  size_t count;
  size_t size;
  GuardedWork *work;
  atomic_size_t next;
  atomic_bool failed;
  Error *error; // written by the thread that sets `failed`
} Tasks;

static void *take_tasks(void *context) {
  Tasks *tasks = context;
  for (size_t i; !tasks->failed && (i = tasks->next++) < tasks->count;) {
    Arena arena = {0};
    Error error = {0};
    bool done = arena_guard(&arena, tasks->work, tasks->items + i * tasks->size, &error);
    arena_free(&arena);
    if (!done && !atomic_exchange(&tasks->failed, true)) *tasks->error = error;
  }
  return NULL;
}

static size_t usable_cores(void) {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) ? 1 : (size_t)CPU_COUNT(&cpus);
}

// The caller's thread takes tasks too, so all get done even if no other can start.
bool parallel_for_each_on(size_t threads, void *items, size_t count, size_t size, GuardedWork *work, Error *error) {
  Tasks tasks = {.items = items, .count = count, .size = size, .work = work, .error = error};
  size_t wanted = min64(threads, count);
  pthread_t others[wanted + 1];
  size_t started = 0;
  while (started + 1 < wanted && !pthread_create(&others[started], NULL, take_tasks, &tasks)) started++;
  take_tasks(&tasks);
  while (started) pthread_join(others[--started], NULL);
  return !tasks.failed;
}

bool parallel_for_each(void *items, size_t count, size_t size, GuardedWork *work, Error *error) {
  return parallel_for_each_on(min64(usable_cores(), PARALLEL_THREAD_LIMIT), items, count, size, work, error);
}
