// A grouped file says how many lines each warp has, and closes each block, so a cut inside a block is always seen.
// What comes after the header tells it from a raw one.
#include "sim/workload/accelsim/launch.h"

#include "sim/base/bits.h"
#include "sim/workload/accelsim/line.h"
#include "sim/workload/accelsim/raw.h"
#include "sim/workload/accelsim/tracez.h"
#include <ctype.h>
#include <string.h>

static bool at_line(const Cursor *cursor, const char *text) { return cursor->line && !strcmp(cursor->line, text); }
static bool at_key(const Cursor *cursor, const char *key) { return cursor->line && line_value(cursor->line, key); }

static bool read_number(const Cursor *cursor, const char *key, uint64_t most, uint64_t *number) {
  return line_keyed_number(cursor->line, key, 10, most, number, cursor->loader->error) || cursor_locate(cursor);
}

// Up to the first line that is neither a key nor a comment.
static bool read_header(Cursor *cursor) {
  Loader *loader = cursor->loader;
  for (;;) {
    if (!cursor_advance(cursor)) return false;
    if (!cursor->line || !strchr("-#", *cursor->line) || at_line(cursor, "#BEGIN_TB")) break;
    if (!header_add_line(&cursor->header, &loader->scratch, cursor->line, loader->error)) return cursor_locate(cursor);
  }
  return header_finish(&cursor->header, loader->error) || cursor_locate(cursor);
}

static bool at_structure(const Cursor *cursor) {
  return !cursor->line || *cursor->line == '#' || (*cursor->line == 'w' && at_key(cursor, "warp"));
}

// From the line after `warp =` to the line after the last instruction.
static bool read_warp(Cursor *cursor, uint32_t warp) {
  Error *error = cursor->loader->error;
  uint64_t count = 0;
  if (!at_key(cursor, "insts")) return CURSOR_FAIL(cursor, "expected 'insts = N' after 'warp = W'");
  if (!read_number(cursor, "insts", WARP_WORD_LIMIT, &count)) return false;
  for (uint64_t i = 0; i < count; i++) {
    if (!cursor_advance(cursor)) return false;
    if (at_structure(cursor))
      return CURSOR_FAIL(cursor, "the %s ends after %llu of the warp's %llu instructions",
                         cursor->line ? "warp" : "file", (unsigned long long)i, (unsigned long long)count);
    if (!instructions_add(&cursor->instructions, cursor->line, cursor->length, error)) return cursor_locate(cursor);
    i += instructions_add_expected(&cursor->instructions, &cursor->loader->lines, count - 1 - i);
    cursor_mark_progress(cursor);
  }
  return (instructions_end_warp(&cursor->instructions, warp, error) || cursor_locate(cursor)) && cursor_advance(cursor);
}

// From #BEGIN_TB to the block's first warp.
static bool read_block_names(Cursor *cursor) {
  LaunchHeader *header = &cursor->loader->decoder.launch.header;
  for (;;) {
    if (!cursor_advance(cursor)) return false;
    if (!cursor->line || (!at_key(cursor, "thread block") && strncmp(cursor->line, "cluster", 7) != 0)) return true;
    uint64_t rank = 0;
    if (!read_number(cursor, "cluster rank", INT32_MAX - 1, &rank)) return false;
    if (rank) header->cluster_blocks = max32(header->cluster_blocks, (uint32_t)rank + 1);
  }
}

// From #BEGIN_TB to #END_TB.
static bool read_block(Cursor *cursor) {
  Decoder *decoder = &cursor->loader->decoder;
  bool listed[BLOCK_WARP_LIMIT] = {0};
  if (decoder->launch.blocks == decoder->launch.header.grid_blocks)
    return CURSOR_FAIL(cursor, "more blocks than the grid has");
  if (!read_block_names(cursor)) return false;
  while (at_key(cursor, "warp")) {
    uint64_t warp = 0;
    if (!read_number(cursor, "warp", decoder->launch.header.warps - 1, &warp)) return false;
    if (listed[warp]) return CURSOR_FAIL(cursor, "warp %d stands twice in this block", (int)warp);
    listed[warp] = true;
    if (!cursor_advance(cursor) || !read_warp(cursor, (uint32_t)warp)) return false;
  }
  if (!cursor->line) return CURSOR_FAIL(cursor, "the file ends inside a block, before #END_TB");
  if (at_line(cursor, "#END_TB")) return decoder_end_block(decoder, cursor->loader->error) || cursor_locate(cursor);
  return CURSOR_FAIL(cursor, "expected 'warp = W' or #END_TB, found '%.40s'; is the count after 'insts' too low?",
                     cursor->line);
}

static bool read_blocks(Cursor *cursor) {
  while (cursor->line) {
    if (*cursor->line != '#') return CURSOR_FAIL(cursor, "expected #BEGIN_TB, found '%.40s'", cursor->line);
    if (at_line(cursor, "#BEGIN_TB") && !read_block(cursor)) return false;
    bool is_cut = cursor->length > 1 && !strncmp(cursor->line, "#BEGIN_TB", cursor->length);
    if (is_cut) return CURSOR_FAIL(cursor, "#BEGIN_TB is cut off");
    if (!cursor_advance(cursor)) return false;
  }
  return true;
}

static bool only_hash(Cursor *cursor) {
  while (cursor->line) {
    if (isxdigit((unsigned char)*cursor->line)) cursor_mark_progress(cursor);
    if (!cursor_advance(cursor)) return false;
  }
  return true;
}

static bool read_body(Cursor *cursor) {
  if (decoder_is_done(&cursor->loader->decoder)) return only_hash(cursor);
  return cursor->line && isdigit((unsigned char)*cursor->line) ? raw_read(cursor) : read_blocks(cursor);
}

bool launch_read(Loader *loader, const char *path) {
  Cursor cursor = {.loader = loader};
  cursor.instructions = (Instructions){.decoder = &loader->decoder, .header = &cursor.header};
  bool opened = tracez_recognise(path) ? tracez_open(&loader->lines, path, loader->error)
                                       : text_open(&loader->lines, path, loader->error);
  loader->lines.hash = &loader->hash;
  if (!opened || !read_header(&cursor)) return false;
  decoder_begin_launch(&loader->decoder, &cursor.header.launch);
  if (!read_body(&cursor)) return false;
  if (!decoder_end_launch(&loader->decoder, loader->error)) return cursor_locate(&cursor);
  text_close(&loader->lines);
  return true;
}
