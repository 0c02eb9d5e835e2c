// A workload is what a user names: a built-in kernel, a kernel file or a trace, told apart by content.
// It is opened once and is constant from then on; each point builds its Program from it, which for a trace is free.
#pragma once
#include "sim/io/sha256.h"
#include "sim/kernel/kernel.h"
#include "sim/workload/decode/choice.h"
#include "sim/workload/decode/version.h"
#include "sim/workload/language/param.h"

typedef struct {
  Arena arena;
  const char *text;        // of a written kernel; NULL for a trace
  const char *description; // one line, or empty
  // Its identity. Where all three are equal, so are the programs.
  char sha256[SHA256_HEX_SIZE];        // of the content, however compressed or packed
  char decoder[DECODER_VERSION_SIZE];  // the version that decoded a trace; empty for a written kernel
  char copies_sha256[SHA256_HEX_SIZE]; // of a trace's copies from the host, which `sha256` leaves out; empty if none
  VECTOR(const char *) warnings;       // sentences for the user, each of which names its file
  const KernelParam *params;
  size_t param_count;
  const struct Source *source; // a written kernel, parsed
  Program program;             // a trace, decoded
  void *mapped;                // a packed file, into which the program points
  size_t mapped_bytes;
  bool is_cuda_source; // it has only its hash and its macros; the driver puts a capture in its place for each point
} Workload;

bool workload_is_builtin(const char *name);
// A built-in's name wins over a file of that name; write ./chain for the file. Close it also after a failure.
bool workload_open(Workload *workload, const char *name_or_path, Error *error);
// Opens only the chosen launches of a trace. The others keep their places in the program, but must not be run, and
// their files may be broken or missing. The hashes end with the last chosen launch.
bool workload_open_some(Workload *workload, const char *name_or_path, const LaunchChoice *choice, Error *error);
// Opens a written kernel from its text, which must outlive it. `name` is for messages.
bool workload_open_text(Workload *workload, const char *name, const char *text, Error *error);
void workload_close(Workload *workload);

// Whether parameter `index` may have this value: its kind, its range, and for a word what the kernel makes of it.
bool workload_check(const Workload *workload, size_t index, Value value, Error *error);
// `values` has an entry for each parameter, where VALUE_MISSING means the default; or it is NULL.
bool workload_build(const Workload *workload, const Value *values, Arena *arena, Program *program, Error *error);
