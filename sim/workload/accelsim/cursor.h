// The place in a launch's file. It passes over blank lines, but not without end.
#pragma once
#include "sim/workload/accelsim/instructions.h"
#include "sim/workload/decode/loader.h"

enum { IDLE_BYTE_LIMIT = 16 << 20 };

typedef struct {
  Loader *loader;
  Header header;
  Instructions instructions;
  const char *line; // without blanks at its ends; NULL at the end of the file
  size_t length;
  uint64_t idle_from; // the file's position after its last instruction
} Cursor;

#define CURSOR_FAIL(cursor, ...)                                                                                       \
  error_at((cursor)->loader->error, (cursor)->loader->lines.path, (cursor)->loader->lines.line, __VA_ARGS__)

static inline bool cursor_locate_at(const Cursor *cursor, size_t line) {
  const Loader *loader = cursor->loader;
  if (text_stops_in_line(&loader->lines, line))
    error_append(loader->error, "; the file may be cut off, as it ends here");
  return error_locate(loader->error, loader->lines.path, line);
}

static inline bool cursor_locate(const Cursor *cursor) { return cursor_locate_at(cursor, cursor->loader->lines.line); }

static inline bool cursor_advance(Cursor *cursor) {
  TextLines *lines = &cursor->loader->lines;
  size_t length = 0;
  const char *line;
  do {
    line = text_next(lines, &length, cursor->loader->error);
    if (lines->position - cursor->idle_from > IDLE_BYTE_LIMIT)
      return CURSOR_FAIL(cursor, "more than %d MiB without an instruction; this is no trace", IDLE_BYTE_LIMIT >> 20);
  } while (line && !length);
  cursor->line = line;
  cursor->length = length;
  if (!line) return !lines->failed;
  for (; *cursor->line == ' ' || *cursor->line == '\t'; cursor->line++) cursor->length--;
  return true;
}

// The line is an instruction.
static inline void cursor_mark_progress(Cursor *cursor) { cursor->idle_from = cursor->loader->lines.position; }
