// What a reader of traces works with. A reader is two functions, and a row in the table of trace.c.
// Running out of memory jumps out of the reader, so it holds nothing but what is here.
#pragma once
#include "sim/io/sha256.h"
#include "sim/io/text.h"
#include "sim/workload/decode/decoder.h"

typedef struct {
  Arena own;     // for the whole load
  Arena scratch; // for one launch
  Error *error;
  Decoder decoder;
  Sha256 hash;            // the reader adds the trace's content, in a form that compression does not change
  TextLines lines;        // the text file that is open, if any
  ByteSource bytes;       // the binary file that is open, if any
  int temporary;          // or -1
  size_t faulty_launches; // that were not chosen, and could not be read
  const char *first_fault;
  VECTOR(HostCopy) copies; // from the host; a reader adds them before the launch that follows
  size_t broken_copy_line; // as in Kernel, for that launch
} Loader;

// Reads one launch into the decoder, from decoder_begin_launch to decoder_end_launch.
typedef bool LaunchReader(Loader *loader, const void *context);

// A reader calls this for each launch in turn. Launches after the last chosen one are not read. Those before it are,
// since pages are numbered in the order of their first use; but a fault in one that is not chosen is only counted.
bool loader_add_launch(Loader *loader, LaunchReader *read, const void *context);
// The last part of that: gives the decoder's newest launch its copies, its pages and, in a packed file, its hash.
bool loader_complete_launch(Loader *loader);
void loader_close_files(Loader *loader);
// A file without a name under TMPDIR, the same one at each call; or -1, with errno set.
int loader_temporary_file(Loader *loader);

typedef struct {
  bool (*recognise)(const char *path); // a file or a folder, by a quick look at its content
  bool (*load)(Loader *loader, const char *path);
} TraceReader;
