// Most values in a row are small or zero, so numbers of varying length make a journal about a third of the size.
// A section's size has a fixed four bytes, so that it can be filled in after its content.
#include "driver/store/rows/bytes.h"

#include "sim/base/bits.h"
#include <endian.h>
#include <stdlib.h>
#include <string.h>

uint8_t *bytes_extend(Bytes *bytes, size_t size) {
  if (bytes->failed) return NULL;
  if (bytes->size + size >= bytes->capacity) {
    size_t capacity = 2 * (bytes->size + size) + 256;
    uint8_t *data = realloc(bytes->data, capacity);
    bytes->failed = !data;
    if (!data) return NULL;
    bytes->data = data;
    bytes->capacity = capacity;
  }
  bytes->size += size;
  return bytes->data + bytes->size - size;
}

void bytes_add(Bytes *bytes, const void *data, size_t size) {
  uint8_t *room = size ? bytes_extend(bytes, size) : NULL;
  if (room) memcpy(room, data, size);
}

void bytes_add_text(Bytes *bytes, const char *text) { bytes_add(bytes, text, strlen(text) + 1); }

size_t bytes_begin_section(Bytes *bytes) {
  bytes_extend(bytes, sizeof(uint32_t));
  return bytes->size;
}

void bytes_end_section(Bytes *bytes, size_t start) {
  bytes->failed |= bytes->size - start > INT32_MAX;
  uint32_t size = htole32((uint32_t)(bytes->size - start));
  if (!bytes->failed) memcpy(bytes->data + start - sizeof size, &size, sizeof size);
}

void bytes_free(Bytes *bytes) {
  free(bytes->data);
  *bytes = (Bytes){0};
}

const char *cursor_text(ByteCursor *cursor) {
  const uint8_t *text = cursor->at, *zero = cursor_left(*cursor) ? memchr(text, 0, cursor_left(*cursor)) : NULL;
  cursor->at = zero ? zero + 1 : cursor->end;
  return zero ? (const char *)text : "";
}

ByteCursor cursor_section(ByteCursor *cursor) {
  uint32_t size;
  if (cursor_left(*cursor) >= sizeof size) {
    memcpy(&size, cursor->at, sizeof size);
    const uint8_t *start = cursor->at + sizeof size;
    if (le32toh(size) <= (size_t)(cursor->end - start)) {
      cursor->at = start + le32toh(size);
      return (ByteCursor){start, cursor->at};
    }
  }
  cursor->at = cursor->end;
  return *cursor;
}

uint64_t bytes_checksum(ByteCursor bytes) {
  size_t size = cursor_left(bytes);
  uint64_t sum = size;
  for (size_t at = 0; at < size; at += sizeof sum) {
    uint64_t word = 0;
    if (size - at >= sizeof word) // a copy of a constant size is one load
      memcpy(&word, bytes.at + at, sizeof word);
    else
      memcpy(&word, bytes.at + at, size - at);
    sum = mix64(sum ^ le64toh(word));
  }
  return sum;
}
