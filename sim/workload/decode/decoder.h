// Turns the instructions of a trace, in whatever format they came, into the decoded form. A reader calls
//
//     begin_launch  { { add ... end_warp } ... end_block } ...  end_launch
//
// and announces each static instruction once, as a site, before it adds it. The decoder guesses what traces leave out,
// coalesces, and stores equal things once. Its errors name no file: the reader locates them.
#pragma once
#include "sim/base/error.h"
#include "sim/base/map.h"
#include "sim/workload/decode/guess.h"
#include "sim/workload/decode/store.h"
#include "sim/workload/decode/stored.h"

enum { PC_LIMIT = 1 << 28, WINDOW_BYTES = 1 << 24 };

typedef struct {
  const char *name;
  uint32_t warps;                                    // a block, from 1 to BLOCK_WARP_LIMIT
  uint32_t registers, shared_bytes;                  // above 255 registers, the code decides
  uint32_t grid_blocks, cluster_blocks, block_limit; // as in Kernel
  uint64_t shared_base, local_base;                  // of the windows for generic addresses; 0 if unknown
  uint32_t pc_step;                                  // a branch is taken unless the next pc is at most this much higher
  bool names_predicates;                             // among the registers, so that none are guessed
} LaunchHeader;

// A static instruction, as the decoder keeps it.
typedef struct {
  Instruction instruction;
  uint32_t traits, pc;
  uint32_t newest_variant; // 1 + an index in `instructions`
} KnownSite;

// What lives for one launch.
typedef struct {
  LaunchHeader header; // a reader may complete it until the launch ends
  uint32_t blocks, local_lines, predicates_given;
  VECTOR(KnownSite) sites;
  VECTOR(Instruction) instructions;
  VECTOR(uint32_t) older_variants; // for each instruction, 1 + another of the same site
  VECTOR(char) labels;
  VECTOR(BlockRun) runs;
  Stream *streams; // of the block
  // Of the warp. Its last step waits for the next instruction, which tells whether it was a taken branch.
  VECTOR(Step) steps;
  VECTOR(uint32_t) accesses;
  WarpHistory history;
  uint32_t shift, last_site;
  bool shifted;
} LaunchState;

typedef struct {
  Arena *arena, *scratch; // for the whole load, and for one launch; both have escapes
  Store store;
  Map pages; // numbers the 2 MiB pages of the whole workload, so that launches share lines
  VECTOR(StoredLaunch) launches;
  LaunchState launch;
} Decoder;

void decoder_begin_launch(Decoder *decoder, const LaunchHeader *header);
// `instruction` and `traits` are as opcode_decode leaves them; `label` is for people. Sites count from 0 in a launch.
uint32_t decoder_add_site(Decoder *decoder, uint32_t pc, const char *label, const Instruction *instruction,
                          uint32_t traits);
// The warp's next instruction. `addresses` has one for each lane of the mask, and is overwritten; NULL means that the
// instruction touches nothing. A local address is an offset in a stack that grows down from WINDOW_BYTES.
// Only TRAIT_AWAITS_COPIES reads the immediate.
bool decoder_add(Decoder *decoder, uint32_t site, uint32_t mask, uint64_t *addresses, uint64_t immediate, Error *error);
// Warps end in any order. One that never does is empty.
void decoder_end_warp(Decoder *decoder, uint32_t warp);
bool decoder_end_block(Decoder *decoder, Error *error);
// Also frees `scratch`.
bool decoder_end_launch(Decoder *decoder, Error *error);
