// Runs a CUDA program with the stand-in runtime in the place of NVIDIA's, which leaves a packed workload.
// Several threads may capture at once. A request to stop (stop.h) kills the program.
#pragma once
#include "driver/capture/session/gpu_view.h"
#include "driver/process/command.h"
#include "sim/workload/decode/choice.h"

typedef struct {
  const char *program; // its path
  Texts words;         // its name and arguments
  const char *folder;  // to run in; NULL means the current one
  const char *log;     // a file that gets its output; NULL leaves it the streams of this process
  GpuView gpu;
  const LaunchChoice *choice; // or NULL
  const char *output;         // an empty file
  bool shows_progress;
} CaptureRequest;

typedef enum {
  CAPTURE_DONE,
  CAPTURE_REFUSED, // the program cannot be captured, and was not started
  CAPTURE_FAILED,  // the program failed, or did what cannot be captured
  CAPTURE_BROKEN,  // the fault is not the program's: a tool is missing, the disk is full, or it was killed
  CAPTURE_STOPPED
} CaptureEnd;

typedef struct {
  uint64_t launches; // of the program, chosen or not
  Words warnings;
  Error refused_launch; // a launch that a GPU would not have started either; or empty
} CaptureReport;

// Whether the toolkit's programs that every capture needs are there.
bool capture_check_tools(Error *error);
// Unless it is done, the error says why. The report is filled in any case.
CaptureEnd capture_run(Arena *arena, const CaptureRequest *request, CaptureReport *report, Error *error);
