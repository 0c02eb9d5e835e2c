#include "sim/workload/accelsim/launch.h"

#include "sim/base/bits.h"
#include "sim/workload/accelsim/line.h"
#include "sim/workload/decode/opcode.h"
#include <stdlib.h>
#include <string.h>

enum { OLDEST_VERSION = 3, NEWEST_VERSION = 6, BLOCK_LIMIT = INT32_MAX };

typedef struct {
  Site site;
  const char *text;
} KnownText;

typedef struct {
  Decoder *decoder;
  TextLines *lines;
  Sha256 *hash;
  Error *error;
  const char *line; // NULL at the end of the file
  uint64_t grid_blocks, version;
  bool line_info;
  VECTOR(KnownText) sites;
  Map site_by_pc;
} Reader;

#define FAIL(reader, ...) error_at((reader)->error, (reader)->lines->path, (reader)->lines->line, __VA_ARGS__)

static bool locate(Reader *reader) { return error_locate(reader->error, reader->lines->path, reader->lines->line); }

// Moves to the next line that is not blank.
static bool advance(Reader *reader) {
  size_t length = 0;
  char *line;
  while ((line = text_next(reader->lines, &length, reader->error)) && !length) continue;
  if (line) sha256_add(reader->hash, line, length + 1);
  reader->line = line ? line + strspn(line, " \t") : NULL;
  return !reader->lines->failed;
}

// What follows "key =" on the line, or NULL.
static const char *value_of(const Reader *reader, const char *key) {
  size_t length = strlen(key);
  if (!reader->line || strncmp(reader->line, key, length) != 0) return NULL;
  const char *rest = reader->line + length + strspn(reader->line + length, " \t");
  return *rest == '=' ? rest + 1 + strspn(rest + 1, " \t") : NULL;
}

// Leaves *number alone if the line has another key.
static bool read_number(Reader *reader, const char *key, uint32_t base, uint64_t most, uint64_t *number) {
  const char *text = value_of(reader, key);
  if (!text) return true;
  if (!line_number(&text, base, "a whole number", number, reader->error)) return locate(reader);
  return *number <= most || FAIL(reader, "%s is %lld; it must be from 0 to %llu", key + (*key == '-'),
                                 (long long)*number, (unsigned long long)most);
}

static bool read_volume(Reader *reader, const char *key, uint64_t most, uint64_t *volume) {
  const char *text = value_of(reader, key);
  if (!text) return true;
  *volume = 1;
  for (int axis = 0; axis < 3; axis++) {
    char *end;
    uint64_t size = strtoull(text + strspn(text, "(, "), &end, 10);
    if (!size || size > most || (*volume *= size) > most)
      return FAIL(reader, "%s must be (x,y,z), with a product from 1 to %llu", key + 1, (unsigned long long)most);
    text = end;
  }
  return true;
}

static bool read_header(Reader *reader) {
  Decoder *decoder = reader->decoder;
  uint64_t threads = 0, shared_bytes = 0, registers = 0, line_info = 0;
  LaunchHeader header = {.name = "", .pc_step = 16};
  while (advance(reader) && reader->line && *reader->line == '-') {
    const char *name = value_of(reader, "-kernel name"), *version = value_of(reader, "-accelsim tracer version");
    if (name) header.name = arena_printf(decoder->scratch, "%s", name);
    if (version) reader->version = strtoul(version, NULL, 10);
    if (version && (reader->version < OLDEST_VERSION || reader->version > NEWEST_VERSION))
      return FAIL(reader, "tracer version %.20s is not supported; versions %d to %d are", version, OLDEST_VERSION,
                  NEWEST_VERSION);
    if (!read_volume(reader, "-grid dim", BLOCK_LIMIT, &reader->grid_blocks) ||
        !read_volume(reader, "-block dim", BLOCK_WARP_LIMIT * WARP_LANES, &threads) ||
        !read_number(reader, "-shmem", 10, INT32_MAX, &shared_bytes) ||
        !read_number(reader, "-nregs", 10, INT32_MAX, &registers) ||
        !read_number(reader, "-enable lineinfo", 10, 1, &line_info) ||
        !read_number(reader, "-shmem base_addr", 16, UINT64_MAX, &header.shared_base) ||
        !read_number(reader, "-local mem base_addr", 16, UINT64_MAX, &header.local_base))
      return false;
  }
  if (reader->lines->failed) return false;
  if (!reader->grid_blocks || !threads)
    return FAIL(reader, "the trace's header ends without '-%s dim = ...'", reader->grid_blocks ? "block" : "grid");
  if (!reader->version)
    return FAIL(reader,
                "the header lacks '-accelsim tracer version', as the oldest traces do; versions %d to %d are read",
                OLDEST_VERSION, NEWEST_VERSION);
  header.warps = (uint32_t)divide_up(threads, WARP_LANES);
  header.shared_bytes = (uint32_t)shared_bytes;
  header.registers = (uint32_t)registers;
  header.grid_blocks = (uint32_t)reader->grid_blocks;
  reader->line_info = line_info;
  decoder_begin_launch(decoder, &header);
  return true;
}

// A callee's pcs may overlap the kernel's, so the text decides too.
static bool find_site(Reader *reader, const char **text, uint64_t pc, uint32_t *index) {
  Arena *arena = reader->decoder->scratch;
  for (uint64_t key = pc;; key += 1ULL << 32) {
    uint64_t *slot = map_slot(arena, &reader->site_by_pc, key);
    if (!*slot) {
      const char *start = *text;
      Site site;
      if (!line_site(text, &site, reader->error)) return false;
      *VECTOR_ADD(arena, reader->sites, 1) = (KnownText){site, arena_printf(arena, "%.*s", (int)site.length, start)};
      *index = decoder_add_site(reader->decoder, (uint32_t)pc, site.opcode, &site.instruction, site.traits);
      *slot = *index + 1;
      return true;
    }
    const KnownText *known = &reader->sites.items[ *index = (uint32_t)*slot - 1];
    size_t length = known->site.length;
    if (strncmp(*text, known->text, length) != 0 || (*text)[length] > ' ') continue;
    *text += length;
    return true;
  }
}

static bool add_line(Reader *reader, const char *line, Error *error) {
  uint64_t pc, mask, addresses[WARP_LANES];
  uint32_t index;
  if (reader->line_info && !line_number(&line, 10, "a source line", &pc, error)) return false;
  if (!line_number(&line, 16, "a pc", &pc, error) || !line_number(&line, 16, "a mask", &mask, error)) return false;
  if (pc >= PC_LIMIT) return error_set(error, "the pc is beyond 256 MiB");
  if (mask > UINT32_MAX) return error_set(error, "the mask has more than 32 lanes");
  if (!find_site(reader, &line, pc, &index)) return false;
  const Site *site = &reader->sites.items[index].site;
  bool listed = site->has_addresses && class_has_access(site->instruction.kind);
  if (listed && !line_addresses(&line, (uint32_t)mask, reader->version == 3, addresses, error)) return false;
  uint64_t immediate = site->traits & TRAIT_AWAITS_COPIES ? strtoul(line, NULL, 10) : 0;
  return decoder_add(reader->decoder, index, (uint32_t)mask, listed ? addresses : NULL, immediate, error);
}

static bool at_structure(const Reader *reader) {
  return !reader->line || *reader->line == '#' || (*reader->line == 'w' && value_of(reader, "warp"));
}

// From the line after `warp =` to the line after the last instruction.
static bool read_warp(Reader *reader, uint32_t warp) {
  uint64_t count = 0;
  if (!value_of(reader, "insts")) return FAIL(reader, "expected 'insts = N' after 'warp = W'");
  if (!read_number(reader, "insts", 10, INT64_MAX, &count)) return false;
  for (uint64_t i = 0; i < count; i++) {
    if (!advance(reader)) return false;
    if (at_structure(reader))
      return FAIL(reader, "the %s ends after %llu of the warp's %llu instructions", reader->line ? "warp" : "file",
                  (unsigned long long)i, (unsigned long long)count);
    if (!add_line(reader, reader->line, reader->error)) return locate(reader);
  }
  decoder_end_warp(reader->decoder, warp);
  return advance(reader);
}

// From #BEGIN_TB to #END_TB. A warp that is not listed keeps the empty stream.
static bool read_block(Reader *reader) {
  size_t warps = reader->decoder->launch.header.warps;
  bool listed[BLOCK_WARP_LIMIT] = {0};
  if (reader->decoder->launch.blocks == reader->grid_blocks) return FAIL(reader, "more blocks than the grid has");
  do
    if (!advance(reader)) return false;
  while (reader->line && (value_of(reader, "thread block") || !strncmp(reader->line, "cluster", 7)));
  while (value_of(reader, "warp")) {
    uint64_t warp = 0;
    if (!read_number(reader, "warp", 10, warps - 1, &warp)) return false;
    if (listed[warp]) return FAIL(reader, "warp %d stands twice in this block", (int)warp);
    listed[warp] = true;
    if (!advance(reader) || !read_warp(reader, (uint32_t)warp)) return false;
  }
  if (!reader->line) return FAIL(reader, "the file ends inside a block, before #END_TB");
  if (!strcmp(reader->line, "#END_TB")) return decoder_end_block(reader->decoder, reader->error) || locate(reader);
  return FAIL(reader, "expected 'warp = W' or #END_TB, found '%.40s'; is the count after 'insts' too low?",
              reader->line);
}

bool launch_read(Loader *loader, const char *path) {
  Decoder *decoder = &loader->decoder;
  Reader reader = {.decoder = decoder, .lines = &loader->lines, .hash = &loader->hash, .error = loader->error};
  if (!text_open(reader.lines, path, reader.error) || !read_header(&reader)) return false;
  while (reader.line) {
    if (*reader.line != '#')
      return FAIL(&reader, "expected #BEGIN_TB%s",
                  decoder->launch.blocks ? " after #END_TB"
                                         : "; a raw .trace needs Accel-Sim's post-traces-processing first");
    if (!strcmp(reader.line, "#BEGIN_TB") && !read_block(&reader)) return false;
    if (!advance(&reader)) return false;
  }
  if (!decoder_end_launch(decoder, reader.error)) return locate(&reader);
  text_close(reader.lines);
  return true;
}
