// The encoding of all that ranks send and journals store. It is the same on any CPU.
// A number takes seven bits a byte, low bits first. A text ends with a zero. A section starts with its size.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// A growing buffer; zeroed, it is empty. Once memory has run out, `failed` stays set and writing does nothing.
typedef struct {
  uint8_t *data;
  size_t size;
  size_t capacity;
  bool failed;
} Bytes;

uint8_t *bytes_extend(Bytes *bytes, size_t size); // the new room, or NULL
void bytes_add(Bytes *bytes, const void *data, size_t size);
void bytes_add_text(Bytes *bytes, const char *text);
// What is added between these two calls is a section.
size_t bytes_begin_section(Bytes *bytes);
void bytes_end_section(Bytes *bytes, size_t start);
void bytes_free(Bytes *bytes);

static inline void bytes_add_number(Bytes *bytes, uint64_t number) {
  enum { LONGEST = 10 };
  bool has_room = !bytes->failed && bytes->size + LONGEST < bytes->capacity;
  uint8_t *end = has_room ? bytes->data + bytes->size : bytes_extend(bytes, LONGEST);
  if (!end) return;
  for (; number >= 0x80; number >>= 7) *end++ = (uint8_t)(number | 0x80);
  *end++ = (uint8_t)number;
  bytes->size = (size_t)(end - bytes->data);
}

// Reading never passes `end`: from there on it gives zeros and empty things.
typedef struct {
  const uint8_t *at;
  const uint8_t *end;
} ByteCursor;

static inline ByteCursor bytes_cursor(const Bytes *bytes) {
  return (ByteCursor){bytes->data, bytes->size ? bytes->data + bytes->size : bytes->data};
}
static inline ByteCursor cursor_of_text(const char *text) {
  return (ByteCursor){(const uint8_t *)text, (const uint8_t *)text + strlen(text)};
}
static inline size_t cursor_left(ByteCursor cursor) { return (size_t)(cursor.end - cursor.at); }
static inline uint64_t cursor_number(ByteCursor *cursor) {
  uint64_t number = 0;
  const uint8_t *at = cursor->at;
  for (unsigned shift = 0; at != cursor->end && shift < 64; shift += 7) {
    uint8_t byte = *at++;
    number |= (uint64_t)(byte & 0x7f) << shift;
    if (byte < 0x80) break;
  }
  cursor->at = at;
  return number;
}
const char *cursor_text(ByteCursor *cursor);
ByteCursor cursor_section(ByteCursor *cursor);

// It tells damage, but is no cryptographic hash. Journals store it, so it must never change.
uint64_t bytes_checksum(ByteCursor bytes);
