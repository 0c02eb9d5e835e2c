// How warpfarm and the stand-in runtime in a captured program talk: both map one file, in a folder of their own.
// warpfarm fills the first part before the program starts. The runtime fills the rest, and prints nothing itself, so
// the program's output stays the program's.
#pragma once
#include "driver/capture/session/gpu_view.h"
#include <limits.h>
#include <stdatomic.h>

#define SESSION_VARIABLE "WARPFARM_CAPTURE_SESSION" // names the folder
#define SESSION_FILE "session"

enum { SESSION_WARNING_LIMIT = 8 };

typedef struct {
  char build[SHA256_HEX_SIZE]; // embedded_capture_sha256. It stays first, in every release
  uint64_t size;               // of this struct
  GpuView gpu;
  char output[PATH_MAX]; // the packed file, which exists and is empty
  char path[1 << 15];    // the PATH on which the toolkit's programs are
  uint64_t last_chosen;  // the last launch to record; UINT64_MAX for all

  _Atomic int owner;             // the process that has taken the session; 0 until one has
  _Atomic uint64_t launches;     // that have begun
  _Atomic uint64_t blocks;       // of the latest
  _Atomic uint64_t blocks_done;  // of those
  _Atomic uint64_t instructions; // warp instructions of all launches
  uint64_t recorded_launches;
  bool is_finished;     // the program has come to its end, and the file is whole if any launch was recorded
  Error error;          // why the runtime has ended the program; or empty
  Error refused_launch; // the first that a GPU would not have started; or empty
  Error warnings[SESSION_WARNING_LIMIT];

  bool is_chosen[]; // for each launch up to `last_chosen`, unless all are
} Session;
