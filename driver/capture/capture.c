// A capture has a folder of its own, with the session and two links to the stand-in, under the names of CUDA's runtime
// and of its driver. The loader finds the links through LD_LIBRARY_PATH. That would lose to a program's RPATH, so the
// stand-in is preloaded as well.
#include "driver/capture/capture.h"

#include "driver/capture/binary/executable.h"
#include "driver/capture/session/files.h"
#include "driver/capture/session/session.h"
#include "driver/capture/session/tool.h"
#include "driver/process/clock.h"
#include "driver/process/stop.h"
#include "sim/base/bits.h"
#include "sim/base/embedded.h"
#include "sim/workload/decode/decoder.h"
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define STAND_IN_FILE "cuda_stand_in.so"
static const char *const LINK_NAMES[] = {"libcudart.so.13", "libcuda.so.1"};
static const double FIRST_LINE_SECONDS = 2, LONGEST_PAUSE_SECONDS = 60;
enum { LOADER_FAILURE_STATUS = 127 };

typedef struct {
  Arena *arena;
  const CaptureRequest *request;
  const char *driver_call; // that the program imports; or NULL
  const char *folder;
  Session *session;
  size_t session_bytes;
  double start_seconds;
  double next_line_seconds;
} Capture;

// cuobjdump runs nvdisasm.
bool capture_check_tools(Error *error) {
  char path[PATH_MAX];
  return tool_require("cuobjdump", tool_own_path(), path, error) &&
         tool_require("nvdisasm", tool_own_path(), path, error);
}

// A program may be far larger than what is looked at, so it is mapped. One that may only be run passes.
static bool check_program(Capture *capture, Error *error) {
  int file = open(capture->request->program, O_RDONLY | O_CLOEXEC);
  off_t size = file < 0 ? 0 : lseek(file, 0, SEEK_END);
  void *bytes = size > 0 ? mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
  if (file >= 0) close(file);
  if (bytes == MAP_FAILED) return true;
  bool ok = executable_check(capture->arena, (Span){bytes, (uint64_t)size}, &capture->driver_call, error);
  if (capture->driver_call) capture->driver_call = arena_printf(capture->arena, "%s", capture->driver_call);
  munmap(bytes, (size_t)size);
  return ok || error_locate(error, *capture->request->words.items, 0);
}

static const char *find_stand_in(Arena *arena, Error *error) {
  char self[PATH_MAX] = "";
  const char *home = realpath("/proc/self/exe", self) ? dirname(self) : ".";
  const char *beside = arena_printf(arena, "%s/" STAND_IN_FILE, home);
  const char *installed = arena_printf(arena, "%s/" STAND_IN_FOLDER "/" STAND_IN_FILE, home);
  if (!access(beside, R_OK)) return beside;
  if (!access(installed, R_OK)) return installed;
  error_format(error, "capturing needs warpfarm's %s, which is neither beside the program nor at %s", STAND_IN_FILE,
               installed);
  return NULL;
}

static bool link_stand_in(const Capture *capture, Error *error) {
  const char *stand_in = find_stand_in(capture->arena, error);
  if (!stand_in) return false;
  if (strpbrk(capture->folder, " :;$"))
    return error_set(error, "the loader cannot take the path %s; set TMPDIR to a folder without blanks or any of :;$",
                     capture->folder);
  for (size_t i = 0; i < LENGTH(LINK_NAMES); i++) {
    const char *link = arena_printf(capture->arena, "%s/%s", capture->folder, LINK_NAMES[i]);
    if (symlink(stand_in, link)) return error_system(error, link, "write");
  }
  return true;
}

static bool fill_session(const CaptureRequest *request, Session *session, uint64_t listed, Error *error) {
  snprintf(session->build, sizeof session->build, "%s", embedded_capture_sha256);
  session->size = sizeof *session;
  session->gpu = request->gpu;
  session->last_chosen = choice_last(request->choice) == UINT64_MAX ? UINT64_MAX : listed;
  for (uint64_t i = 0; i < listed; i++) session->is_chosen[i] = choice_has(request->choice, i + 1);
  if ((size_t)snprintf(session->path, sizeof session->path, "%s", tool_own_path()) >= sizeof session->path)
    return error_set(error, "PATH is longer than %zu bytes", sizeof session->path - 1);
  return realpath(request->output, session->output) || error_system(error, request->output, "write");
}

// The file is written whole before it is mapped, so that a full disk is an error and not a signal.
static bool open_session(Capture *capture, Error *error) {
  uint64_t last = choice_last(capture->request->choice);
  uint64_t listed = last == UINT64_MAX ? 0 : min64(last, LAUNCH_COUNT_LIMIT);
  const char *path = arena_printf(capture->arena, "%s/" SESSION_FILE, capture->folder);
  capture->session_bytes = sizeof(Session) + listed * sizeof(bool);
  Session *first = arena_alloc(capture->arena, capture->session_bytes, 1);
  if (!fill_session(capture->request, first, listed, error) ||
      !files_write(path, (Span){(const char *)first, capture->session_bytes}, error))
    return false;
  int file = open(path, O_RDWR | O_CLOEXEC);
  void *bytes = file < 0 ? MAP_FAILED : mmap(NULL, capture->session_bytes, PROT_READ, MAP_SHARED, file, 0);
  bool ok = bytes != MAP_FAILED || error_system(error, path, "read");
  if (file >= 0) close(file);
  capture->session = ok ? bytes : NULL;
  return ok;
}

static bool sets(const char *entry, const char *name) {
  return !strncmp(entry, name, strlen(name)) && entry[strlen(name)] == '=';
}

// What the user preloads stays first, as a sanitizer must.
static const char *const *make_environment(const Capture *capture) {
  Arena *arena = capture->arena;
  VECTOR(const char *) entries = {0};
  const char *preload = getenv("LD_PRELOAD"), *folders = getenv("LD_LIBRARY_PATH");
  for (char **entry = environ; *entry; entry++)
    if (!sets(*entry, "LD_PRELOAD") && !sets(*entry, "LD_LIBRARY_PATH") && !sets(*entry, SESSION_VARIABLE))
      *VECTOR_ADD(arena, entries, 1) = *entry;
  const char *const own[] = {arena_printf(arena, "LD_PRELOAD=%s%s%s/%s", preload ? preload : "", preload ? ":" : "",
                                          capture->folder, *LINK_NAMES),
                             arena_printf(arena, "LD_LIBRARY_PATH=%s%s%s", capture->folder,
                                          folders && *folders ? ":" : "", folders ? folders : ""),
                             arena_printf(arena, SESSION_VARIABLE "=%s", capture->folder), NULL};
  memcpy(VECTOR_ADD(arena, entries, LENGTH(own)), own, sizeof own);
  return entries.items;
}

// Whole lines, since the program may be writing to the same terminal. They come ever more slowly.
static bool watch(void *context) {
  Capture *capture = context;
  const Session *session = capture->session;
  double seconds = clock_seconds() - capture->start_seconds;
  if (capture->request->shows_progress && session->launches && seconds >= capture->next_line_seconds) {
    capture->next_line_seconds = seconds + fmin(fmax(seconds / 2, FIRST_LINE_SECONDS), LONGEST_PAUSE_SECONDS);
    command_note(
        "capturing launch %" PRIu64 ", %" PRIu64 "/%" PRIu64 " blocks; %.0f million warp instructions in %.0f s",
        session->launches, session->blocks_done, session->blocks, (double)session->instructions / 1e6, seconds);
  }
  return !stop_requested();
}

static bool run_program(Capture *capture, int *status, Error *error) {
  const CaptureRequest *request = capture->request;
  const char **words = arena_alloc(capture->arena, request->words.count + 1, sizeof *words);
  memcpy(words, request->words.items, request->words.count * sizeof *words);
  Tool tool = {.path = request->program,
               .words = words,
               .environment = make_environment(capture),
               .folder = request->folder,
               .output = request->log,
               .errors = request->log,
               .may_go_on = watch,
               .context = capture};
  capture->start_seconds = clock_seconds();
  return tool_run(&tool, status, error);
}

// The program can write anything into the session.
static Error read_message(const Error *stored) {
  Error copy = *stored;
  copy.message[sizeof copy.message - 1] = '\0';
  return copy;
}

static void fill_report(const Capture *capture, CaptureReport *report) {
  const Session *session = capture->session;
  report->launches = session->launches;
  report->refused_launch = read_message(&session->refused_launch);
  for (size_t i = 0; i < SESSION_WARNING_LIMIT && *session->warnings[i].message; i++) {
    Error warning = read_message(&session->warnings[i]);
    words_add(capture->arena, &report->warnings, warning.message);
  }
}

static CaptureEnd explain_status(const Capture *capture, int status, Error *error) {
  error_format(error, "%s ", *capture->request->words.items);
  tool_append_status(error, status);
  if (capture->driver_call && WIFEXITED(status) && WEXITSTATUS(status) == LOADER_FAILURE_STATUS)
    error_append(error, "; it uses the driver API (%s), which cannot be captured", capture->driver_call);
  return WIFSIGNALED(status) && (WTERMSIG(status) == SIGKILL || WTERMSIG(status) == SIGTERM) ? CAPTURE_BROKEN
                                                                                             : CAPTURE_FAILED;
}

static bool check_whole(const Session *session, const char *name, Error *error) {
  if (!session->owner)
    return error_set(error, "%s made no CUDA call; a program must be built with nvcc -cudart shared", name);
  if (!session->is_finished)
    return error_set(error, "%s ended without calling exit or returning from main, so its capture is not whole", name);
  return session->launches || error_set(error, "%s launched no kernel", name);
}

static CaptureEnd judge(const Capture *capture, int status, Error *error) {
  if (stop_requested() && !error_set(error, "stopped; nothing was captured")) return CAPTURE_STOPPED;
  *error = read_message(&capture->session->error);
  if (*error->message) return error->out_of_memory || error->disk_is_full ? CAPTURE_BROKEN : CAPTURE_FAILED;
  if (status) return explain_status(capture, status, error);
  return check_whole(capture->session, *capture->request->words.items, error) ? CAPTURE_DONE : CAPTURE_FAILED;
}

CaptureEnd capture_run(Arena *arena, const CaptureRequest *request, CaptureReport *report, Error *error) {
  Capture capture = {.arena = arena, .request = request, .next_line_seconds = FIRST_LINE_SECONDS};
  *report = (CaptureReport){0};
  if (!check_program(&capture, error)) return CAPTURE_REFUSED;
  if (!(capture.folder = files_make_folder(arena, error))) return CAPTURE_BROKEN;
  CaptureEnd end = CAPTURE_BROKEN;
  int status;
  if (link_stand_in(&capture, error) && open_session(&capture, error) && run_program(&capture, &status, error)) {
    fill_report(&capture, report);
    end = judge(&capture, status, error);
  }
  if (capture.session) munmap(capture.session, capture.session_bytes);
  files_remove_folder(capture.folder);
  return end;
}
