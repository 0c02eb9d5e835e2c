#include "sim/workload/accelsim/line.h"

#include "sim/base/bits.h"
#include "sim/workload/decode/opcode.h"
#include <string.h>

enum { ZERO_REGISTER = 255 };

static bool is_blank(char c) { return c == ' ' || c == '\t'; }

static const char *skip_blanks(const char *text) {
  while (is_blank(*text)) text++;
  return text;
}

static bool unexpected(const char *text, const char *what, Error *error) {
  if (!*text) return error_set(error, "the line ends where %s should be", what);
  return error_set(error, "found '%.*s' where %s should be", (int)min64(strcspn(text, " \t"), 40), text, what);
}

static uint32_t digit_value(char c) {
  uint32_t decimal = (uint32_t)c - '0', letter = ((uint32_t)c | 0x20) - 'a';
  return decimal < 10 ? decimal : letter < 6 ? letter + 10 : 16;
}

// By hand, because strtoull would be most of the loading time. A negative number wraps, as a step between addresses
// may.
bool line_number(const char **text, uint32_t base, const char *what, uint64_t *value, Error *error) {
  const char *start = skip_blanks(*text), *at = start + (*start == '-');
  if (base == 16 && at[0] == '0' && at[1] == 'x') at += 2;
  const char *digits = at;
  uint64_t sum = 0;
  for (uint32_t digit; (digit = digit_value(*at)) < base; at++) sum = sum * base + digit;
  if (at == digits || at - digits > (base == 16 ? 16 : 19) || (*at && !is_blank(*at)))
    return unexpected(start, what, error);
  *value = *start == '-' ? -sum : sum;
  *text = at;
  return true;
}

// The zero register, uniform registers and predicates leave their place empty.
static bool read_registers(const char **text, Operand *operands, uint64_t limit, uint64_t *count, Error *error) {
  if (!line_number(text, 10, "a count of registers", count, error)) return false;
  if (*count > limit) return error_set(error, "%lld registers, where at most %d fit", (long long)*count, (int)limit);
  for (uint64_t i = 0; i < *count; i++) {
    const char *name = skip_blanks(*text);
    uint64_t number;
    *text = name + strspn(name, "URP");
    if (*text == name || is_blank(**text) || !line_number(text, 10, "", &number, error) || number > ZERO_REGISTER)
      return unexpected(name, "a register from R0 to R255", error);
    if (*name == 'R' && number != ZERO_REGISTER) operands[i] = (Operand){(uint16_t)(REGISTER_GENERAL + number), 1};
  }
  return true;
}

static bool read_opcode(const char **text, Site *site, Error *error) {
  const char *start = skip_blanks(*text);
  size_t length = strcspn(start, " \t");
  if (*start < 'A' || *start > 'Z') return unexpected(start, "an opcode", error);
  memcpy(site->opcode, start, min64(length, sizeof site->opcode - 1));
  *text = start + length;
  return true;
}

bool line_site(const char **text, Site *site, Error *error) {
  const char *start = *text;
  uint64_t results, sources, width;
  *site = (Site){0};
  Instruction *instruction = &site->instruction;
  if (!read_registers(text, &instruction->result, 1, &results, error) || !read_opcode(text, site, error) ||
      !read_registers(text, instruction->sources, SOURCE_LIMIT, &sources, error))
    return false;
  if (strstr(site->opcode, "GMMA") && !line_number(text, 10, "a commit flag", &width, error)) return false;
  if (!line_number(text, 10, "an access width", &width, error)) return false;
  if (!results && sources && opcode_lists_result_late(site->opcode)) {
    instruction->result = instruction->sources[0];
    memmove(instruction->sources, instruction->sources + 1, (SOURCE_LIMIT - 1) * sizeof(Operand));
    instruction->sources[SOURCE_LIMIT - 1] = (Operand){0};
  }
  site->traits = opcode_decode(site->opcode, instruction);
  site->has_addresses = width != 0;
  site->length = (size_t)(*text - start);
  return true;
}

static uint32_t count_fields(const char *text) {
  uint32_t fields = 0;
  for (text = skip_blanks(text); *text; text = skip_blanks(text + strcspn(text, " \t"))) fields++;
  return fields;
}

bool line_addresses(const char **text, uint32_t mask, bool all_lanes, uint64_t addresses[WARP_LANES], Error *error) {
  enum { LISTED, STRIDED, STEPPED };
  uint64_t mode, address = 0, step = 0;
  if (!line_number(text, 10, "an address mode", &mode, error)) return false;
  if (mode > STEPPED) return error_set(error, "address mode %lld is not 0, 1 or 2", (long long)mode);
  if (!mask) return true;
  if (all_lanes && mode != STRIDED && count_fields(*text) == WARP_LANES) mask = UINT32_MAX;
  if (!line_number(text, 16, "an address", &address, error)) return false;
  if (mode == STRIDED && !line_number(text, 10, "a stride", &step, error)) return false;
  uint32_t first = lowest_bit(mask);
  addresses[first] = address;
  for (mask &= mask - 1; mask; mask &= mask - 1) {
    if (mode == STRIDED) address = addresses[first] + step * (lowest_bit(mask) - first);
    if (mode == LISTED && !line_number(text, 16, "an address", &address, error)) return false;
    if (mode == STEPPED && !line_number(text, 10, "a step to the next address", &step, error)) return false;
    if (mode == STEPPED) address += step;
    addresses[lowest_bit(mask)] = address;
  }
  return true;
}
