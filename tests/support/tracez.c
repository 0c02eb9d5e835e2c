#include "tests/support/tracez.h"

#include "sim/base/arena.h"
#include "sim/base/bits.h"
#include "tests/support/support.h"
#include <stdio.h>
#include <stdlib.h>
#include <zstd.h>

static const char DICTIONARY[] =
    "0000 ffffffff 1 R1 MOV 0 0 0 \n0010 ffffffff 1 R2 LDG.E 1 R4 4 1 0x7f0000000000 4 0 \n";

typedef struct {
  Arena arena;
  FILE *file;
  ZSTD_CCtx *zstd;
  VECTOR(uint32_t) index;
  size_t chunk_lines, dictionary_bytes;
  const char *text;
} Writer;

static void put(Writer *writer, size_t number) { fwrite(&(uint32_t){(uint32_t)number}, 4, 1, writer->file); }
static void list(Writer *writer, uint64_t number) { *VECTOR_ADD(&writer->arena, writer->index, 1) = (uint32_t)number; }

static uint32_t next_number(Writer *writer) {
  char *end;
  uint64_t number = strtoul(writer->text + strcspn(writer->text, "0123456789"), &end, 10);
  writer->text = end;
  return (uint32_t)number;
}

static void write_chunk(Writer *writer, size_t lines) {
  const char *start = writer->text + 1;
  for (size_t i = 0; i < lines; i++) writer->text = strchr(writer->text + 1, '\n');
  size_t length = (size_t)(writer->text - start), room = ZSTD_compressBound(length);
  char *frame = arena_alloc(&writer->arena, room, 1);
  size_t size =
      ZSTD_compress_usingDict(writer->zstd, frame, room, start, length, DICTIONARY, writer->dictionary_bytes, 3);
  assert_false(ZSTD_isError(size));
  put(writer, size);
  fwrite(frame, 1, size, writer->file);
  list(writer, lines);
}

static void write_warp(Writer *writer) {
  next_number(writer); // its own
  size_t lines = next_number(writer), chunks = divide_up(lines, writer->chunk_lines);
  const uint64_t entry[] = {lines, chunks, (uint64_t)ftell(writer->file), 0};
  for (size_t i = 0; i < LENGTH(entry); i++) list(writer, entry[i]);
  put(writer, lines);
  put(writer, chunks);
  for (size_t done = 0; done < lines; done += writer->chunk_lines)
    write_chunk(writer, min64(lines - done, writer->chunk_lines));
}

static void write_block(Writer *writer) {
  for (int i = 0; i < 10; i++) list(writer, next_number(writer));
  size_t warps = writer->index.count;
  list(writer, 0);
  for (; writer->text[strspn(writer->text, "\n")] == 'w'; writer->index.items[warps]++) write_warp(writer);
}

void tracez_write(const char *path, const char *text, size_t chunk_lines, bool with_dictionary) {
  Writer writer = {.file = fopen(path, "wb"),
                   .zstd = ZSTD_createCCtx(),
                   .chunk_lines = chunk_lines,
                   .dictionary_bytes = with_dictionary ? sizeof DICTIONARY : 0,
                   .text = strstr(text, "#BEGIN_TB")};
  assert_non_null(writer.file);
  fwrite(text, 1, (size_t)(writer.text - text), writer.file);
  fputc(0, writer.file);
  put(&writer, writer.dictionary_bytes);
  put(&writer, chunk_lines);
  fwrite(DICTIONARY, 1, writer.dictionary_bytes, writer.file);
  for (list(&writer, 0); (writer.text = strstr(writer.text, "#BEGIN_TB")); writer.index.items[0]++)
    write_block(&writer);
  uint64_t index_offset = (uint64_t)ftell(writer.file);
  fwrite(writer.index.items, 4, writer.index.count, writer.file);
  fwrite(&index_offset, 8, 1, writer.file);
  assert_int_equal(fclose(writer.file), 0);
  ZSTD_freeCCtx(writer.zstd);
  arena_free(&writer.arena);
}
