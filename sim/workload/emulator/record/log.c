#include "sim/workload/emulator/record/log.h"

#include "sim/io/temporary.h"
#include "sim/workload/emulator/state/fault.h"
#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

enum { ENTRY_WORDS = 2 + sizeof(TracedOperands) / 4, FIRST_WORDS = 256, PART_WORDS = 1 << 14 };
// An instruction takes two words here and one in the decoder, which has a limit of its own.
enum { LOG_WORD_LIMIT = 2 * WARP_WORD_LIMIT, PART_LIMIT = LOG_WORD_LIMIT / PART_WORDS };

static void resize(Warp *warp, size_t words) {
  WarpLog *log = &warp->log;
  size_t used = log->words ? (size_t)(log->at - log->words) : 0;
  log->words = arena_resize(warp->run->arena, log->words, words + ENTRY_WORDS, sizeof *log->words);
  log->at = log->words + used;
  log->end = log->words + words;
}

void log_start(Warp *warp) {
  if (!warp->log.words) resize(warp, FIRST_WORDS);
  warp->log.at = warp->log.words;
  warp->log.spilled.count = 0;
}

static _Noreturn void fail_with_file(Warp *warp, int cause) {
  error_format(warp->run->error, "a temporary file in %s cannot be used: %s", temporary_folder(), strerror(cause));
  warp->run->error->disk_is_full = error_means_full_disk(cause);
  longjmp(warp->run->on_fault, 1);
}

static void spill(Warp *warp) {
  Recorder *recorder = warp->run->recorder;
  WarpLog *log = &warp->log;
  size_t bytes = (size_t)(log->at - log->words) * sizeof *log->words;
  if (log->spilled.count / 2 == PART_LIMIT)
    fault(warp, 0, "the kernel may never end: one warp has issued more than can be recorded, which is %d MiB",
          LOG_WORD_LIMIT >> 18);
  if (recorder->file < 0 && (recorder->file = temporary_open(temporary_folder())) < 0) fail_with_file(warp, errno);
  errno = ENOSPC; // a short write leaves it alone
  if (pwrite(recorder->file, log->words, bytes, (off_t)recorder->file_bytes) != (ssize_t)bytes)
    fail_with_file(warp, errno);
  uint64_t *place = VECTOR_ADD(warp->run->arena, log->spilled, 2);
  place[0] = recorder->file_bytes;
  place[1] = bytes;
  recorder->file_bytes += bytes;
  log->at = log->words;
}

void log_make_room(Warp *warp) {
  size_t words = (size_t)(warp->log.end - warp->log.words);
  if (words < PART_WORDS)
    resize(warp, 2 * words);
  else
    spill(warp);
}

const uint32_t *log_part(Warp *warp, size_t number, size_t *count) {
  Recorder *recorder = warp->run->recorder;
  const WarpLog *log = &warp->log;
  *count = (size_t)(log->at - log->words);
  if (2 * number == log->spilled.count) return log->words;
  const uint64_t *place = &log->spilled.items[2 * number];
  if (!recorder->read_back) recorder->read_back = arena_alloc(warp->run->arena, PART_WORDS + ENTRY_WORDS, 4);
  errno = EIO;
  if (pread(recorder->file, recorder->read_back, place[1], (off_t)place[0]) != (ssize_t)place[1])
    fail_with_file(warp, errno);
  *count = place[1] / sizeof *log->words;
  return recorder->read_back;
}

static inline void add_payload(Warp *warp, LogPayload payload, const void *bytes, size_t size) {
  warp->log.at[-1] |= (uint32_t)payload << LOG_INDEX_BITS;
  memcpy(warp->log.at, bytes, size);
  warp->log.at += size / sizeof *warp->log.at;
}

static bool is_shape(const KnownShape *known, uint32_t op, uint32_t mask, const uint64_t *offsets) {
  return known && known->mask == mask && known->op == op &&
         !memcmp(known->shape.offsets, offsets, sizeof known->shape.offsets);
}

// Returns NULL if its place holds a shape that must stay.
static KnownShape *find_shape(Run *run, uint32_t op, uint32_t mask, const uint64_t *offsets) {
  Recorder *recorder = run->recorder;
  uint32_t *last = &recorder->ops[op].shape;
  if (is_shape(recorder->shapes[*last], op, mask, offsets)) return recorder->shapes[*last];
  uint32_t index =
      (uint32_t)(mix64(XXH3_64bits(offsets, WARP_LANES * sizeof *offsets) + op) ^ mix64(mask)) % SHAPE_COUNT;
  KnownShape *known = recorder->shapes[index];
  if (!is_shape(known, op, mask, offsets)) {
    if (known && known->batch == recorder->batch) return NULL;
    if (!known) known = recorder->shapes[index] = arena_alloc(run->arena, 1, sizeof *known);
    known->mask = mask;
    known->op = op;
    memcpy(known->shape.offsets, offsets, sizeof known->shape.offsets);
    addresses_name_shape(&recorder->decoder->addresses, &known->shape, mask);
  }
  *last = index;
  return known;
}

void log_access(Warp *warp, uint32_t mask, uint64_t base, const uint64_t offsets[WARP_LANES]) {
  if (!warp->log.at) return;
  Recorder *recorder = warp->run->recorder;
  uint32_t op = warp->log.at[-1];
  KnownShape *known = find_shape(warp->run, op, mask, offsets);
  if (known) {
    const uint32_t words[] = {(uint32_t)base, (uint32_t)(base >> 32), recorder->ops[op].shape};
    known->batch = recorder->batch;
    add_payload(warp, PAYLOAD_KNOWN_SHAPE, words, sizeof words);
    return;
  }
  uint64_t addresses[WARP_LANES];
  for (uint32_t lane = 0; lane < WARP_LANES; lane++) addresses[lane] = base + offsets[lane];
  add_payload(warp, PAYLOAD_ADDRESSES, addresses, sizeof addresses);
}

void log_operands(Warp *warp, const TracedOperands *operands) {
  if (warp->log.at) add_payload(warp, PAYLOAD_OPERANDS, operands, sizeof *operands);
}

void log_bulk_copy(Warp *warp, LoggedCopy copy) {
  if (warp->log.at) add_payload(warp, PAYLOAD_BULK_COPY, &copy, sizeof copy);
}
