// The stand-in for CUDA's runtime: a library that `warpfarm capture` preloads into the user's program.
//
// Every call does all its work at once, under one lock, so kernels and copies happen in the order of their calls.
// A mistake that a GPU would report is a status for the program. What a GPU could do and the stand-in cannot ends the
// program, with a message in the session: a capture is never a guess.
#pragma once
#include "driver/capture/runtime/abi.h"
#include "driver/capture/session/session.h"
#include "sim/workload/emulator/recording.h"

typedef struct {
  Session *session;
  const char *folder;   // the session's
  Recording *recording; // NULL once the file is whole
  Device device;
} Runtime;

extern Runtime runtime;

// Opens each call that touches any state. It holds the lock until the function returns, and calls may nest.
// The first call takes the session.
#define RUNTIME_ENTER() __attribute__((cleanup(runtime_leave), unused)) const int entered = runtime_enter()
int runtime_enter(void);
void runtime_leave(const int *entered);

// Each failing call returns through this, which keeps the status for cudaGetLastError.
CudaStatus runtime_report(CudaStatus status);
CudaStatus runtime_last_status(bool clears);
_Noreturn void runtime_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void runtime_fail_with(const Error *error);
// For warpfarm to print afterwards. Equal warnings count once, and only the first few are kept.
void runtime_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

// realloc, which ends the program if memory runs out.
void *runtime_resize(void *items, size_t count, size_t size);
// Adds an item to a VECTOR whose memory is realloc's, and yields it.
#define RUNTIME_ADD(vector)                                                                                            \
  ((vector).count == (vector).capacity                                                                                 \
       ? (void)((vector).items = runtime_resize((vector).items, (vector).capacity = 2 * (vector).count + 8,            \
                                                sizeof *(vector).items))                                               \
       : (void)0,                                                                                                      \
   &(vector).items[(vector).count++])
