// All work is done when its call returns, so every stream and event is always complete.
// An event's time counts the instructions that have run. It repeats from run to run, and predicts nothing.
#include "driver/capture/runtime/streams.h"

#include "sim/base/arena.h"

enum { FIRST_STREAM = STREAM_PER_THREAD + 1, EVENT_WITHOUT_TIME = 2, LOWEST_PRIORITY = 0, HIGHEST_PRIORITY = -5 };
static const double RECORD_MILLISECONDS = 0.001; // so that no interval is 0, which programs divide by

typedef struct {
  uint32_t flags;
  int priority;
  bool is_destroyed;
} StreamState;

typedef struct {
  uint32_t flags;
  double milliseconds; // 0 until it is recorded
  bool is_destroyed;
} EventState;

static VECTOR(StreamState) streams;
static VECTOR(EventState) events;
static uint64_t record_count;
static _Thread_local CudaStream own_stream; // 0 until the thread uses it

API CudaStatus cudaStreamCreateWithPriority(CudaStream *stream, uint32_t flags, int priority) {
  RUNTIME_ENTER();
  if (!stream) return runtime_report(cudaErrorInvalidValue);
  *stream = FIRST_STREAM + streams.count;
  *RUNTIME_ADD(streams) = (StreamState){.flags = flags, .priority = priority};
  return cudaSuccess;
}

API CudaStatus cudaStreamCreateWithFlags(CudaStream *stream, uint32_t flags) {
  return cudaStreamCreateWithPriority(stream, flags, LOWEST_PRIORITY);
}

API CudaStatus cudaStreamCreate(CudaStream *stream) { return cudaStreamCreateWithFlags(stream, 0); }

// NULL if the handle is none.
static StreamState *find_stream(CudaStream stream) {
  static StreamState standing; // the default streams
  if (stream < FIRST_STREAM) return &standing;
  StreamState *state = stream - FIRST_STREAM < streams.count ? &streams.items[stream - FIRST_STREAM] : NULL;
  return state && !state->is_destroyed ? state : NULL;
}

bool streams_number(CudaStream stream, uint64_t *number) {
  if (stream == STREAM_PER_THREAD && !own_stream) cudaStreamCreate(&own_stream);
  if (stream == STREAM_PER_THREAD) stream = own_stream;
  *number = stream < FIRST_STREAM ? 0 : stream - FIRST_STREAM + 1;
  return find_stream(stream);
}

API CudaStatus cudaStreamDestroy(CudaStream stream) {
  RUNTIME_ENTER();
  if (stream < FIRST_STREAM || !find_stream(stream)) return runtime_report(cudaErrorInvalidResourceHandle);
  find_stream(stream)->is_destroyed = true;
  return cudaSuccess;
}

API CudaStatus cudaStreamSynchronize(CudaStream stream) {
  RUNTIME_ENTER();
  return find_stream(stream) ? cudaSuccess : runtime_report(cudaErrorInvalidResourceHandle);
}
ALSO_NAMED(cudaStreamSynchronize, cudaStreamSynchronize_ptsz);
ALSO_NAMED(cudaStreamSynchronize, cudaStreamQuery);
ALSO_NAMED(cudaStreamSynchronize, cudaStreamQuery_ptsz);
ALSO_NAMED(cudaStreamSynchronize, cudaStreamWaitEvent);
ALSO_NAMED(cudaStreamSynchronize, cudaStreamWaitEvent_ptsz);

API CudaStatus cudaStreamGetFlags(CudaStream stream, uint32_t *flags) {
  RUNTIME_ENTER();
  if (find_stream(stream)) *flags = find_stream(stream)->flags;
  return cudaStreamSynchronize(stream);
}
ALSO_NAMED(cudaStreamGetFlags, cudaStreamGetFlags_ptsz);

API CudaStatus cudaStreamGetPriority(CudaStream stream, int *priority) {
  RUNTIME_ENTER();
  if (find_stream(stream)) *priority = find_stream(stream)->priority;
  return cudaStreamSynchronize(stream);
}
ALSO_NAMED(cudaStreamGetPriority, cudaStreamGetPriority_ptsz);

API CudaStatus cudaStreamGetId(CudaStream stream, uint64_t *id) {
  RUNTIME_ENTER();
  return streams_number(stream, id) ? cudaSuccess : runtime_report(cudaErrorInvalidResourceHandle);
}
ALSO_NAMED(cudaStreamGetId, cudaStreamGetId_ptsz);

// The device is 0, and so is the status that says that no graph is being captured.
API CudaStatus cudaStreamGetDevice(CudaStream stream, int *answer) {
  if (answer) *answer = 0;
  return cudaStreamSynchronize(stream);
}
ALSO_NAMED(cudaStreamGetDevice, cudaStreamGetDevice_ptsz);
ALSO_NAMED(cudaStreamGetDevice, cudaStreamIsCapturing);
ALSO_NAMED(cudaStreamGetDevice, cudaStreamIsCapturing_ptsz);
ALSO_NAMED(cudaStreamGetDevice, cudaStreamGetCaptureInfo);
ALSO_NAMED(cudaStreamGetDevice, cudaStreamGetCaptureInfo_ptsz);

API CudaStatus cudaDeviceGetStreamPriorityRange(int *lowest, int *highest) {
  if (lowest) *lowest = LOWEST_PRIORITY;
  if (highest) *highest = HIGHEST_PRIORITY;
  return cudaSuccess;
}

API CudaStatus cudaLaunchHostFunc(CudaStream stream, void (*function)(void *), void *context) {
  CudaStatus status = cudaStreamSynchronize(stream);
  if (!status) function(context);
  return status;
}
ALSO_NAMED(cudaLaunchHostFunc, cudaLaunchHostFunc_ptsz);

API CudaStatus cudaStreamAddCallback(CudaStream stream, void (*function)(CudaStream, CudaStatus, void *),
                                     void *context) {
  CudaStatus status = cudaStreamSynchronize(stream);
  if (!status) function(stream, cudaSuccess, context);
  return status;
}
ALSO_NAMED(cudaStreamAddCallback, cudaStreamAddCallback_ptsz);

API CudaStatus cudaEventCreateWithFlags(CudaEvent *event, uint32_t flags) {
  RUNTIME_ENTER();
  if (!event) return runtime_report(cudaErrorInvalidValue);
  *RUNTIME_ADD(events) = (EventState){.flags = flags};
  *event = events.count;
  return cudaSuccess;
}

API CudaStatus cudaEventCreate(CudaEvent *event) { return cudaEventCreateWithFlags(event, 0); }

// NULL if the handle is none.
static EventState *find_event(CudaEvent event) {
  return event - 1 < events.count && !events.items[event - 1].is_destroyed ? &events.items[event - 1] : NULL;
}

API CudaStatus cudaEventSynchronize(CudaEvent event) {
  RUNTIME_ENTER();
  return find_event(event) ? cudaSuccess : runtime_report(cudaErrorInvalidResourceHandle);
}
ALSO_NAMED(cudaEventSynchronize, cudaEventQuery);

API CudaStatus cudaEventDestroy(CudaEvent event) {
  RUNTIME_ENTER();
  if (!find_event(event)) return runtime_report(cudaErrorInvalidResourceHandle);
  find_event(event)->is_destroyed = true;
  return cudaSuccess;
}

// As if each SM issued one instruction per cycle.
API CudaStatus cudaEventRecord(CudaEvent event, CudaStream stream) {
  RUNTIME_ENTER();
  const Machine *machine = &runtime.session->gpu.machine;
  if (!find_event(event) || !find_stream(stream)) return runtime_report(cudaErrorInvalidResourceHandle);
  find_event(event)->milliseconds =
      (double)runtime.session->instructions / (double)machine->sms / (1000 * machine->clock_mhz) +
      (double)++record_count * RECORD_MILLISECONDS;
  return cudaSuccess;
}
ALSO_NAMED(cudaEventRecord, cudaEventRecord_ptsz);
ALSO_NAMED(cudaEventRecord, cudaEventRecordWithFlags);
ALSO_NAMED(cudaEventRecord, cudaEventRecordWithFlags_ptsz);

static bool has_time(const EventState *event) {
  return event && event->milliseconds > 0 && !(event->flags & EVENT_WITHOUT_TIME);
}

API CudaStatus cudaEventElapsedTime(float *milliseconds, CudaEvent start, CudaEvent end) {
  RUNTIME_ENTER();
  if (!milliseconds) return runtime_report(cudaErrorInvalidValue);
  if (!has_time(find_event(start)) || !has_time(find_event(end))) return runtime_report(cudaErrorInvalidResourceHandle);
  *milliseconds = (float)(find_event(end)->milliseconds - find_event(start)->milliseconds);
  return cudaSuccess;
}
