// Reads source lines from nvdisasm's listing. A run of remarks holds for the instructions after it, and goes from the
// innermost inlined function out to the kernel:
//
//     .text._Z5saxpyfPfS_:
//         //## File "/usr/include/math.h", line 80 inlined at "saxpy.cu", line 3
//         //## File "saxpy.cu", line 3
//         /*0000*/   LDC R1, c[0x0][0x28] ;
//
// An instruction gets its innermost line in the kernel's own file, since a user cannot act on a line of CUDA's headers.
#include "sim/workload/emulator/listing.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *file;
  uint32_t line;
} Place;

typedef struct {
  Function *function; // NULL in a section that the listing has no code for
  VECTOR(const char *) files;
  VECTOR(Place) places; // of the last run of remarks
  bool is_in_run;
} LineReader;

// Equal names get one address.
static const char *find_file(Arena *arena, LineReader *reader, const char *name, size_t length) {
  for (size_t i = reader->files.count; i--;)
    if (!strncmp(reader->files.items[i], name, length) && !reader->files.items[i][length])
      return reader->files.items[i];
  const char *file = memcpy(arena_alloc(arena, length + 1, 1), name, length);
  *VECTOR_ADD(arena, reader->files, 1) = file;
  return file;
}

static bool add_remark(Arena *arena, LineReader *reader, const char *name, Error *error) {
  static const char between[] = "\", line ", onwards[] = " inlined at \"";
  if (!reader->is_in_run) reader->places.count = 0;
  reader->is_in_run = true;
  for (char *end;; name = end + strlen(onwards)) {
    const char *quote = strstr(name, between);
    if (!quote) return error_set(error, "a file's name is not followed by its line");
    unsigned long line = strtoul(quote + strlen(between), &end, 10);
    Place place = {find_file(arena, reader, name, (size_t)(quote - name)), line > UINT32_MAX ? 0 : (uint32_t)line};
    *VECTOR_ADD(arena, reader->places, 1) = place;
    if (strncmp(end, onwards, strlen(onwards)) != 0) return true;
  }
}

static bool place_instruction(LineReader *reader, uint64_t pc, Error *error) {
  Function *function = reader->function;
  reader->is_in_run = false;
  if (!function || !reader->places.count) return true;
  if (pc / INSTRUCTION_BYTES >= function->listed.count)
    return error_set(error, "the pc lies beyond the code of %.200s, so this is not of the same cubin", function->name);
  const Place *place = reader->places.items, *outermost = place + reader->places.count - 1;
  if (!function->source_file) function->source_file = outermost->file;
  while (place < outermost && place->file != function->source_file) place++;
  function->listed.items[pc / INSTRUCTION_BYTES].file = place->file;
  function->listed.items[pc / INSTRUCTION_BYTES].line = place->line;
  return true;
}

static void start_function(Listing *listing, LineReader *reader, const char *label) {
  size_t length = strcspn(label, ":");
  reader->function = listing_function(listing, memcpy(arena_alloc(&listing->arena, length + 1, 1), label, length));
  reader->places.count = 0;
}

static bool read_line(Listing *listing, void *context, const char *line, Error *error) {
  const char *rest;
  uint64_t pc;
  if (listing_instruction(line, &pc)) return place_instruction(context, pc, error);
  if ((rest = listing_after(line, "//## File \""))) return add_remark(&listing->arena, context, rest, error);
  if ((rest = listing_after(line, ".text."))) start_function(listing, context, rest);
  return true;
}

bool listing_add_lines(Listing *listing, const char *path, Error *error) {
  return listing_read_file(listing, path, read_line, &(LineReader){0}, error);
}
