// The format has no public description. These are the fields as nvcc 13 writes them.
#include "driver/capture/binary/fatbin.h"

#include "sim/workload/emulator/emulator.h"
#include <zstd.h>

#define FATBIN_MAGIC 0xba55ed50U
enum { KIND_PTX = 1, KIND_CUBIN = 2 };
enum { FLAG_LZ4 = 0x2000, FLAG_ZSTD = 0x8000, FLAG_SPECIFIC = 0x100000 };
enum { IMAGE_BYTE_LIMIT = 1 << 30 };

typedef struct {
  uint32_t magic;
  uint16_t version;
  uint16_t header_bytes;
  uint64_t entries_bytes;
} FatbinHeader;

typedef struct {
  uint16_t kind;
  uint16_t version;
  uint32_t header_bytes;
  uint64_t content_bytes; // with its padding
  uint32_t packed_bytes;
  uint32_t unread[2];
  uint32_t sm;
  uint64_t name;
  uint64_t flags;
  uint64_t reserved;
  uint64_t unpacked_bytes;
} EntryHeader;

typedef struct {
  EntryHeader header;
  Span content;
} Entry;

uint64_t fatbin_size(const void *fatbin) {
  FatbinHeader header;
  memcpy(&header, fatbin, sizeof header);
  return header.header_bytes + header.entries_bytes;
}

static bool fail_damaged(Error *error) { return error_set(error, "the program's fatbin is damaged"); }

// The higher, the better. 0 means that the entry cannot run.
static uint32_t merit(const EntryHeader *entry, uint32_t sm) {
  enum { TIER = 1000 };
  if (entry->kind == KIND_PTX) return entry->sm <= sm ? 2 * TIER + entry->sm : 0;
  if (entry->kind != KIND_CUBIN || entry->sm < EMULATOR_LOWEST_SM || entry->sm > EMULATOR_HIGHEST_SM) return 0;
  return entry->sm <= sm ? 3 * TIER + entry->sm : TIER - entry->sm;
}

static bool find_best(Span entries, uint32_t sm, Entry *best, Error *error) {
  uint32_t other_sm = 0;
  *best = (Entry){0};
  for (uint64_t at = 0; at < entries.size;) {
    Entry entry;
    if (!span_read(entries, at, &entry.header, sizeof entry.header) ||
        entry.header.header_bytes < sizeof entry.header ||
        !span_part(entries, at + entry.header.header_bytes, entry.header.content_bytes, &entry.content))
      return fail_damaged(error);
    if (merit(&entry.header, sm) > merit(&best->header, sm)) *best = entry;
    other_sm = entry.header.sm;
    at += entry.header.header_bytes + entry.header.content_bytes;
  }
  return merit(&best->header, sm) ||
         error_set(error, "the program has code for sm_%u, but none for sm_%d to sm_%d; build it with -arch=sm_%u",
                   other_sm, EMULATOR_LOWEST_SM, EMULATOR_HIGHEST_SM, sm);
}

static bool unpack(Arena *arena, const Entry *entry, Span *bytes, Error *error) {
  const EntryHeader *header = &entry->header;
  *bytes = entry->content;
  if (header->flags & FLAG_LZ4)
    return error_set(error, "the program's device code is packed with LZ4; build it without --compress-mode=speed");
  if (!(header->flags & FLAG_ZSTD)) return true;
  if (header->packed_bytes > bytes->size || header->unpacked_bytes > IMAGE_BYTE_LIMIT) return fail_damaged(error);
  char *room = arena_resize(arena, NULL, header->unpacked_bytes, 1);
  size_t size = ZSTD_decompress(room, header->unpacked_bytes, bytes->bytes, header->packed_bytes);
  *bytes = (Span){room, header->unpacked_bytes};
  return size == header->unpacked_bytes || fail_damaged(error);
}

bool fatbin_choose(Arena *arena, Span fatbin, uint32_t sm, FatbinImage *image, Error *error) {
  FatbinHeader header;
  Span entries;
  Entry best;
  if (!span_read(fatbin, 0, &header, sizeof header) || header.magic != FATBIN_MAGIC ||
      !span_part(fatbin, header.header_bytes, header.entries_bytes, &entries))
    return fail_damaged(error);
  if (!find_best(entries, sm, &best, error)) return false;
  *image = (FatbinImage){
      .sm = best.header.sm, .is_ptx = best.header.kind == KIND_PTX, .is_specific = best.header.flags & FLAG_SPECIFIC};
  if (!unpack(arena, &best, &image->bytes, error)) return false;
  if (!image->bytes.size) return fail_damaged(error);
  if (image->is_ptx) image->bytes.size = strnlen(image->bytes.bytes, image->bytes.size);
  return true;
}
