// The folder in which compiled programs and their captures are kept, each under the hash of all that went into it.
// An entry has a record, which is written last and says what came of the work. Files get their names by renaming, so
// any number of runs may share the folder, and any file of it may be removed between runs.
#pragma once
#include "driver/capture/binary/span.h"
#include "sim/base/words.h"
#include <limits.h>

typedef struct {
  const char *folder;
  // A failure that may not be the source's counts only for the run with this number, and the next one tries again.
  uint64_t run;
} Cache;

typedef struct {
  const char *failure; // one line; NULL if the entry has its file
  uint64_t run;        // for which a failure counts; 0 for all
  const char *output;  // what the compiler or the program printed
  Words warnings;
} CacheRecord;

// A number for this process's run. Only the main thread calls it.
uint64_t cache_own_run(void);
// Finds the folder's name, and changes nothing.
bool cache_find(Arena *arena, Cache *cache, Error *error);
bool cache_make_folder(const Cache *cache, Error *error);
const char *cache_path(Arena *arena, const Cache *cache, const char *key, const char *suffix);

// False if there is no record, or if it lacks its file with this suffix.
bool cache_read(Arena *arena, const Cache *cache, const char *key, const char *suffix, CacheRecord *record);
// The same, but an earlier run's failure that may have passed does not count.
bool cache_has(Arena *arena, const Cache *cache, const char *key, const char *suffix, CacheRecord *record);
bool cache_write(Arena *arena, const Cache *cache, const char *key, const CacheRecord *record, Error *error);

// An empty file in the folder, for cache_keep or unlink.
bool cache_begin_file(const Cache *cache, char temporary[PATH_MAX], Error *error);
bool cache_keep(const char *temporary, const char *path, Error *error);
bool cache_put(const Cache *cache, const char *path, Span bytes, Error *error);

// The lock only spares others the same work, so where it cannot be had, as on some file systems, work goes on without.
// False if another has it and `waits` is not set, or after a request to stop. Otherwise call cache_unlock.
bool cache_lock(Arena *arena, const Cache *cache, const char *key, bool waits, int *lock);
void cache_unlock(int lock);
