// Each letter takes the next term if it can. A sign, bars or a suffix that the letter has no use for do not fit, so
// nothing that the text says is ignored.
#include "sim/workload/emulator/code/operands.h"

#include "sim/base/bits.h"
#include <string.h>

typedef struct {
  Function *function;
  uint32_t index;
  Op *op;
  const Term *term; // the next one
  const Term *end;
  // How many of each the op has so far.
  uint32_t predicate_results;
  uint32_t predicates;
  uint32_t numbers;
  uint32_t addresses;
} Binder;

static const char *const special_names[SPECIAL_COUNT] = {
#define SPECIAL(id, name) name,
#include "sim/workload/emulator/code/specials.def"
#undef SPECIAL
};

static bool has_signs(const Term *term) { return term->has_minus || term->has_not || term->has_bars; }
static bool is_bare(const Term *term, TermKind kind) { return term->kind == kind && !has_signs(term) && !*term->word; }

static uint16_t use_row(Binder *binder, int64_t row) {
  binder->function->row_count = max32(binder->function->row_count, (uint32_t)row + OPERAND_ROWS);
  return (uint16_t)row;
}

// A handler may read OPERAND_ROWS from any operand, so there is always room for them after the last fixed row.
static uint32_t add_fixed_pair(Function *function, uint64_t value) {
  uint32_t row = (uint32_t)(function->fixed.count / WARP_LANES);
  uint32_t *words = VECTOR_ROOM(function->arena, function->fixed, (size_t)OPERAND_ROWS * WARP_LANES);
  memset(words, 0, sizeof *words * OPERAND_ROWS * WARP_LANES);
  for (uint32_t i = 0; i < 2 * WARP_LANES; i++) words[i] = (uint32_t)(value >> i / WARP_LANES * 32);
  function->fixed.count += 2 * WARP_LANES;
  return row;
}

// An immediate has only one word that is neither 0 nor all ones, so its key is never that of a constant.
static uint32_t immediate_row(Function *function, uint64_t value) {
  uint64_t *slot = map_slot(function->arena, &function->fixed_by_value, value);
  if (!*slot) *slot = 1 + add_fixed_pair(function, value);
  return (uint32_t)*slot - 1;
}

static uint32_t constant_row(Binder *binder, const Address *address) {
  Function *function = binder->function;
  uint32_t offset = (uint32_t)address->offset;
  uint64_t key = (uint64_t)(0x100U + address->bank) << 32 | (offset + 1);
  uint64_t *slot = map_slot(function->arena, &function->fixed_by_value, key);
  if (!*slot) {
    FixedConstant constant = {add_fixed_pair(function, 0), address->bank, offset};
    *VECTOR_ADD(function->arena, function->constants, 1) = constant;
    *slot = function->constants.count;
  }
  *VECTOR_ADD(function->arena, function->constant_uses, 1) = (ConstantUse){binder->index, (uint32_t)*slot - 1};
  return function->constants.items[*slot - 1].row;
}

static bool is_direct_constant(const Term *term) {
  return term->kind == TERM_CONSTANT && term->address.base == ROW_ZERO && term->address.uniform == ROW_ZERO &&
         term->address.offset >= 0;
}

static bool add_source(Binder *binder, Source source) {
  binder->op->sources[binder->op->source_count++] = source;
  return true;
}

static bool add_immediate(Binder *binder, uint64_t value) {
  return add_source(binder, (Source){immediate_row(binder->function, value), UINT32_MAX, .file = FILE_FIXED});
}

// `source` has all but its place.
static bool add_stored(Binder *binder, Source source) {
  const Term *term = binder->term;
  if (term->kind != TERM_REGISTER && !is_direct_constant(term)) return false;
  source.file = term->kind == TERM_REGISTER ? FILE_WARP : FILE_FIXED;
  source.row = term->kind == TERM_REGISTER ? use_row(binder, term->number) : constant_row(binder, &term->address);
  return add_source(binder, source);
}

static bool find_part(const char *suffix, bool is_pair, uint8_t *part) {
  static const struct {
    const char *suffix;
    bool is_pair;
    uint8_t part;
  } parts[] = {{"B0", false, 0},
               {"B1", false, 8},
               {"B2", false, 16},
               {"B3", false, 24},
               {"H0", false, 0},
               {"H1", false, 16},
               {"H1_H0", true, PART_WHOLE},
               {"H0_H0", true, PART_H0_H0},
               {"H1_H1", true, PART_H1_H1},
               {"H0_NH1", true, PART_H0_H1}};
  for (size_t i = 0; i < LENGTH(parts); i++)
    if (parts[i].is_pair == is_pair && !strcmp(parts[i].suffix, suffix)) {
      *part = parts[i].part;
      return true;
    }
  return !*suffix;
}

static bool is_long(Type type) { return type.bits == 64 && !type_is_float(type); }

static bool bind_integer(Binder *binder, char letter) {
  const Term *term = binder->term;
  bool is_inverted = term->has_minus || term->has_not;
  Source source = {.keep = UINT32_MAX, .flip = is_inverted ? UINT32_MAX : 0, .carry = term->has_minus};
  if (term->has_bars || (is_inverted && letter != 'n') || (term->has_minus && term->has_not)) return false;
  if (letter == 'b' ? !find_part(term->word, false, &source.part) : *term->word) return false;
  if (term->kind != TERM_INTEGER) return add_stored(binder, source);
  // As for a double, the immediate of a conversion from 64 bits is the high word.
  bool is_high_word = letter == 'b' && (is_long(binder->op->types[0]) || is_long(binder->op->types[1]));
  return !is_inverted && !*term->word && term->number >= INT32_MIN && term->number <= UINT32_MAX &&
         add_immediate(binder, (uint64_t)term->number << (is_high_word ? 32 : 0));
}

static bool bind_labelled(Binder *binder) {
  const Term *term = binder->term;
  const char *label = term->word;
  bool is_known = !*label || !strcmp(label, "ROW") || !strcmp(label, "COL") || !strcmp(label, "16") ||
                  !strcmp(label, "24") || !strcmp(label, "28");
  return is_known ? !has_signs(term) && add_stored(binder, (Source){.keep = UINT32_MAX}) : bind_integer(binder, 'b');
}

static bool bind_float_immediate(Binder *binder, char letter) {
  const ListedInstruction *listed = &binder->function->listed.items[binder->index];
  if (!listed->has_encoding) return false;
  if (letter == 'h') { // each half is a term
    if (binder->term + 1 == binder->end || binder->term[1].kind != TERM_FLOAT) return false;
    binder->term++;
  }
  return add_immediate(binder, (uint64_t)listed->immediate << (letter == 'd' ? 32 : 0));
}

// 'H' is a single half, which may be the upper one of its register.
static char letter_of_last_float(const Op *op) {
  Type type = type_is_float(op->types[1]) ? op->types[1] : op->types[0];
  if (!type_is_float(type) || type.bits == 32) return 'f';
  return type.bits == 64 ? 'd' : 'H';
}

static bool bind_float(Binder *binder, char letter) {
  const Term *term = binder->term;
  Source source = {0};
  if (term->kind == TERM_FLOAT) return bind_float_immediate(binder, letter);
  bool has_halves = letter == 'h' || letter == 'H';
  if (term->has_not || (has_halves ? !find_part(term->word, letter == 'h', &source.part) : *term->word)) return false;
  uint32_t signs = has_halves ? 0x80008000 : 0x80000000;
  source.keep = term->has_bars ? ~signs : UINT32_MAX;
  source.flip = (term->has_minus ? signs : 0) ^ (strcmp(term->word, "H0_NH1") ? 0 : 0x80000000);
  return add_stored(binder, source);
}

static bool bind_result(Binder *binder) {
  const Term *term = binder->term;
  if (!is_bare(term, TERM_REGISTER)) return false;
  binder->op->result = term->number == ROW_ZERO ? ROW_SINK : use_row(binder, term->number);
  binder->op->uniform_lanes = term->is_uniform ? ALL_LANES : 0;
  return true;
}

static bool bind_predicate_result(Binder *binder) {
  const Term *term = binder->term;
  if (!is_bare(term, TERM_PREDICATE)) return false;
  bool is_true = term->number % PREDICATE_UNIFORM == PREDICATE_TRUE;
  binder->op->predicate_results[binder->predicate_results++] = is_true ? PREDICATE_SINK : (uint8_t)term->number;
  return true;
}

static bool add_predicate(Binder *binder, Predicate predicate) {
  if (binder->predicates == LENGTH(binder->op->predicates)) return false;
  binder->op->predicates[binder->predicates++] = predicate;
  return true;
}

static bool bind_predicate(Binder *binder) {
  const Term *term = binder->term;
  return term->kind == TERM_PREDICATE && !term->has_minus && !term->has_bars && !*term->word &&
         add_predicate(binder, (Predicate){(uint8_t)term->number, term->has_not});
}

// PREDICATE_SINK stands for the sign of the next source.
static bool bind_predicate_or_sign(Binder *binder) {
  const Term *term = binder->term;
  if (strcmp(term->word, "SIGN") != 0) return bind_predicate(binder);
  return !has_signs(term) && add_stored(binder, (Source){.keep = UINT32_MAX}) &&
         add_predicate(binder, (Predicate){PREDICATE_SINK, false});
}

static bool add_number(Binder *binder, int64_t number) {
  binder->op->numbers[binder->numbers++] = (uint32_t)number;
  return true;
}

// A target becomes the index of its op.
static bool bind_target(Binder *binder) {
  int64_t pc = binder->term->number;
  return is_bare(binder->term, TERM_INTEGER) && pc >= 0 && pc % INSTRUCTION_BYTES == 0 &&
         (size_t)pc / INSTRUCTION_BYTES <= binder->function->listed.count && add_number(binder, pc / INSTRUCTION_BYTES);
}

static bool bind_special(Binder *binder) {
  for (uint32_t i = 0; i < SPECIAL_COUNT && binder->term->kind == TERM_WORD; i++)
    if (!strcmp(binder->term->word, special_names[i])) return !has_signs(binder->term) && add_number(binder, i);
  return false;
}

// PR and UPR become the number of their first predicate.
static bool bind_word(Binder *binder) {
  const Term *term = binder->term;
  if (term->kind != TERM_WORD || !strncmp(term->word, "SR", 2)) return false;
  return !strstr(term->word, "PR") || add_number(binder, *term->word == 'U' ? PREDICATE_UNIFORM : 0);
}

static bool bind_address(Binder *binder, TermKind kind) {
  const Term *term = binder->term;
  if (!is_bare(term, kind)) return false;
  use_row(binder, term->address.base);
  binder->op->addresses[binder->addresses++] = term->address;
  return true;
}

static bool bind(Binder *binder, char letter) {
  const Term *term = binder->term;
  switch (letter) {
  case 'r': return bind_result(binder);
  case 'P': return bind_predicate_result(binder);
  case 'i':
  case 'n': return bind_integer(binder, letter);
  case 'b': return term->kind == TERM_FLOAT ? bind_float_immediate(binder, letter) : bind_integer(binder, letter);
  case 'R': return term->kind == TERM_REGISTER && bind_integer(binder, 'n');
  case 'l': return bind_labelled(binder);
  case 'x': return bind_float(binder, letter_of_last_float(binder->op));
  case 'p':
  case 'k': return bind_predicate(binder);
  case 'g': return bind_predicate_or_sign(binder);
  case '#': return is_bare(term, TERM_INTEGER) && add_number(binder, term->number);
  case 't': return bind_target(binder);
  case 'B': return is_bare(term, TERM_BARRIER) && add_number(binder, term->number);
  case 'S': return bind_special(binder);
  case 'w': return bind_word(binder);
  case 'a': return bind_address(binder, TERM_ADDRESS);
  case 'c': return bind_address(binder, TERM_CONSTANT);
  default: return bind_float(binder, letter);
  }
}

bool operands_bind(Function *function, uint32_t index, const Statement *statement, const char *letters, Op *op) {
  Binder binder = {function, index, op, statement->terms, .end = statement->terms + statement->term_count};
  size_t earlier_uses = function->constant_uses.count;
  for (; *letters; letters += letters[1] == '?' ? 2 : 1) {
    if (binder.term < binder.end && bind(&binder, *letters))
      binder.term++;
    else if (letters[1] != '?')
      break;
    else if (*letters == 'p' || *letters == 'k')
      add_predicate(&binder, (Predicate){PREDICATE_TRUE, *letters == 'k'});
  }
  if (!*letters && binder.term == binder.end) return true;
  function->constant_uses.count = earlier_uses;
  return false;
}
