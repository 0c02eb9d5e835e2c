// Traces, in each format that has a reader.
#pragma once
#include "sim/workload/workload.h"

// Whether `path` is a folder, or a file that begins like a trace or a list of them.
bool trace_recognise(const char *path);
// Gives an empty workload its program and its hash.
bool trace_load(Workload *workload, const char *path, const LaunchChoice *choice, Error *error);
