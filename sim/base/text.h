// The one place where bytes become text. A file may be compressed (xz, gzip, zstd, bzip2), start with a UTF-8 byte
// order mark, and end its lines with LF, CRLF or CR. UTF-16 with a byte order mark is read by text_read alone.
#pragma once
#include "sim/base/arena.h"
#include "sim/base/byte_source.h"
#include "sim/base/sha256.h"
#include <stdint.h>

enum { TEXT_LINE_LIMIT = 1 << 20, TEXT_FILE_LIMIT = 1 << 30, TEXT_BATCH_LINES = 512 };

bool path_is_folder(const char *path);

// The whole file as UTF-8 with LF line ends, or NULL.
char *text_read(Arena *arena, const char *path, Error *error);
char *text_read_at_most(Arena *arena, const char *path, size_t limit, Error *error); // in bytes, unpacked

// A line at a time, for files that are too large to hold. A long file is decompressed on another thread.
typedef struct {
  const char *path;
  size_t line; // the number of the line last returned
  bool failed;
  uint64_t position; // bytes of the file that have been split into lines
  Sha256 *hash;      // if set, it gets each line that is not blank, with a zero byte for its end
  // The bytes that have been read.
  ByteSource source;
  uint64_t fetched;
  char *buffer, *next, *end;
  bool drained;
  // The batch of lines that has been split from them.
  char *tidy_line;
  uint32_t lengths[TEXT_BATCH_LINES], count, taken;
} TextLines;

bool text_open(TextLines *lines, const char *path, Error *error);
// The lines of another source. text_close closes it.
bool text_open_source(TextLines *lines, const char *path, ByteSource source, Error *error);
bool text_split(TextLines *lines, Error *error); // for text_next alone

// The next line without its end and trailing blanks, valid until the next call. NULL at the end, or with `failed` set.
static inline const char *text_next(TextLines *lines, size_t *length, Error *error) {
  if (lines->taken == lines->count && !text_split(lines, error)) return NULL;
  const char *line = lines->tidy_line;
  lines->line++;
  if (!(*length = lines->lengths[lines->taken++])) return "";
  lines->tidy_line += *length + 1;
  return line;
}

// In place of text_next, for a binary file. Gives fewer bytes than `size` only at the end, or with `failed` set.
size_t text_bytes(TextLines *lines, void *buffer, size_t size, Error *error);
void text_close(TextLines *lines); // also after a failed open

// The bytes of the UTF-8 character at `text`, or 0 if it is cut off, overlong or out of range.
size_t text_character_size(const char *text);
// The text itself if it is UTF-8, or else a copy with each stray byte spelled as \xE9. The arena needs an escape.
const char *text_as_utf8(Arena *arena, const char *text);

// Whole strings only: "12x" and "" are no numbers. Reals are finite.
bool text_to_integer(const char *text, int64_t *value);
bool text_to_real(const char *text, double *value);
