// Bytes from a file that is not trusted. Every read checks its bounds, and none needs alignment.
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
  const char *bytes;
  uint64_t size;
} Span;

static inline bool span_has(Span span, uint64_t offset, uint64_t size) {
  return offset <= span.size && size <= span.size - offset;
}

static inline bool span_part(Span span, uint64_t offset, uint64_t size, Span *part) {
  if (!span_has(span, offset, size)) return false;
  *part = size ? (Span){span.bytes + offset, size} : (Span){0};
  return true;
}

static inline bool span_read(Span span, uint64_t offset, void *value, size_t size) {
  if (!span.bytes || !span_has(span, offset, size)) return false;
  memcpy(value, span.bytes + offset, size);
  return true;
}

// A little-endian number of 1 to 8 bytes, or 0 if it lies outside.
static inline uint64_t span_number(Span span, uint64_t offset, size_t size) {
  uint64_t value = 0;
  span_read(span, offset, &value, size);
  return value;
}

// The text that starts there, or an empty one if it does not end within the span.
static inline const char *span_text(Span span, uint64_t offset) {
  return offset < span.size && memchr(span.bytes + offset, '\0', span.size - offset) ? span.bytes + offset : "";
}
