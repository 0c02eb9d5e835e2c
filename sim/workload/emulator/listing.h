// What the readers of the two kinds of listing share.
#pragma once
#include "sim/io/text.h"
#include "sim/workload/emulator/code/function.h"
#include "sim/workload/emulator/emulator.h"

struct Listing {
  Arena arena;
  uint32_t sm; // of the functions that follow
  VECTOR(Function *) functions;
};

// Its errors name no file and no line.
typedef bool ListingLineReader(Listing *listing, void *context, const char *line, Error *error);

bool listing_read_file(Listing *listing, const char *path, ListingLineReader *read, void *context, Error *error);
// What follows `start`, if the line begins with that after any blanks; or else NULL.
const char *listing_after(const char *line, const char *start);
// What follows the pc, if the line is an instruction's; or else NULL.
const char *listing_instruction(const char *line, uint64_t *pc);
