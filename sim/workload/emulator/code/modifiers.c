// A word means the same after every opcode that allows it. Words that change no value, such as hints for caches or
// those that only choose a form, have no row here.
#include "sim/workload/emulator/code/modifiers.h"

#include "sim/base/bits.h"
#include <string.h>

typedef enum { SETS_SWITCH, SETS_COMPARISON, SETS_ROUNDING, SETS_WHOLE, SETS_OPERATION, SETS_VARIANT } Field;

typedef struct {
  const char *words; // parted by blanks
  Field field;
  uint32_t value;
} Meaning;

// clang-format off
static const Meaning meanings[] = {
    {"X", SETS_SWITCH, HAS_X},                  {"EX", SETS_SWITCH, HAS_EX},
    {"HI", SETS_SWITCH, HAS_HI},                {"SX32", SETS_SWITCH, HAS_SX32},
    {"L", SETS_SWITCH, HAS_LEFT},               {"W", SETS_SWITCH, HAS_WRAP},
    {"SH", SETS_SWITCH, HAS_SH},                {"FTZ", SETS_SWITCH, HAS_FTZ},
    {"SAT", SETS_SWITCH, HAS_SAT},              {"SATFINITE", SETS_SWITCH, HAS_SATFINITE},
    {"RELU", SETS_SWITCH, HAS_RELU},            {"XORSIGN", SETS_SWITCH, HAS_XORSIGN},
    {"BF", SETS_SWITCH, HAS_BF},                {"H_AND", SETS_SWITCH, HAS_H_AND},
    {"PAND", SETS_SWITCH, HAS_PAND},            {"ACC", SETS_SWITCH, HAS_ACC},
    {"NTZ", SETS_SWITCH, HAS_NTZ},              {"ZFILL", SETS_SWITCH, HAS_ZFILL},
    {"MT88", SETS_SWITCH, HAS_TRANSPOSE},       {"EXCLUSIVE COLLECTIVE", SETS_SWITCH, HAS_APART},
    {"CLEAR", SETS_SWITCH, HAS_CLEAR},          {"OPTOUT", SETS_SWITCH, HAS_OPTOUT},
    {"TMASK", SETS_SWITCH, HAS_TMASK},          {"ALL", SETS_SWITCH, HAS_ALL},
    {"ANY", SETS_SWITCH, HAS_ANY},              {"COLLECTIVE", SETS_SWITCH, HAS_COLLECTIVE},
    {"POPC", SETS_SWITCH, HAS_POPC},            {"STRONG MMIO", SETS_SWITCH, HAS_STRONG},

    {"LT LTU LE LEU NE NEU NUM T", SETS_COMPARISON, IS_LESS},
    {"EQ EQU LE LEU GE GEU NUM T", SETS_COMPARISON, IS_EQUAL},
    {"GT GTU GE GEU NE NEU NUM T", SETS_COMPARISON, IS_GREATER},
    {"LTU EQU LEU GTU NEU GEU NAN T", SETS_COMPARISON, IS_UNORDERED},

    {"RM", SETS_ROUNDING, ROUND_DOWN},          {"FLOOR", SETS_WHOLE, ROUND_DOWN},
    {"RP", SETS_ROUNDING, ROUND_UP},            {"CEIL", SETS_WHOLE, ROUND_UP},
    {"RZ", SETS_ROUNDING, ROUND_TO_ZERO},       {"TRUNC", SETS_WHOLE, ROUND_TO_ZERO},

    {"AND", SETS_OPERATION, OPERATION_AND},     {"OR", SETS_OPERATION, OPERATION_OR},
    {"XOR", SETS_OPERATION, OPERATION_XOR},     {"ADD SUM", SETS_OPERATION, OPERATION_ADD},
    {"MIN", SETS_OPERATION, OPERATION_MIN},     {"MAX", SETS_OPERATION, OPERATION_MAX},
    {"INC", SETS_OPERATION, OPERATION_INC},     {"DEC", SETS_OPERATION, OPERATION_DEC},
    {"EXCH", SETS_OPERATION, OPERATION_EXCHANGE}, {"ARRIVE", SETS_OPERATION, OPERATION_ARRIVE},
    {"CAS", SETS_OPERATION, OPERATION_CAS},     {"CAST", SETS_OPERATION, OPERATION_TRY_CAS},

    {"UP", SETS_VARIANT, SHUFFLE_UP},           {"DOWN", SETS_VARIANT, SHUFFLE_DOWN},
    {"BFLY", SETS_VARIANT, SHUFFLE_BFLY},
    {"F4E", SETS_VARIANT, PERMUTE_F4E},         {"B4E", SETS_VARIANT, PERMUTE_B4E},
    {"RC8", SETS_VARIANT, PERMUTE_RC8},         {"ECL", SETS_VARIANT, PERMUTE_ECL},
    {"ECR", SETS_VARIANT, PERMUTE_ECR},         {"RC16", SETS_VARIANT, PERMUTE_RC16},
    {"RSQ RSQ64H", SETS_VARIANT, MUFU_RSQ},     {"SQRT", SETS_VARIANT, MUFU_SQRT},
    {"EX2", SETS_VARIANT, MUFU_EX2},            {"LG2", SETS_VARIANT, MUFU_LG2},
    {"SIN", SETS_VARIANT, MUFU_SIN},            {"COS", SETS_VARIANT, MUFU_COS},
    {"TANH", SETS_VARIANT, MUFU_TANH},
    {"A1T0 ARVCNT", SETS_VARIANT, ARRIVE_A1T0}, {"ART0", SETS_VARIANT, ARRIVE_ART0},
    {"A0TR", SETS_VARIANT, ARRIVE_A0TR},        {"A0TX", SETS_VARIANT, ARRIVE_A0TX},
    {"A0T1", SETS_VARIANT, ARRIVE_A0T1},        {"TRANSCNT", SETS_VARIANT, ARRIVE_PAY_ONE},
    // The byte of P2R, and the matrices of LDSM and STSM.
    {"B1", SETS_VARIANT, 1},  {"B2 2", SETS_VARIANT, 2},  {"B3", SETS_VARIANT, 3},  {"4", SETS_VARIANT, 4},
    // The power of two by which FMUL scales.
    {"M2", SETS_VARIANT, 1},            {"M4", SETS_VARIANT, 2},            {"M8", SETS_VARIANT, 3},
    {"D2", SETS_VARIANT, (uint16_t)-1}, {"D4", SETS_VARIANT, (uint16_t)-2}, {"D8", SETS_VARIANT, (uint16_t)-3},
    // The space that QSPC asks about, and the one that UBLKCP copies from, which it names last.
    {"G", SETS_VARIANT, MEMORY_GLOBAL}, {"S D", SETS_VARIANT, MEMORY_SHARED}, {"L", SETS_VARIANT, MEMORY_LOCAL},

    {"884 8x8x4", SETS_VARIANT, MATRIX_SHAPE(8, 4)},        {"8816", SETS_VARIANT, MATRIX_SHAPE(8, 16)},
    {"8832", SETS_VARIANT, MATRIX_SHAPE(8, 32)},            {"88128", SETS_VARIANT, MATRIX_SHAPE(8, 128)},
    {"1684 16x8x4", SETS_VARIANT, MATRIX_SHAPE(16, 4)},     {"1688 16x8x8", SETS_VARIANT, MATRIX_SHAPE(16, 8)},
    {"16816 16x8x16", SETS_VARIANT, MATRIX_SHAPE(16, 16)},  {"16832", SETS_VARIANT, MATRIX_SHAPE(16, 32)},
    {"16864", SETS_VARIANT, MATRIX_SHAPE(16, 64)},          {"168128", SETS_VARIANT, MATRIX_SHAPE(16, 128)},
    {"168256", SETS_VARIANT, MATRIX_SHAPE(16, 256)},
};

static const struct {
  const char *words;
  Type type;
} types[] = {
    {"U2", {KIND_UNSIGNED, 2, 1}},              {"S2", {KIND_SIGNED, 2, 1}},
    {"U4", {KIND_UNSIGNED, 4, 1}},              {"S4", {KIND_SIGNED, 4, 1}},
    {"U8", {KIND_UNSIGNED, 8, 1}},              {"S8", {KIND_SIGNED, 8, 1}},
    {"U16", {KIND_UNSIGNED, 16, 1}},            {"S16", {KIND_SIGNED, 16, 1}},
    {"U32 32", {KIND_UNSIGNED, 32, 1}},         {"S32", {KIND_SIGNED, 32, 1}},
    {"U64 64", {KIND_UNSIGNED, 64, 1}},         {"S64", {KIND_SIGNED, 64, 1}},
    {"U16x2 16x2", {KIND_UNSIGNED, 16, 2}},     {"S16x2", {KIND_SIGNED, 16, 2}},
    {"128", {KIND_UNSIGNED, 64, 2}},
    {"F16", {KIND_FLOAT, 16, 1}},               {"BF16", {KIND_BFLOAT, 16, 1}},
    {"F16x2", {KIND_FLOAT, 16, 2}},             {"BF16x2 BF16_V2", {KIND_BFLOAT, 16, 2}},
    {"F16x4", {KIND_FLOAT, 16, 4}},             {"BF16x4", {KIND_BFLOAT, 16, 4}},
    {"F16x8", {KIND_FLOAT, 16, 8}},             {"BF16x8", {KIND_BFLOAT, 16, 8}},
    {"F32", {KIND_FLOAT, 32, 1}},               {"F32x2", {KIND_FLOAT, 32, 2}},
    {"F32x4", {KIND_FLOAT, 32, 4}},             {"F64", {KIND_FLOAT, 64, 1}},
    {"TF32", {KIND_TF32, 32, 1}},
    {"E4M3", {KIND_E4M3, 8, 1}},                {"E5M2", {KIND_E5M2, 8, 1}},
};
// clang-format on

// A list with bars ends at a blank.
bool modifiers_list_has(const char *list, char separator, const char *word, size_t length) {
  for (;; list++) {
    const char *start = list;
    while (*list && *list != ' ' && *list != separator) list++;
    if (length && (size_t)(list - start) == length && !memcmp(start, word, length)) return true;
    if (*list != separator) return false;
  }
}

static const char *next_modifier(const char *text) {
  const char *dot = strchr(text, '.');
  return dot ? dot + 1 : NULL;
}

static const char *next_entry(const char *list) {
  list += strcspn(list, " ");
  return list + strspn(list, " ");
}

// Returns a bit for the first entry of the list that has the modifier and is not among `used`; or 0.
static uint32_t find_entry(const char *list, const char *modifier, uint32_t used) {
  for (uint32_t bit = 1; *list; list = next_entry(list), bit <<= 1)
    if (!(used & bit) && modifiers_list_has(list + (*list == '!'), '|', modifier, strcspn(modifier, "."))) return bit;
  return 0;
}

bool modifiers_fit(const char *opcode, const char *list, const char **stray) {
  uint32_t used = 0;
  list += strspn(list, " ");
  for (*stray = next_modifier(opcode); *stray; *stray = next_modifier(*stray)) {
    uint32_t bit = find_entry(list, *stray, used);
    if (!bit) return false;
    used |= bit;
  }
  for (uint32_t bit = 1; *list; list = next_entry(list), bit <<= 1)
    if (*list == '!' && !(used & bit)) return false;
  return true;
}

static void apply(const Meaning *meaning, Op *op) {
  switch (meaning->field) {
  case SETS_SWITCH: op->switches |= meaning->value; break;
  case SETS_COMPARISON: op->comparison |= (uint8_t)meaning->value; break;
  case SETS_ROUNDING: op->rounding = (uint8_t)meaning->value; break;
  case SETS_WHOLE: op->whole = (uint8_t)meaning->value; break;
  case SETS_OPERATION: op->operation = (uint8_t)meaning->value; break;
  case SETS_VARIANT: op->variant = (uint16_t)meaning->value; break;
  }
}

void modifiers_apply(const char *opcode, Op *op) {
  for (const char *word = next_modifier(opcode); word; word = next_modifier(word)) {
    size_t length = strcspn(word, ".");
    for (size_t i = 0; i < LENGTH(meanings); i++)
      if (modifiers_list_has(meanings[i].words, ' ', word, length)) apply(&meanings[i], op);
    for (size_t i = 0; i < LENGTH(types); i++)
      if (modifiers_list_has(types[i].words, ' ', word, length)) op->types[op->types[0].kind ? 1 : 0] = types[i].type;
  }
}
