// Traces, in each format that has a reader, and packed.
#pragma once
#include "sim/workload/workload.h"

// Whether `path` is a folder, or a file that begins like a trace, a list of them or a packed one.
bool trace_recognise(const char *path);
// Gives an empty workload its program and its hash.
bool trace_load(Workload *workload, const char *path, const LaunchChoice *choice, Error *error);
// Writes the packed form to an empty file that is open for reading and writing, without holding the trace in memory.
// If the fault is that file's, *write_failure is its errno, and the message is the caller's to write.
bool trace_pack(const char *path, int file, int *write_failure, Error *error);
