// The life of the stand-in. It is also loaded into a script that starts the program, and there it does nothing.
// The first process that makes a CUDA call takes the session, and the file is completed when that process exits.
#include "driver/capture/runtime/runtime.h"

#include "sim/base/embedded.h"
#include <fcntl.h>
#include <openssl/crypto.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

Runtime runtime;
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static bool is_forked; // this is a copy of the process that has the session
static int output_file;
static _Thread_local CudaStatus last_status;

void runtime_fail_with(const Error *error) {
  if (!runtime.session)
    fprintf(stderr, "warpfarm: %s\n", error->message);
  else if (!*runtime.session->error.message)
    runtime.session->error = *error;
  fflush(stdout);
  _exit(EXIT_FAILURE);
}

void runtime_fail(const char *format, ...) {
  Error error = {0};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error.message, sizeof error.message, format, arguments);
  va_end(arguments);
  runtime_fail_with(&error);
}

void runtime_warn(const char *format, ...) {
  Error warning = {0};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(warning.message, sizeof warning.message, format, arguments);
  va_end(arguments);
  for (Error *slot = runtime.session->warnings; slot < runtime.session->warnings + SESSION_WARNING_LIMIT; slot++) {
    if (!*slot->message) *slot = warning;
    if (!strcmp(slot->message, warning.message)) return;
  }
}

void *runtime_resize(void *items, size_t count, size_t size) {
  Error error = {0};
  items = reallocarray(items, count ? count : 1, size);
  if (!items && !error_memory(&error)) runtime_fail_with(&error);
  return items;
}

CudaStatus runtime_report(CudaStatus status) { return last_status = status; }

CudaStatus runtime_last_status(bool clears) {
  CudaStatus status = last_status;
  if (clears) last_status = cudaSuccess;
  return status;
}

static Session *map_session(const char *folder) {
  char path[PATH_MAX];
  struct stat status;
  snprintf(path, sizeof path, "%s/" SESSION_FILE, folder);
  int file = open(path, O_RDWR | O_CLOEXEC);
  Session *session = MAP_FAILED;
  if (file >= 0 && !fstat(file, &status))
    session = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (session == MAP_FAILED) runtime_fail("the capture that started this program is over: cannot open %s", path);
  close(file);
  if (strcmp(session->build, embedded_capture_sha256) != 0 || session->size != sizeof *session)
    runtime_fail("the stand-in runtime is from another build of warpfarm; install both again");
  return session;
}

static void note_fork(void) { is_forked = true; }

// The stand-in is the last that warpfarm has put there. The program's own children are spared it.
static void leave_preload(void) {
  const char *list = getenv("LD_PRELOAD"), *own = list ? strstr(list, runtime.folder) : NULL;
  char *others = own && own > list ? strndup(list, (size_t)(own - list - 1)) : NULL;
  if (others)
    setenv("LD_PRELOAD", others, true);
  else if (own)
    unsetenv("LD_PRELOAD");
  free(others);
}

static void take_session(void) {
  const char *folder = getenv(SESSION_VARIABLE);
  Error error = {0};
  if (!folder) runtime_fail("this stand-in for CUDA's runtime works only under 'warpfarm capture'");
  runtime.folder = strcpy(runtime_resize(NULL, strlen(folder) + 1, 1), folder); // NOLINT(*insecureAPI.strcpy)
  runtime.session = map_session(folder);
  if (!atomic_compare_exchange_strong(&runtime.session->owner, &(int){0}, getpid()))
    runtime_fail("a second CUDA program has started, and a capture holds one; capture each on its own");
  leave_preload();
  pthread_atfork(NULL, NULL, note_fork);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL); // the file's hash is taken after the handlers of exit
  output_file = open(runtime.session->output, O_RDWR | O_CLOEXEC);
  if (output_file < 0 && !error_system(&error, runtime.session->output, "write")) runtime_fail_with(&error);
  runtime.recording = recording_open(output_file, &error);
  if (!runtime.recording) runtime_fail_with(&error);
  runtime.device.sms = (uint32_t)runtime.session->gpu.machine.sms;
}

int runtime_enter(void) {
  if (is_forked) runtime_fail("the program calls CUDA in a process that it has forked, and a capture holds one");
  pthread_mutex_lock(&lock);
  if (!runtime.session) take_session();
  return 0;
}

void runtime_leave(const int *entered) {
  (void)entered;
  pthread_mutex_unlock(&lock);
}

// A library's destructors run after the program's own, which may still launch kernels.
__attribute__((destructor)) static void finish(void) {
  if (!runtime.recording || is_forked) return;
  RUNTIME_ENTER();
  Error error = {0};
  runtime.session->recorded_launches = recording_launch_count(runtime.recording);
  if (runtime.session->recorded_launches && !recording_finish(runtime.recording, &error)) runtime_fail_with(&error);
  recording_close(runtime.recording);
  runtime.recording = NULL;
  close(output_file);
  runtime.session->is_finished = true;
}
