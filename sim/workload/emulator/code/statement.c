// Operands end at a comma or a blank. Each is first rid of its signs, its bars and `.reuse`, and then told by its
// start.
#include "sim/workload/emulator/code/statement.h"

#include <stdlib.h>
#include <string.h>

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool take(const char **text, const char *start) {
  size_t length = strlen(start);
  if (strncmp(*text, start, length) != 0) return false;
  *text += length;
  return true;
}

// A name such as UR12, whose number is below `count`.
static bool take_numbered(const char **text, const char *prefix, int64_t count, int64_t *number) {
  const char *digits = *text;
  char *end;
  if (!take(&digits, prefix) || !is_digit(*digits) || (*number = strtol(digits, &end, 10)) >= count) return false;
  *text = end;
  return true;
}

static bool take_hexadecimal(const char **text, int64_t *number) {
  const char *digits = *text;
  bool is_negative = take(&digits, "-");
  if (!take(&digits, "0x")) return false;
  size_t count = strspn(digits, "0123456789abcdef");
  if (count < 1 || count > 12) return false;
  *number = strtoll(digits, NULL, 16) * (is_negative ? -1 : 1);
  *text = digits + count;
  return true;
}

static bool take_register(const char **text, int64_t *row) {
  int64_t number = 0;
  if (take(text, "RZ") || take(text, "URZ"))
    *row = ROW_ZERO;
  else if (take_numbered(text, "R", 255, &number))
    *row = ROW_GENERAL + number;
  else if (take_numbered(text, "UR", 63, &number))
    *row = ROW_UNIFORM + number;
  else if (take(text, "Rpc.LO") || (number = take(text, "Rpc.HI")))
    *row = ROW_RETURN_PC + number;
  else
    return false;
  return true;
}

static bool take_predicate(const char **text, int64_t *number) {
  const char *name = *text;
  int64_t first = take(&name, "U") ? PREDICATE_UNIFORM : 0;
  if (take(&name, "PT"))
    *number = PREDICATE_TRUE;
  else if (!take_numbered(&name, "P", PREDICATE_TRUE, number))
    return false;
  *number += first;
  *text = name;
  return true;
}

static bool take_address_part(const char **text, Address *address) {
  int64_t number;
  bool is_uniform = **text == 'U';
  if (take_hexadecimal(text, &number)) {
    address->offset = (int32_t)number;
    return number >= INT32_MIN && number <= INT32_MAX;
  }
  if (!take_register(text, &number)) return false;
  *(is_uniform ? &address->uniform : &address->base) = (uint16_t)number;
  if (is_uniform) return true;
  address->is_narrow = take(text, ".U32");
  take(text, ".64");
  address->scale = take(text, ".X4") ? 4 : take(text, ".X8") ? 8 : take(text, ".X16") ? 16 : 1;
  return true;
}

// Such as [R2.X4+UR4+-0x10].
static bool take_address(const char **text, Address *address) {
  address->scale = 1;
  if (!take(text, "[")) return false;
  do
    if (!take_address_part(text, address)) return false;
  while (take(text, "+"));
  return take(text, "]");
}

static bool take_constant(const char **text, Address *address) {
  int64_t bank;
  if (!take_hexadecimal(text, &bank) || bank < 0 || bank > UINT8_MAX || !take(text, "]")) return false;
  address->bank = (uint8_t)bank;
  return take_address(text, address);
}

// A descriptor only says how to cache.
static bool take_described_address(const char **text, Address *address) {
  int64_t row;
  return (!take(text, "desc[") || (take_register(text, &row) && take(text, "]"))) && take_address(text, address);
}

static bool take_body(const char **text, Term *term) {
  term->is_uniform = **text == 'U';
  if (take_register(text, &term->number)) {
    term->kind = TERM_REGISTER;
  } else if (take_predicate(text, &term->number)) {
    term->kind = TERM_PREDICATE;
  } else if (take_numbered(text, "B", 16, &term->number)) {
    term->kind = TERM_BARRIER;
  } else if (take_hexadecimal(text, &term->number)) {
    term->kind = TERM_INTEGER;
    if (term->has_minus) term->number = -term->number;
    term->has_minus = false;
  } else if (take(text, "c[")) {
    term->kind = TERM_CONSTANT;
    return take_constant(text, &term->address);
  } else {
    term->kind = TERM_ADDRESS;
    return take_described_address(text, &term->address);
  }
  return true;
}

static bool is_float(const char *text) {
  return (is_digit(*text) && !strchr(text, 'x')) || !strcmp(text, "INF") || !strcmp(text, "QNAN") ||
         !strcmp(text, "SNAN");
}

static bool is_word(const char *text) { return *text == 'S' || *text == '{' || !strcmp(text + (*text == 'U'), "PR"); }

static bool parse_term(const char *text, Term *term) {
  take(&text, "+");
  term->has_minus = take(&text, "-");
  term->has_not = take(&text, "~") || take(&text, "!");
  if (is_float(text)) {
    term->kind = TERM_FLOAT;
    return true;
  }
  if (is_word(text))
    term->kind = TERM_WORD;
  else if (!take_body(&text, term) || (*text && !take(&text, ".")))
    return false;
  memcpy(term->word, text, strlen(text) + 1);
  return true;
}

// Copies the next operand or opcode. A constant can have a blank between its brackets, and a set has commas.
static bool take_word(const char **text, char word[STATEMENT_WORD_SIZE], bool *has_bars) {
  size_t length = 0;
  bool is_set = **text == '{';
  while (**text && (is_set || (**text != ',' && **text != ' '))) {
    if (take(text, ".reuse")) continue;
    if (take(text, "|")) {
      *has_bars = true;
      continue;
    }
    if (length == STATEMENT_WORD_SIZE - 1) break;
    word[length++] = **text;
    *text += strncmp(*text, "] [", 3) ? 1 : 2;
  }
  word[length] = '\0';
  *text += strspn(*text, ", ");
  return length && length < STATEMENT_WORD_SIZE - 1;
}

static bool take_term(const char **text, Term *term, Error *error) {
  char word[STATEMENT_WORD_SIZE] = "";
  *term = (Term){0};
  return (take_word(text, word, &term->has_bars) && parse_term(word, term)) ||
         error_set(error, "the emulator does not know the operand '%s'", word);
}

static bool take_guard(const char **text, Predicate *guard, Error *error) {
  Term term = {.kind = TERM_PREDICATE, .number = PREDICATE_TRUE};
  if (take(text, "@") && !take_term(text, &term, error)) return false;
  if (term.kind != TERM_PREDICATE) return error_set(error, "the guard is no predicate");
  *guard = (Predicate){(uint8_t)term.number, term.has_not};
  return true;
}

bool statement_parse(const char *text, Statement *statement, Error *error) {
  bool has_bars = false;
  statement->guard = (Predicate){PREDICATE_TRUE, false};
  statement->opcode[0] = '\0';
  statement->term_count = 0;
  if (!take_guard(&text, &statement->guard, error)) return false;
  if (!take_word(&text, statement->opcode, &has_bars) || has_bars) return error_set(error, "the opcode cannot be read");
  for (; *text; statement->term_count++) {
    if (statement->term_count == TERM_LIMIT) return error_set(error, "there are more than %d operands", TERM_LIMIT);
    if (!take_term(&text, &statement->terms[statement->term_count], error)) return false;
  }
  return true;
}
