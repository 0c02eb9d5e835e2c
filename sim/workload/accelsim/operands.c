#include "sim/workload/accelsim/operands.h"

#include "sim/kernel/async_words.h"
#include "sim/workload/accelsim/line.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { COPY_MODE_LISTED = 3, COPY_MODE_STEPPED = 4 };

static bool at_number(const char *text) {
  text = line_skip_fields(text, 0);
  return isdigit((unsigned char)text[*text == '-']);
}

static bool at_address(const char *text) { return !strncmp(line_skip_fields(text, 0), "0x", 2); }

Immediates operands_immediates(const char *text) {
  Immediates immediates = {0};
  for (; immediates.count < LENGTH(immediates.values) && at_number(text); text = line_skip_fields(text, 1))
    immediates.values[immediates.count++] = strtoull(text, NULL, 10);
  return immediates;
}

// A tracer that writes the flag also writes the width and two immediates after it.
bool operands_follow_commit_flag(const char *text) { return at_number(line_skip_fields(text, 2)); }

static bool read_addresses(const char *text, TracedOperands *operands, Error *error) {
  uint32_t mode;
  uint64_t first;
  if (!line_first_address(&text, operands->mask, &mode, &first, error) ||
      !line_offsets(text, mode, operands->mask, false, first, operands->addresses, error))
    return false;
  for (uint32_t left = operands->mask; left; left &= left - 1) operands->addresses[lowest_bit(left)] += first;
  return true;
}

static bool read_register(const char **text, uint64_t values[WARP_LANES], Error *error) {
  uint64_t count;
  if (!line_number(text, 10, "a count of values", &count, error)) return false;
  if (count != 1 && count != WARP_LANES)
    return error_set(error, "a register has %lld values, not 1 or 32", (long long)count);
  for (uint32_t lane = 0; lane < WARP_LANES; lane++) {
    if (lane >= count)
      values[lane] = values[0];
    else if (!line_number(text, 16, "a register's value", &values[lane], error))
      return false;
  }
  return true;
}

bool operands_read(const char *text, TracedOperands *operands, Error *error) {
  if (!operands->mask) return true;
  if (operands->has_addresses && !read_addresses(text, operands, error)) return false;
  const char *word = strstr(text, "Val");
  if (!word || word == text || !isblank((unsigned char)word[-1])) return true;
  for (text = word + strlen("Val"); *line_skip_fields(text, 0); operands->has_values = true) {
    if (!read_register(&text, operands->last_values, error)) return false;
    if (!operands->has_values) memcpy(operands->first_values, operands->last_values, sizeof operands->first_values);
  }
  return true;
}

static void add_bytes(Arena *arena, ByteRuns *runs, uint64_t address, uint64_t bytes) {
  ByteRun *last = runs->count ? &runs->items[runs->count - 1] : NULL;
  if (last && last->address + last->bytes == address)
    last->bytes += bytes;
  else
    *VECTOR_ADD(arena, *runs, 1) = (ByteRun){address, bytes};
}

// A line has a step for each element, and nearly all are equal. Returns how often the `length` bytes before *text
// follow again as a whole field, at most `most`, and moves on past them.
static uint64_t skip_equal_fields(const char **text, const char *end, size_t length, uint64_t most) {
  enum { PART = 16 };
  const char *at = *text;
  while (end - at >= PART && !memcmp(at, at - length, PART)) at += PART;
  while (*at == *(at - length) && *at) at++;
  size_t equal = (size_t)(at - *text);
  uint64_t count = min64(equal ? (equal - 1) / length : 0, most);
  *text += count * length;
  return count;
}

static bool read_stepped(const char *text, uint64_t element_bytes, uint64_t bytes, Arena *arena, ByteRuns *runs,
                         Error *error) {
  uint64_t address;
  uint64_t count;
  if (!line_number(&text, 16, "an address", &address, error) ||
      !line_number(&text, 10, "a count of addresses", &count, error))
    return false;
  if (!count) return true;
  uint64_t unit = max64(max64(element_bytes, bytes / count), 1);
  const char *end = text + strlen(text);
  add_bytes(arena, runs, address, unit);
  for (uint64_t left = count - 1; left;) {
    const char *field = text;
    uint64_t step;
    if (!line_number(&text, 10, "a step to the next address", &step, error)) return false;
    uint64_t steps = 1 + (step == unit ? skip_equal_fields(&text, end, (size_t)(text - field), left - 1) : 0);
    add_bytes(arena, runs, address + step, steps * unit);
    address += steps * step;
    left -= steps;
  }
  return true;
}

static bool read_listed(const char *text, uint64_t element_bytes, uint64_t bytes, Arena *arena, ByteRuns *runs,
                        Error *error) {
  if (!at_address(text)) text = line_skip_fields(text, 1); // their count
  uint64_t count = 0;
  for (const char *field = text; at_address(field); field = line_skip_fields(field, 1)) count++;
  for (uint64_t i = 0; i < count; i++) {
    uint64_t address;
    if (!line_number(&text, 16, "an address", &address, error)) return false;
    add_bytes(arena, runs, address, max64(max64(element_bytes, bytes / count), 1));
  }
  return true;
}

bool operands_read_copy(const char *text, uint32_t element_bytes, Arena *arena, ByteRuns *runs, TracedCopy *copy,
                        Error *error) {
  copy->has_addresses = at_address(text);
  if (!copy->mask || !copy->has_addresses) return true;
  uint64_t is_multicast;
  uint64_t inside;
  uint64_t outside;
  uint64_t mode;
  if (!line_number(&text, 16, "the address of an mbarrier", &copy->mbarrier, error) ||
      !line_number(&text, 10, "the multicast flag", &is_multicast, error) ||
      (is_multicast && !line_number(&text, 16, "the ranks of a multicast", &copy->ranks, error)) ||
      !line_number(&text, 10, "a count of bytes", &inside, error) ||
      !line_number(&text, 10, "a count of bytes outside the tensor", &outside, error))
    return false;
  copy->bytes = min64(inside, UINT32_MAX) + min64(outside, UINT32_MAX);
  if (!inside || copy->bytes > MBARRIER_BYTE_LIMIT) return true;
  if (!line_number(&text, 10, "an address mode", &mode, error)) return false;
  if (mode != COPY_MODE_LISTED && mode != COPY_MODE_STEPPED)
    return error_set(error, "a copy's address mode is %lld, not 3 or 4", (long long)mode);
  runs->count = 0;
  bool read = (mode == COPY_MODE_STEPPED ? read_stepped : read_listed)(text, element_bytes, inside, arena, runs, error);
  copy->runs = runs->items;
  copy->run_count = runs->count;
  return read;
}
