// What a fuzz target needs. A target hands its bytes to a reader as a file, and uses what the reader makes of them.
// It fails by a sanitizer's report, an assert, a leak, or too much time or memory; a clear refusal is a pass.
#pragma once
#include "sim/base/error.h"
#include <stdint.h>

// Each target defines this. It returns 0, or -1 for an input that it skips.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Writes a file of this name in the process's scratch folder, which goes away at exit. The path lasts as long.
const char *fuzz_file(const char *name, const void *data, size_t size);
const char *fuzz_text_file(const char *name, const char *text);
// For formats that name other files: whether the input could name one outside the scratch folder. Skip it if so.
bool fuzz_may_leave_folder(const uint8_t *data, size_t size);

// Reports the reader's verdict, and returns it. A refusal must have a message, and must not be a lack of memory.
bool fuzz_verdict(bool accepted, const Error *error);
extern size_t fuzz_accepted; // the replay fails if no seed gets through
