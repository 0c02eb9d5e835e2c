#include "driver/capture/source/cache.h"

#include "driver/capture/session/files.h"
#include "driver/process/clock.h"
#include "driver/process/stop.h"
#include "sim/base/bits.h"
#include "sim/io/json.h"
#include "sim/io/temporary.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const double LOOK_SECONDS = 0.05; // between tries for a lock

uint64_t cache_own_run(void) {
  static uint64_t number;
  if (!number) number = mix64(clock_nanoseconds(CLOCK_REALTIME) + (uint64_t)getpid()) >> 1 | 1;
  return number;
}

static const char *variable(const char *name) {
  const char *value = getenv(name);
  return value && *value ? value : NULL;
}

// Programs run in other folders, so the path is absolute.
bool cache_find(Arena *arena, Cache *cache, Error *error) {
  const char *own = variable("WARPFARM_CACHE"), *caches = variable("XDG_CACHE_HOME"), *home = variable("HOME");
  char current[PATH_MAX];
  if (!caches) caches = arena_printf(arena, "%s/.cache", home ? home : ".");
  cache->folder = own ? own : arena_printf(arena, "%s/warpfarm", caches);
  if (*cache->folder == '/') return true;
  if (!getcwd(current, sizeof current)) return error_system(error, ".", "find the current folder");
  cache->folder = arena_printf(arena, "%s/%s", current, cache->folder);
  return true;
}

// What is in it gets run, so it is the user's alone.
bool cache_make_folder(const Cache *cache, Error *error) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/", cache->folder);
  for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = '\0';
    if (mkdir(path, 0700) && errno != EEXIST && access(path, F_OK))
      return error_system(error, path, "make this folder for compiled and captured code (WARPFARM_CACHE)");
  }
  return true;
}

const char *cache_path(Arena *arena, const Cache *cache, const char *key, const char *suffix) {
  return arena_printf(arena, "%s/%s%s", cache->folder, key, suffix);
}

static const char *copy_text(Arena *arena, const json_t *text) {
  return json_is_string(text) ? arena_printf(arena, "%s", json_string_value(text)) : NULL;
}

bool cache_read(Arena *arena, const Cache *cache, const char *key, const char *suffix, CacheRecord *record) {
  json_t *root = json_load_file(cache_path(arena, cache, key, ".json"), 0, NULL);
  const json_t *warnings = json_object_get(root, "warnings");
  *record = (CacheRecord){.failure = copy_text(arena, json_object_get(root, "failure")),
                          .run = (uint64_t)json_integer_value(json_object_get(root, "run")),
                          .output = copy_text(arena, json_object_get(root, "output"))};
  for (size_t i = 0; i < json_array_size(warnings); i++)
    if (json_is_string(json_array_get(warnings, i)))
      words_add(arena, &record->warnings, json_string_value(json_array_get(warnings, i)));
  json_decref(root);
  return record->output && (record->failure || !access(cache_path(arena, cache, key, suffix), R_OK));
}

bool cache_has(Arena *arena, const Cache *cache, const char *key, const char *suffix, CacheRecord *record) {
  return cache_read(arena, cache, key, suffix, record) && (!record->run || record->run == cache->run);
}

bool cache_write(Arena *arena, const Cache *cache, const char *key, const CacheRecord *record, Error *error) {
  json_t *root = json_object(), *warnings = json_array();
  for (size_t i = 0; i < record->warnings.list.count; i++)
    json_append(arena, warnings, json_of_text(arena, record->warnings.list.items[i]));
  if (record->failure) json_put(arena, root, "failure", json_of_text(arena, record->failure));
  json_put(arena, root, "run", json_integer((json_int_t)record->run));
  json_put(arena, root, "output", json_of_text(arena, record->output));
  json_put(arena, root, "warnings", warnings);
  char *text = json_dumps(root, JSON_INDENT(1));
  json_decref(root);
  if (!text) return error_memory(error);
  bool ok = cache_put(cache, cache_path(arena, cache, key, ".json"), (Span){text, strlen(text)}, error);
  free(text);
  return ok;
}

bool cache_begin_file(const Cache *cache, char temporary[PATH_MAX], Error *error) {
  int file = temporary_create(cache->folder, temporary);
  if (file < 0) return error_system(error, cache->folder, "write compiled and captured code (WARPFARM_CACHE)");
  close(file);
  return true;
}

bool cache_keep(const char *temporary, const char *path, Error *error) {
  if (!rename(temporary, path)) return true;
  (void)error_system(error, path, "write");
  unlink(temporary);
  return false;
}

bool cache_put(const Cache *cache, const char *path, Span bytes, Error *error) {
  char temporary[PATH_MAX];
  if (!cache_begin_file(cache, temporary, error)) return false;
  if (files_write(temporary, bytes, error)) return cache_keep(temporary, path, error);
  unlink(temporary);
  return false;
}

bool cache_lock(Arena *arena, const Cache *cache, const char *key, bool waits, int *lock) {
  *lock = open(cache_path(arena, cache, key, ".lock"), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  while (*lock >= 0 && flock(*lock, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) {
    if (!waits || stop_requested()) return close(*lock), false;
    clock_sleep(LOOK_SECONDS);
  }
  return true;
}

void cache_unlock(int lock) {
  if (lock >= 0) close(lock);
}
