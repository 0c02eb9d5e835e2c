// The warps of a block take turns, but the decoder reads them one after another. So each warp logs what it issues, and
// the logs are replayed when the block has ended. A long log goes on in a temporary file.
//
// An entry is a mask, a word with the op's index below its LogPayload, and then that payload.
#pragma once
#include "sim/workload/decode/async.h"
#include "sim/workload/emulator/state/warp.h"

typedef enum {
  PAYLOAD_NONE,
  PAYLOAD_KNOWN_SHAPE, // the first lane's address, in two words, and an index in Recorder.shapes
  PAYLOAD_ADDRESSES,   // of all lanes
  PAYLOAD_OPERANDS,    // a TracedOperands
  PAYLOAD_BULK_COPY    // a LoggedCopy
} LogPayload;

enum { LOG_INDEX_BITS = 24, SHAPE_COUNT = 4096 };

typedef struct {
  ByteRun global;
  uint64_t mbarrier;
} LoggedCopy;

// How the lanes of one op have pointed, relative to the first of them.
typedef struct {
  LaneShape shape;
  uint32_t mask; // 0 if the place is free
  uint32_t op;
  uint64_t batch; // the last whose logs name it, so that it must stay
} KnownShape;

typedef struct {
  uint32_t site;  // 1 + the decoder's number for it; 0 until it is announced
  uint32_t shape; // the index of its last shape
  bool is_plain;  // the decoder needs only its mask
} RecordedOp;

typedef struct Recorder {
  Decoder *decoder;
  RecordedOp *ops;
  KnownShape **shapes; // a hash table, in which a newer shape takes the place of an older one
  uint64_t batch;      // counts the times that no log was left to replay
  int file;            // the temporary one, or -1
  uint64_t file_bytes;
  uint32_t *read_back; // a part of a log, from the file
} Recorder;

void log_make_room(Warp *warp);

static inline void log_issue(Warp *warp, uint32_t index, uint32_t mask) {
  if (warp->log.at >= warp->log.end) log_make_room(warp);
  warp->log.at[0] = mask;
  warp->log.at[1] = index;
  warp->log.at += 2;
}

// The others complete the entry of the instruction that is running. They do nothing if nothing is recorded.
// `offsets` are from the first lane's address, `base`; those of lanes outside the mask are 0.
void log_access(Warp *warp, uint32_t mask, uint64_t base, const uint64_t offsets[WARP_LANES]);
void log_operands(Warp *warp, const TracedOperands *operands);
void log_bulk_copy(Warp *warp, LoggedCopy copy);
// The entry has no lanes after all.
static inline void log_no_lanes(Warp *warp) {
  if (warp->log.at) warp->log.at[-2] = 0;
}

// Empties the log.
void log_start(Warp *warp);
// The words of part `number` of the log, which has spilled.count / 2 + 1 parts.
const uint32_t *log_part(Warp *warp, size_t number, size_t *count);
