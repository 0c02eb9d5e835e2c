// A record has the high half of its key, the status, and then the result and the parts as plain words, of which most
// are 0 and left out. So a new field of either needs nothing here, as long as it is no pointer.
#include "driver/farm/sharing/memo.h"

#include "sim/base/bits.h"

// The first is for workloads of many launches. At the second, the map is about to double.
enum { BYTES_PER_THREAD = 48 << 20, SIMULATIONS_PER_THREAD = (1 << 18) - 1 };

// What stands before this in a Result is its status and its message.
#define FIGURES_OFFSET offsetof(Result, cycles)

void memo_start(Memo *memo, uint32_t threads) { *memo = (Memo){.threads = threads}; }

static void forget(Memo *memo) {
  arena_free(&memo->arena);
  memo->places = (Map){0};
  memo->records.size = 0;
  memo->records.failed = false;
}

void memo_free(Memo *memo) {
  forget(memo);
  bytes_free(&memo->records);
}

// Each word that is not 0 follows twice its distance from the one before. That is odd if its bytes are reversed, which
// makes a round real short. A distance of 0 ends them.
static void add_words(Bytes *bytes, const void *words, size_t size) {
  for (size_t next = 1, last = 0; next <= size / sizeof(uint64_t); next++) {
    uint64_t word;
    memcpy(&word, (const uint64_t *)words + next - 1, sizeof word);
    if (!word) continue;
    uint64_t reversed = __builtin_bswap64(word);
    bytes_add_number(bytes, 2 * (next - last) + (reversed < word));
    bytes_add_number(bytes, min64(word, reversed));
    last = next;
  }
  bytes_add_number(bytes, 0);
}

// The words must be 0 before.
static void read_words(ByteCursor *cursor, void *words) {
  for (uint64_t last = 0, distance; (distance = cursor_number(cursor));) {
    uint64_t word = cursor_number(cursor);
    if (distance % 2) word = __builtin_bswap64(word);
    last += distance / 2;
    memcpy((uint64_t *)words + last - 1, &word, sizeof word);
  }
}

bool memo_recall(const Memo *memo, SimulationKey key, Outcome *outcome) {
  uint64_t place = map_get(&memo->places, key.low);
  if (!place) return false;
  ByteCursor cursor = bytes_cursor(&memo->records);
  cursor.at += place - 1;
  if (cursor_number(&cursor) != key.high) return false;
  Result *result = &outcome->result;
  result->status = (Status)cursor_number(&cursor);
  result->reason = (Reason)cursor_number(&cursor);
  error_format(&result->why, "%s", cursor_text(&cursor));
  read_words(&cursor, (char *)result + FIGURES_OFFSET);
  read_words(&cursor, outcome->parts);
  outcome_adopt(outcome);
  return true;
}

typedef struct {
  Memo *memo;
  uint64_t key;
  size_t start;
} NewRecord;

static bool index_record(Arena *arena, void *context, Error *error) {
  (void)error;
  const NewRecord *record = context;
  *map_slot(arena, &record->memo->places, record->key) = 1 + record->start;
  return true;
}

// It leaves out what no point takes over.
static void add_figures(Bytes *records, Result result) {
  result.occupancy = (Occupancy){0};
  for (Unit unit = 0; unit < UNIT_COUNT; unit++)
    if (result.unit_work[unit] == 0) result.unit_capacity[unit] = 0;
  add_words(records, (const char *)&result + FIGURES_OFFSET, sizeof result - FIGURES_OFFSET);
}

void memo_store(Memo *memo, SimulationKey key, const Outcome *outcome) {
  const Result *result = &outcome->result;
  Bytes *records = &memo->records;
  if (records->size > memo->threads * BYTES_PER_THREAD || memo->places.count >= memo->threads * SIMULATIONS_PER_THREAD)
    forget(memo);
  NewRecord record = {memo, key.low, records->size};
  bytes_add_number(records, key.high);
  bytes_add_number(records, result->status);
  bytes_add_number(records, result->reason);
  bytes_add_text(records, result->why.message);
  add_figures(records, *result);
  add_words(records, outcome->parts, outcome->built.launches * sizeof(Part));
  Error unused;
  if (records->failed || !arena_guard(&memo->arena, index_record, &record, &unused)) forget(memo);
  memo->unreported++;
}
