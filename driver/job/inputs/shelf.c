#include "driver/job/inputs/shelf.h"

#include "sim/workload/packed/packed.h"
#include <assert.h>
#include <string.h>

static_assert(sizeof(PackedHeader) <= SHELVED_HEADER_BYTES, "a shelved trace keeps a packed file's header");

Shelf *shelf_start(Arena *arena, size_t budget_bytes) {
  Shelf *shelf = arena_alloc(arena, 1, sizeof *shelf);
  shelf->budget_bytes = budget_bytes;
  pthread_mutex_init(&shelf->lock, NULL);
  pthread_cond_init(&shelf->load_ended, NULL);
  return shelf;
}

ShelvedTrace *shelf_add(Arena *arena, Shelf *shelf, ShelvedTrace trace) {
  ShelvedTrace *added = arena_alloc(arena, 1, sizeof *added);
  *added = trace;
  added->face.description = "";
  *VECTOR_ADD(arena, shelf->traces, 1) = added;
  *map_slot(arena, &shelf->places, (uintptr_t)&added->face) = shelf->traces.count;
  return added;
}

void shelf_close(Shelf *shelf) {
  if (!shelf) return;
  for (size_t i = 0; i < shelf->traces.count; i++) workload_close(&shelf->traces.items[i]->loaded);
  pthread_cond_destroy(&shelf->load_ended);
  pthread_mutex_destroy(&shelf->lock);
}

ShelvedTrace *shelf_find(const Shelf *shelf, const Workload *face) {
  uint64_t place = shelf ? map_get(&shelf->places, (uintptr_t)face) : 0;
  return place ? shelf->traces.items[place - 1] : NULL;
}

void shelf_want(Shelf *shelf, const Mix *mix) {
  for (size_t i = 0; i < mix->app_count; i++) {
    ShelvedTrace *trace = shelf_find(shelf, mix->apps[i].workload);
    if (trace) trace->is_wanted = true;
  }
}

bool shelf_was_checked_by(const Shelf *shelf, const Mix *mix, int rank) {
  for (size_t i = 0; i < mix->app_count; i++) {
    const ShelvedTrace *trace = shelf_find(shelf, mix->apps[i].workload);
    if (trace && trace->checker != rank) return false;
  }
  return true;
}

// The one that has been unused for longest, or NULL.
static ShelvedTrace *find_idle(const Shelf *shelf) {
  ShelvedTrace *idle = NULL;
  for (size_t i = 0; i < shelf->traces.count; i++) {
    ShelvedTrace *trace = shelf->traces.items[i];
    if (trace->state == TRACE_LOADED && !trace->readers && (!idle || trace->last_use < idle->last_use)) idle = trace;
  }
  return idle;
}

static void make_room(Shelf *shelf) {
  for (ShelvedTrace *idle; shelf->held_bytes > shelf->budget_bytes && (idle = find_idle(shelf));) {
    shelf->held_bytes -= idle->bytes;
    idle->state = TRACE_ABSENT;
    idle->face.program = (Program){0};
    workload_close(&idle->loaded);
  }
}

static bool read_trace(ShelvedTrace *trace, Error *error) {
  const Workload *face = &trace->face, *loaded = &trace->loaded;
  if (!launches_open(&trace->loaded, trace->path, &trace->launches, error)) return error_from_line(error, trace->place);
  if (loaded->mapped) memcpy(trace->header, loaded->mapped, sizeof(PackedHeader));
  if (!*face->sha256 || (!strcmp(face->sha256, loaded->sha256) && !strcmp(face->decoder, loaded->decoder) &&
                         !strcmp(face->copies_sha256, loaded->copies_sha256)))
    return true;
  return error_at(error, trace->path, 0, "is not the trace that rank %d found there when the run began",
                  trace->checker);
}

// It holds the lock before and after, but not while it reads.
static bool load(Shelf *shelf, ShelvedTrace *trace, Error *error) {
  make_room(shelf);
  trace->state = TRACE_LOADING;
  pthread_mutex_unlock(&shelf->lock);
  bool ok = read_trace(trace, error);
  if (!ok) workload_close(&trace->loaded);
  pthread_mutex_lock(&shelf->lock);
  trace->state = ok ? TRACE_LOADED : TRACE_ABSENT;
  trace->face.program = trace->loaded.program;
  trace->bytes = arena_bytes(&trace->loaded.arena) + trace->loaded.mapped_bytes;
  shelf->held_bytes += trace->bytes;
  pthread_cond_broadcast(&shelf->load_ended);
  return ok;
}

bool shelf_borrow_to_check(Shelf *shelf, ShelvedTrace *trace, Error *error) {
  pthread_mutex_lock(&shelf->lock);
  while (trace->state == TRACE_LOADING) pthread_cond_wait(&shelf->load_ended, &shelf->lock);
  bool ok = trace->state == TRACE_LOADED || load(shelf, trace, error);
  trace->readers += ok;
  pthread_mutex_unlock(&shelf->lock);
  return ok;
}

static void give_back(Shelf *shelf, ShelvedTrace *trace, bool has_run) {
  pthread_mutex_lock(&shelf->lock);
  trace->readers--;
  shelf->uses++;
  trace->last_use = has_run ? shelf->uses : -shelf->uses;
  pthread_mutex_unlock(&shelf->lock);
}

void shelf_return_checked(Shelf *shelf, ShelvedTrace *trace) { give_back(shelf, trace, false); }

static void return_apps(Shelf *shelf, const App *apps, size_t count) {
  for (size_t i = 0; i < count; i++) {
    ShelvedTrace *trace = shelf_find(shelf, apps[i].workload);
    if (trace) give_back(shelf, trace, true);
  }
}

bool shelf_borrow(Shelf *shelf, const Mix *mix, Error *error) {
  for (size_t i = 0; i < mix->app_count; i++) {
    ShelvedTrace *trace = shelf_find(shelf, mix->apps[i].workload);
    if (!trace || shelf_borrow_to_check(shelf, trace, error)) continue;
    return_apps(shelf, mix->apps, i);
    return false;
  }
  return true;
}

void shelf_return(Shelf *shelf, const Mix *mix) { return_apps(shelf, mix->apps, mix->app_count); }

// The header has the trace's hash, and is what a copy writes first.
bool shelf_check_unchanged(const Shelf *shelf, const Mix *mix, Error *error) {
  for (size_t i = 0; i < mix->app_count; i++) {
    const ShelvedTrace *trace = shelf_find(shelf, mix->apps[i].workload);
    if (trace && trace->loaded.mapped && memcmp(trace->header, trace->loaded.mapped, sizeof(PackedHeader)) != 0)
      return error_at(error, trace->path, 0, "was overwritten while it ran; put the earlier file back");
  }
  return true;
}
