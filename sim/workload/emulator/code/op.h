// An instruction as the emulator runs it.
//
// A register is a row of 32 words, one for each lane, and a predicate is a mask of 32 lanes. Immediates, constants and
// uniform registers are rows too, with equal lanes. So every operand is read in one way, and the uniform opcodes need
// no code of their own. The registers of a pair lie in neighbouring rows.
#pragma once
#include "sim/kernel/kernel.h"

enum { INSTRUCTION_BYTES = 16 };
#define ALL_LANES UINT32_MAX

// The rows of a warp. An operand spans at most OPERAND_ROWS of them.
enum {
  OPERAND_ROWS = 16,
  ROW_ZERO = 0,                          // RZ and URZ as sources
  ROW_SINK = ROW_ZERO + OPERAND_ROWS,    // RZ and URZ as results
  ROW_UNIFORM = ROW_SINK + OPERAND_ROWS, // UR0 to UR62
  ROW_CONVERGENCE = ROW_UNIFORM + 63,    // B0 to B15: for each lane, the lanes that it awaits at a BSYNC
  ROW_RETURN_PC = ROW_CONVERGENCE + 16,  // Rpc.LO and Rpc.HI, which the compiler uses as spare registers
  ROW_GENERAL = ROW_RETURN_PC + 2        // R0 to R254
};

// The predicates of a warp.
enum { PREDICATE_TRUE = 7, PREDICATE_UNIFORM = 8, PREDICATE_SINK = 16, PREDICATE_END };

typedef enum {
#define FORM(handler, opcodes, operands, modifiers) FORM_##handler,
#define ALSO(handler, opcodes, operands, modifiers)
#include "sim/workload/emulator/code/forms.def"
#undef ALSO
#undef FORM
  FORM_COUNT
} Form;

typedef enum {
#define SPECIAL(id, name) SPECIAL_##id,
#include "sim/workload/emulator/code/specials.def"
#undef SPECIAL
  SPECIAL_COUNT
} Special;

// What modifiers say; modifiers.c has their words.
typedef enum {
  HAS_X = 1 << 0,  // adds carries
  HAS_EX = 1 << 1, // continues the comparison of the low words
  HAS_HI = 1 << 2,
  HAS_SX32 = 1 << 3,
  HAS_LEFT = 1 << 4,
  HAS_WRAP = 1 << 5,
  HAS_SH = 1 << 6,
  HAS_FTZ = 1 << 7,
  HAS_SAT = 1 << 8,
  HAS_SATFINITE = 1 << 9,
  HAS_RELU = 1 << 10,
  HAS_XORSIGN = 1 << 11,
  HAS_BF = 1 << 12, // true is 1.0, and not all ones
  HAS_H_AND = 1 << 13,
  HAS_PAND = 1 << 14,
  HAS_ACC = 1 << 15,
  HAS_NTZ = 1 << 16,
  HAS_ZFILL = 1 << 17,
  HAS_TRANSPOSE = 1 << 18,
  HAS_APART = 1 << 19, // lanes with different masks go on one after another
  HAS_CLEAR = 1 << 20,
  HAS_OPTOUT = 1 << 21,
  HAS_TMASK = 1 << 22,
  HAS_ALL = 1 << 23,
  HAS_ANY = 1 << 24,
  HAS_COLLECTIVE = 1 << 25,
  HAS_POPC = 1 << 26,
  HAS_STRONG = 1 << 27 // it sees what other blocks write
} Switch;

// A comparison is the set of relations for which it is true.
enum { IS_LESS = 1, IS_EQUAL = 2, IS_GREATER = 4, IS_UNORDERED = 8 };

typedef enum { ROUND_NEAREST, ROUND_DOWN, ROUND_UP, ROUND_TO_ZERO } Rounding;

typedef enum {
  OPERATION_AND,
  OPERATION_OR,
  OPERATION_XOR,
  OPERATION_ADD,
  OPERATION_MIN,
  OPERATION_MAX,
  OPERATION_INC,
  OPERATION_DEC,
  OPERATION_EXCHANGE,
  OPERATION_CAS,
  OPERATION_TRY_CAS, // gives 1 for success, and not the old value
  OPERATION_ARRIVE   // at an mbarrier of sm_80
} Operation;

typedef enum { KIND_NONE, KIND_UNSIGNED, KIND_SIGNED, KIND_FLOAT, KIND_BFLOAT, KIND_TF32, KIND_E4M3, KIND_E5M2 } Kind;

typedef struct {
  uint8_t kind;  // a Kind
  uint8_t bits;  // of one element
  uint8_t count; // of elements
} Type;

static inline bool type_is_float(Type type) { return type.kind >= KIND_FLOAT; }

// The variants of single opcodes.
enum { SHUFFLE_IDX, SHUFFLE_UP, SHUFFLE_DOWN, SHUFFLE_BFLY };
enum { PERMUTE_IDX, PERMUTE_F4E, PERMUTE_B4E, PERMUTE_RC8, PERMUTE_ECL, PERMUTE_ECR, PERMUTE_RC16 };
enum { MUFU_RCP, MUFU_RSQ, MUFU_SQRT, MUFU_EX2, MUFU_LG2, MUFU_SIN, MUFU_COS, MUFU_TANH };
enum { ARRIVE_A1TR, ARRIVE_A1T0, ARRIVE_ART0, ARRIVE_A0TR, ARRIVE_A0TX, ARRIVE_A0T1, ARRIVE_PAY_ONE };

// The part of a register that an operand takes. A pair of halves names its high one first, and NH1 is -H1.
enum { PART_WHOLE = 0, PART_H0_H0 = 32, PART_H1_H1, PART_H0_H1 }; // values below 32 are shifts, as for .B1 and .H1

typedef enum { FILE_WARP, FILE_FIXED } RowFile;

// Its value is (word & keep) ^ flip, which gives -x and |x| for floats and ~x for integers. Of a pair of registers
// that holds a double, the masks are for the high word.
typedef struct {
  uint32_t row;
  uint32_t keep;
  uint32_t flip;
  uint8_t file;  // a RowFile
  uint8_t carry; // 1 for the integer -x, which is ~x + 1
  uint8_t part;
} Source;

typedef struct {
  uint8_t number;
  bool is_negated;
} Predicate;

// base * scale + uniform + offset
typedef struct {
  uint16_t base;    // a row
  uint16_t uniform; // a row
  int32_t offset;
  uint8_t scale;
  bool is_narrow; // the base has 32 bits even in a global address
  uint8_t bank;   // of a constant
} Address;

typedef struct {
  uint16_t form;     // the Form that runs: `own_form`, or FORM_refuse, or FORM_round_around
  uint16_t own_form; // the Form that it was read as
  Predicate guard;
  bool needs_no_lanes; // it runs even if the guard is false in all lanes
  uint8_t source_count;
  uint32_t result;        // a row
  uint32_t uniform_lanes; // ALL_LANES if the result is a uniform register, or else 0
  Source sources[4];
  uint8_t predicate_results[2];
  Predicate predicates[3];
  uint32_t numbers[2]; // immediates that are no sources, such as tables and targets

  // From the modifiers.
  uint32_t switches;  // Switch bits
  uint8_t comparison; // IS_ bits
  uint8_t rounding;   // a Rounding, of the result's last bit
  uint8_t whole;      // a Rounding, to a whole number
  uint8_t operation;  // an Operation
  uint16_t variant;
  Type types[2]; // in the order of the text

  Address addresses[2];
  uint32_t buffer;     // the index of the buffer that it touched last, which is only a hint
  const char *refusal; // for FORM_refuse
} Op;

static inline bool has(const Op *op, Switch what) { return op->switches & what; }
// Of a matrix instruction, whose N is always 8.
#define MATRIX_SHAPE(m, k) ((m) << 10 | (k))
static inline uint32_t matrix_m(const Op *op) { return op->variant >> 10; }
static inline uint32_t matrix_k(const Op *op) { return op->variant % 1024; }
