// Turns the instructions of a trace, in whatever format they came, into the decoded form. A reader calls
//
//     begin_launch  { { add ... end_warp } ... end_block } ...  end_launch
//
// and announces each static instruction once, as a site, before it adds it. The decoder guesses what traces leave out,
// coalesces, and stores equal things once. Its errors name no file: the reader locates them.
#pragma once
#include "sim/base/bits.h"
#include "sim/workload/decode/addresses.h"
#include "sim/workload/decode/choice.h"
#include "sim/workload/decode/guess.h"
#include "sim/workload/decode/store.h"
#include "sim/workload/decode/stored.h"
#include "sim/workload/sass/opcode.h"

enum { PC_LIMIT = 1 << 28, WARP_WORD_LIMIT = 1 << 26, LAUNCH_COUNT_LIMIT = 1 << 22, ISSUE_BATCH = 1 << 16 };

enum { HARDWARE_REGISTER_LIMIT = 255 };

typedef struct {
  const char *name;
  const char *source_file; // or NULL; it lives until the launch ends
  uint32_t warps;          // per block, from 1 to BLOCK_WARP_LIMIT
  uint32_t registers;      // above HARDWARE_REGISTER_LIMIT, the code decides
  uint32_t shared_bytes;
  uint32_t grid_blocks;           // as in Kernel
  uint32_t cluster_blocks;        // as in Kernel
  uint32_t cut_warps;             // as in Kernel
  uint64_t cuda_stream;           // as in Kernel
  uint64_t shared_base;           // of the window of shared memory among generic addresses; 0 if unknown
  uint64_t local_base;            // of the window of local memory; 0 if unknown
  uint32_t pc_step;               // a branch is taken unless the next pc is at most this much higher
  bool has_cluster_window;        // that of shared memory spans the blocks of a cluster
  bool names_predicates;          // among the registers, so that none are guessed
  bool has_true_register_numbers; // those of the hardware's general registers, so that `registers` must cover them
} LaunchHeader;

// The issues of an earlier warp, and where its steps are.
typedef struct {
  VECTOR(TracedIssue) issues;
  uint64_t steps;
} KnownWarp;

typedef struct {
  uint64_t cluster;
  uint32_t rank;
  uint32_t block;
} ClusterMember;

// The wait that a warp may be spinning in; see spins.h. Positions count among LaunchState.issues, and 0 means none.
typedef struct {
  uint64_t key;
  size_t first_try;
  size_t last_try;   // the first or a later one
  size_t last_retry; // where the trip begins that may still be removed
  size_t marker;     // where the open marked region begins
} SpinState;

// What lives for one launch.
typedef struct {
  LaunchHeader header; // a reader may complete it until the launch ends
  bool skimmed;        // nobody will run it, so only its pages count
  uint32_t blocks;
  uint32_t local_lines;
  uint32_t predicates_given;
  Code code;
  VECTOR(char) labels;
  VECTOR(BlockRun) runs;
  Stream *streams;        // of the block
  KnownWarp *known_warps; // of the block before
  VECTOR(ClusterMember) cluster_members;
  uint32_t block_rank;      // in its cluster
  uint32_t addressed_ranks; // a bit for each rank that an arrival or a bulk load has named
  uint64_t warps_ended;
  Map waits_by_place;        // for each mbarrier, the last wait of the warp that has checked it last
  bool lacks_barrier_counts; // a named barrier may be for fewer threads than it seems
  bool lacks_mbarrier_operands;
  // Of the warp.
  SpinState spin;
  VECTOR(TracedIssue) issues; // those that are not steps yet
  VECTOR(Step) steps;
  VECTOR(uint32_t) accesses;
  WarpHistory history;
  uint32_t shift;
  bool shifted;
} LaunchState;

typedef struct {
  Arena *arena;               // for the whole load
  Arena *scratch;             // for one launch
  const LaunchChoice *choice; // or NULL
  Store store;
  Addresses addresses;
  VECTOR(StoredLaunch) launches;
  LaunchState launch;
} Decoder;

// Whether the launch that comes next will be run.
bool decoder_is_chosen(const Decoder *decoder);
void decoder_begin_launch(Decoder *decoder, const LaunchHeader *header);
// `instruction` and `traits` are as opcode_decode leaves them, with the pc and any source line added. `label` is for
// people. Sites count from 0 in a launch.
uint32_t decoder_add_site(Decoder *decoder, const char *label, const Instruction *instruction, uint32_t traits);
// The warp's next instruction. `addresses` has one for each lane of the mask; NULL means that the instruction touches
// nothing. A local address is an offset in a stack that grows down from WINDOW_BYTES.
// Only a wait for groups reads the immediate. See async.h for instructions with other operands.
bool decoder_add(Decoder *decoder, uint32_t site, uint32_t mask, const uint64_t *addresses, uint64_t immediate,
                 Error *error);
// The same for a memory instruction whose first lane touches `base`, and faster if the site has had the shape before.
bool decoder_add_shaped(Decoder *decoder, uint32_t site, uint32_t mask, uint64_t base, const LaneShape *shape,
                        Error *error);
// The last part of those two, for an issue whose words, if it has any, have been added.
bool decoder_add_issue(Decoder *decoder, uint32_t site, uint32_t mask, uint8_t detail, Error *error);
// In place of decoder_add, for issues without an access or an immediate: the reader writes up to *count of them there,
// and then says how many it wrote. There may be no room, which decoder_add makes.
static inline TracedIssue *decoder_room(Decoder *decoder, size_t *count) {
  const LaunchState *launch = &decoder->launch;
  *count = min64(launch->issues.capacity, ISSUE_BATCH - 1) - launch->issues.count;
  return *count ? launch->issues.items + launch->issues.count : NULL;
}
static inline void decoder_fill_room(Decoder *decoder, size_t count) { decoder->launch.issues.count += count; }
// Warps end in any order. One that never does is empty.
void decoder_end_warp(Decoder *decoder, uint32_t warp);
bool decoder_end_block(Decoder *decoder, Error *error);
// Also frees `scratch`.
bool decoder_end_launch(Decoder *decoder, Error *error);
// In place of a whole launch, or of the rest of one: keeps its place in the list, with no blocks. Also frees `scratch`.
bool decoder_skip_launch(Decoder *decoder, Error *error);
