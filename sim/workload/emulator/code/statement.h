// The syntax of one instruction of a listing, such as `@!P0 FFMA.FTZ R2, -|R3|, c[0x0][0x160], 0.5`.
#pragma once
#include "sim/base/error.h"
#include "sim/workload/emulator/code/op.h"

enum { TERM_LIMIT = 10, STATEMENT_WORD_SIZE = 96 };

typedef enum {
  TERM_REGISTER,
  TERM_BARRIER,
  TERM_PREDICATE,
  TERM_INTEGER,
  TERM_FLOAT,
  TERM_CONSTANT,
  TERM_ADDRESS,
  TERM_WORD
} TermKind;

// An operand as it is written.
typedef struct {
  TermKind kind;
  bool has_minus;
  bool has_not; // ~ or !
  bool has_bars;
  bool is_uniform;
  int64_t number;                 // a row, a predicate or an integer
  Address address;                // also of a constant
  char word[STATEMENT_WORD_SIZE]; // all of a word; or else what follows the operand's dot, such as H0_H0
} Term;

typedef struct {
  Predicate guard;
  char opcode[STATEMENT_WORD_SIZE]; // with its modifiers
  uint32_t term_count;
  Term terms[TERM_LIMIT];
} Statement;

// After a failure, `opcode` is still set if it could be read.
bool statement_parse(const char *text, Statement *statement, Error *error);
