// Reads the functions of a listing, and keeps the text of each instruction. Lines of other kinds are skipped:
//
//     code for sm_90
//         Function : _Z5saxpyfPfS_
//     /*0000*/   LDC R1, c[0x0][0x28] ;   /* 0x00000a00ff017b82 */
#include "sim/workload/emulator/listing.h"

#include <stdlib.h>
#include <string.h>

const char *listing_after(const char *line, const char *start) {
  line += strspn(line, " \t");
  return strncmp(line, start, strlen(start)) ? NULL : line + strlen(start);
}

const char *listing_instruction(const char *line, uint64_t *pc) {
  const char *digits = listing_after(line, "/*");
  size_t count = digits ? strspn(digits, "0123456789abcdef") : 0;
  if (!count || strncmp(digits + count, "*/", 2) != 0) return NULL;
  *pc = strtoull(digits, NULL, 16);
  return listing_after(digits + count + 2, "");
}

Function *listing_function(Listing *listing, const char *name) {
  for (size_t i = 0; i < listing->functions.count; i++)
    if (!strcmp(listing->functions.items[i]->name, name)) return listing->functions.items[i];
  return NULL;
}

static bool add_function(Listing *listing, const char *name, Error *error) {
  if (!listing->sm) return error_set(error, "a function comes before the line 'code for sm_NN'");
  Function *function = arena_alloc(&listing->arena, 1, sizeof *function);
  *function = (Function){arena_printf(&listing->arena, "%s", name), listing->sm, .arena = &listing->arena};
  *VECTOR_ADD(&listing->arena, listing->functions, 1) = function;
  return true;
}

static bool add_instruction(Listing *listing, uint64_t pc, const char *text, Error *error) {
  if (!listing->functions.count) return error_set(error, "an instruction comes before the line 'Function : NAME'");
  Function *function = listing->functions.items[listing->functions.count - 1];
  size_t count = function->listed.count, length = strcspn(text, ";");
  if (pc != count * INSTRUCTION_BYTES) return error_set(error, "the pc should be 0x%zx", count * INSTRUCTION_BYTES);
  if (count == FUNCTION_INSTRUCTION_LIMIT)
    return error_set(error, "the function has more than %d instructions", FUNCTION_INSTRUCTION_LIMIT);
  if (!text[length]) return error_set(error, "the instruction does not end with a semicolon");
  const char *encoding = listing_after(text + length + 1, "/* 0x");
  while (length && text[length - 1] == ' ') length--;
  *VECTOR_ADD(&listing->arena, function->listed, 1) =
      (ListedInstruction){.text = memcpy(arena_alloc(&listing->arena, length + 1, 1), text, length),
                          .immediate = encoding ? (uint32_t)(strtoull(encoding, NULL, 16) >> 32) : 0,
                          .has_encoding = encoding};
  return true;
}

static bool set_sm(Listing *listing, const char *number, Error *error) {
  unsigned long sm = strtoul(number, NULL, 10);
  listing->sm = (uint32_t)sm;
  return (sm >= EMULATOR_LOWEST_SM && sm <= EMULATOR_HIGHEST_SM) ||
         error_set(error, "the code is for sm_%.8s, and the emulator runs sm_%d to sm_%d", number, EMULATOR_LOWEST_SM,
                   EMULATOR_HIGHEST_SM);
}

static bool read_line(Listing *listing, void *context, const char *line, Error *error) {
  const char *rest;
  uint64_t pc;
  (void)context;
  if ((rest = listing_instruction(line, &pc))) return add_instruction(listing, pc, rest, error);
  if ((rest = listing_after(line, "Function : "))) return add_function(listing, rest, error);
  if ((rest = listing_after(line, "code for sm_"))) return set_sm(listing, rest, error);
  return true;
}

typedef struct {
  Listing *listing;
  ListingLineReader *read;
  void *context;
  TextLines lines;
} Reading;

static bool read_lines(Arena *arena, void *context, Error *error) {
  Reading *reading = context;
  TextLines *lines = &reading->lines;
  size_t length;
  (void)arena;
  for (const char *line; (line = text_next(lines, &length, error));)
    if (!reading->read(reading->listing, reading->context, line, error))
      return error_locate(error, lines->path, lines->line);
  return !lines->failed;
}

bool listing_read_file(Listing *listing, const char *path, ListingLineReader *read, void *context, Error *error) {
  Reading reading = {listing, read, context, .lines = {0}};
  bool ok = text_open(&reading.lines, path, error) && arena_guard(&listing->arena, read_lines, &reading, error);
  text_close(&reading.lines);
  return ok;
}

Listing *listing_read(const char *path, Error *error) {
  Listing *listing = calloc(1, sizeof *listing);
  if (!listing) {
    (void)error_memory(error);
    return NULL;
  }
  if (listing_read_file(listing, path, read_line, NULL, error) &&
      (listing->sm || error_at(error, path, 0, "is not what 'cuobjdump -sass' prints: it has no 'code for sm_NN'")))
    return listing;
  listing_close(listing);
  return NULL;
}

void listing_close(Listing *listing) {
  if (listing) arena_free(&listing->arena);
  free(listing);
}
