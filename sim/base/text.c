#include "sim/base/text.h"

#include "sim/base/bits.h"
#include <archive.h>
#include <errno.h>
#include <iconv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_BYTES = 1 << 16, THREAD_BYTES = 1 << 19 };
static const char UTF8_MARK[] = "\xef\xbb\xbf";

static bool fail_archive(struct archive *archive, const char *path, Error *error) {
  const char *cause = archive_error_string(archive);
  return error_at(error, path, 0, "cut off or damaged after %lld bytes (%s)",
                  (long long)archive_filter_bytes(archive, -1), cause ? cause : "the compressed data end early");
}

bool path_is_folder(const char *path) {
  struct stat status;
  return !stat(path, &status) && S_ISDIR(status.st_mode);
}

// On failure the caller still frees *archive. An empty file gives no archive.
static bool open_bytes(struct archive **archive, const char *path, Error *error) {
  struct stat status;
  if (stat(path, &status) || access(path, R_OK)) return error_at(error, path, 0, "%s", strerror(errno));
  if (S_ISDIR(status.st_mode)) return error_at(error, path, 0, "is a folder, not a file");
  if (!(*archive = archive_read_new())) return error_memory(error);
  archive_read_support_filter_xz(*archive);
  archive_read_support_filter_gzip(*archive);
  archive_read_support_filter_zstd(*archive);
  archive_read_support_filter_bzip2(*archive);
  archive_read_support_format_raw(*archive);
  archive_read_support_format_empty(*archive);
  struct archive_entry *entry;
  if (archive_read_open_filename(*archive, path, CHUNK_BYTES) != ARCHIVE_OK) return fail_archive(*archive, path, error);
  int found = archive_read_next_header(*archive, &entry);
  if (found != ARCHIVE_EOF) return found == ARCHIVE_OK || fail_archive(*archive, path, error);
  archive_read_free(*archive);
  *archive = NULL;
  return true;
}

static bool check_size(const char *path, size_t size, size_t limit, Error *error) {
  return size <= limit || error_at(error, path, 0, "is larger than %zu MiB, the limit for such a file", limit >> 20);
}

static bool is_utf16(const char *text, size_t size) {
  return size >= 2 && (!memcmp(text, "\xff\xfe", 2) || !memcmp(text, "\xfe\xff", 2));
}

// Stops early at a zero byte, which `tidy` then reports: a file that is no text is not worth reading.
static bool read_bytes(Arena *arena, struct archive *archive, const char *path, size_t limit, char **text, size_t *size,
                       Error *error) {
  struct stat status;
  if (!stat(path, &status) && !check_size(path, (size_t)status.st_size, limit, error)) return false;
  for (size_t capacity = 0;;) {
    if (!check_size(path, *size, limit, error)) return false;
    if (*size + CHUNK_BYTES >= capacity) {
      capacity = (2 * *size < limit ? 2 * *size : limit) + CHUNK_BYTES + 1;
      if (!(*text = arena_resize(arena, *text, capacity, 1))) return error_memory(error);
    }
    la_ssize_t got = archive ? archive_read_data(archive, *text + *size, CHUNK_BYTES) : 0;
    if (got <= 0) return got == 0 || fail_archive(archive, path, error);
    *size += (size_t)got;
    if (memchr(*text + *size - got, 0, (size_t)got) && !is_utf16(*text, *size)) return true;
  }
}

static bool fail_binary(const char *text, size_t size, const char *path, size_t line, Error *error) {
  if (size >= 4 && !memcmp(text, "PK\3\4", 4))
    return error_at(error, path, 0, "is a workbook or another zip archive; save it as CSV or text, or unpack it");
  return error_at(error, path, line, "holds a zero byte, so it is not UTF-8 text");
}

static bool from_utf16(Arena *arena, const char *path, char **text, size_t *size, Error *error) {
  if (!is_utf16(*text, *size)) return true;
  size_t room = 2 * *size;
  char *in = *text, *out = *text = arena_alloc(arena, room + 1, 1);
  if (!out) return error_memory(error);
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if ((intptr_t)converter == -1) return error_at(error, path, 0, "is UTF-16; save it as UTF-8");
  bool ok = iconv(converter, &in, size, &out, &room) != (size_t)-1;
  iconv_close(converter);
  *size = (size_t)(out - *text);
  return ok || error_at(error, path, 0, "is broken UTF-16; save it as UTF-8");
}

static bool tidy(char *text, size_t size, const char *path, Error *error) {
  size_t line = 1, kept = 0;
  for (size_t i = size >= 3 && !memcmp(text, UTF8_MARK, 3) ? 3 : 0; i < size; i++) {
    char c = text[i];
    if (!c) return fail_binary(text, size, path, line, error);
    if (c == '\r' && i + 1 < size && text[i + 1] == '\n') continue;
    if (c == '\r') c = '\n';
    line += c == '\n';
    text[kept++] = c;
  }
  text[kept] = '\0';
  return true;
}

char *text_read(Arena *arena, const char *path, Error *error) {
  return text_read_at_most(arena, path, TEXT_FILE_LIMIT, error);
}

char *text_read_at_most(Arena *arena, const char *path, size_t limit, Error *error) {
  struct archive *archive = NULL;
  char *text = NULL;
  size_t size = 0;
  bool ok = open_bytes(&archive, path, error) && read_bytes(arena, archive, path, limit, &text, &size, error);
  archive_read_free(archive);
  return ok && from_utf16(arena, path, &text, &size, error) && tidy(text, size, path, error) ? text : NULL;
}

enum { LINE_END_MARGIN = 16, BUFFER_BYTES = TEXT_LINE_LIMIT + CHUNK_BYTES + 2 * LINE_END_MARGIN };

// Copies the bytes before the first CR, LF or zero, and counts them. It may touch LINE_END_MARGIN more on both sides.
static inline size_t copy_line(char *to, const char *text) {
#ifdef __SSE2__
  for (size_t length = 0;; length += LINE_END_MARGIN) {
    __m128i bytes = _mm_loadu_si128((const __m128i *)(text + length));
    _mm_storeu_si128((__m128i *)(to + length), bytes);
    __m128i ends = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('\n')), _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\r')));
    uint32_t found = (uint32_t)_mm_movemask_epi8(_mm_or_si128(ends, _mm_cmpeq_epi8(bytes, _mm_setzero_si128())));
    if (found) return length + lowest_bit(found);
  }
#else
  size_t length = strcspn(text, "\r\n");
  memcpy(to, text, length);
  return length;
#endif
}

typedef struct {
  struct archive *archive; // NULL for an empty file
  const char *path;
} File;

static bool read_file(void *context, char *buffer, size_t size, size_t *count, Error *error) {
  const File *file = context;
  la_ssize_t got = file->archive ? archive_read_data(file->archive, buffer, min64(size, CHUNK_BYTES)) : 0;
  *count = got < 0 ? 0 : (size_t)got;
  return got >= 0 || fail_archive(file->archive, file->path, error);
}

static void close_file(void *context) {
  archive_read_free(((File *)context)->archive);
  free(context);
}

bool text_open_source(TextLines *lines, const char *path, ByteSource source, Error *error) {
  *lines = (TextLines){.path = path, .source = source};
  lines->next = lines->end = lines->buffer = malloc(2 * BUFFER_BYTES); // the second half is for the batch
  if (!lines->buffer) return error_memory(error);
  memset(lines->end, 0, LINE_END_MARGIN);
  return true;
}

bool text_open(TextLines *lines, const char *path, Error *error) {
  *lines = (TextLines){.path = path};
  File *file = calloc(1, sizeof *file);
  if (!file) return error_memory(error);
  file->path = path;
  return text_open_source(lines, path, (ByteSource){read_file, close_file, file}, error) &&
         open_bytes(&file->archive, path, error);
}

// Keeps the unfinished line, and reads on behind it.
static bool refill(TextLines *lines, Error *error) {
  size_t kept = (size_t)(lines->end - lines->next), count;
  lines->next = memmove(lines->buffer, lines->next, kept);
  if (!lines->source.read(lines->source.context, lines->buffer + kept, CHUNK_BYTES, &count, error)) return false;
  if (lines->fetched < THREAD_BYTES && (lines->fetched += count) >= THREAD_BYTES)
    byte_source_read_ahead(&lines->source);
  lines->drained = count == 0;
  lines->end = lines->buffer + kept + count;
  memset(lines->end, 0, LINE_END_MARGIN);
  return true;
}

// Takes the lines that are whole and good. Returns where the first of the others stops.
static const char *split_batch(TextLines *lines) {
  char *first = lines->tidy_line = lines->buffer + BUFFER_BYTES, *to = first, *line = lines->next, *stop = line;
  // One byte past a line's end must be in, to tell CR from CRLF.
  const char *end = lines->end, *last_stop = lines->drained ? end + 1 : end - 1;
  uint32_t count = 0;
  while (count < TEXT_BATCH_LINES && line < end) {
    size_t length = copy_line(to, line);
    stop = line + length;
    if (stop >= last_stop || length > TEXT_LINE_LIMIT || (!*stop && stop < end)) break;
    while (length && (line[length - 1] == ' ' || line[length - 1] == '\t')) length--;
    lines->lengths[count++] = (uint32_t)length;
    to[length] = '\0';
    to += length + (length != 0);
    line = stop + (stop < end);
    if (stop[0] == '\r' && stop[1] == '\n') line++;
  }
  if (lines->hash) sha256_add(lines->hash, first, (size_t)(to - first));
  lines->position += (uint64_t)(line - lines->next);
  lines->next = line;
  lines->count = count;
  lines->taken = 0;
  return stop;
}

// Lines are split many at a time, so that they can be hashed in one piece.
static bool split(TextLines *lines, Error *error) {
  for (;;) {
    if (!lines->position && !strncmp(lines->next, UTF8_MARK, 3)) lines->next += lines->position = 3;
    const char *stop = split_batch(lines);
    if (lines->count) return true;
    if (stop - lines->next > TEXT_LINE_LIMIT)
      return error_at(error, lines->path, lines->line + 1, "the line is longer than 1 MiB");
    if (stop < lines->end && !*stop)
      return error_at(error, lines->path, lines->line + 1, "holds a zero byte, so it is not UTF-8 text");
    if (lines->drained) return true;
    if (!refill(lines, error)) return false;
  }
}

bool text_split(TextLines *lines, Error *error) {
  lines->failed = !split(lines, error);
  return lines->count;
}

size_t text_bytes(TextLines *lines, void *buffer, size_t size, Error *error) {
  size_t filled = 0;
  while (filled < size && !lines->drained) {
    size_t count = 0;
    lines->failed = !lines->source.read(lines->source.context, (char *)buffer + filled, size - filled, &count, error);
    lines->drained = !count;
    filled += count;
  }
  return filled;
}

void text_close(TextLines *lines) {
  if (lines->source.close) lines->source.close(lines->source.context);
  free(lines->buffer);
  *lines = (TextLines){0};
}

size_t text_character_size(const char *text) {
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  const unsigned char *bytes = (const unsigned char *)text;
  if (*bytes < 0x80) return 1;
  size_t size = *bytes >= 0xf8 ? 0 : *bytes >= 0xf0 ? 4 : *bytes >= 0xe0 ? 3 : *bytes >= 0xc0 ? 2 : 0;
  uint32_t code = *bytes & 0x7fU >> size;
  for (size_t i = 1; i < size; i++) {
    if ((bytes[i] & 0xc0) != 0x80) return 0;
    code = code << 6 | (bytes[i] & 0x3fU);
  }
  bool surrogate = code >= 0xd800 && code <= 0xdfff;
  return code < least[size] || code > 0x10ffff || surrogate ? 0 : size;
}

const char *text_as_utf8(Arena *arena, const char *text) {
  const char *at = text;
  while (*at && text_character_size(at)) at += text_character_size(at);
  if (!*at) return text;
  char *copy = arena_alloc(arena, strlen(text) + 1, strlen("\\xFF")), *end = copy;
  for (size_t size; *text; text += size ? size : 1) {
    size = text_character_size(text);
    end = size ? mempcpy(end, text, size) : end + sprintf(end, "\\x%02X", (unsigned char)*text);
  }
  return copy;
}

bool text_to_integer(const char *text, int64_t *value) {
  char *end;
  errno = 0;
  *value = strtoll(text, &end, 10);
  return end != text && !*end && !errno;
}

bool text_to_real(const char *text, double *value) {
  char *end;
  *value = strtod(text, &end);
  return end != text && !*end && isfinite(*value);
}
