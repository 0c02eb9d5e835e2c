// What a reader of traces works with. A reader is two functions, and a row in the table of trace.c.
// Running out of memory jumps out of the reader, so it holds nothing but these arenas and `lines`.
#pragma once
#include "sim/base/sha256.h"
#include "sim/base/text.h"
#include "sim/workload/decode/decoder.h"

typedef struct {
  Arena own, scratch; // for the whole load; for one launch, which decoder_end_launch frees
  Error *error;
  Decoder decoder;
  Sha256 hash;     // the reader adds the trace's content, in a form that compression does not change
  TextLines lines; // the file that is open, if any
} Loader;

typedef struct {
  bool (*recognise)(const char *path); // a file or a folder, by a quick look at its content
  bool (*load)(Loader *loader, const char *path);
} TraceReader;
