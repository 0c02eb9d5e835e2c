// The few things that a capture does with plain files and folders.
#pragma once
#include "driver/capture/binary/span.h"
#include "sim/base/arena.h"

// The bytes as they are, followed by a zero. A pipe or a device is refused.
bool files_read(Arena *arena, const char *path, Span *bytes, Error *error);
bool files_write(const char *path, Span bytes, Error *error);
// What a program has printed: all of it, or its first and last few thousand bytes. Empty if it cannot be read.
const char *files_read_log(Arena *arena, const char *path);
// A new folder under TMPDIR, by its absolute path; or NULL.
const char *files_make_folder(Arena *arena, Error *error);
void files_remove_folder(const char *path); // with all that is in it
