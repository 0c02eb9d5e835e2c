// Finds the form of each instruction in forms.def: one with its opcode, whose modifiers and operands fit.
#include "sim/workload/emulator/code/function.h"

#include "sim/base/bits.h"
#include "sim/workload/emulator/code/modifiers.h"
#include "sim/workload/emulator/code/operands.h"
#include <string.h>

typedef struct {
  Form form;
  const char *opcodes;
  const char *operands;
  const char *modifiers;
} FormText;

static const FormText forms[] = {
#define FORM(handler, opcodes, operands, modifiers) {FORM_##handler, opcodes, operands, modifiers},
#define ALSO FORM
#include "sim/workload/emulator/code/forms.def"
#undef ALSO
#undef FORM
};

// Whole mechanisms that the emulator lacks, with the words that their users know.
static const struct {
  const char *opcodes;
  const char *what;
} lacks[] = {
    {"TEX TEXS TLD TLDS TLD4 TLD4S TXD TXQ TXA TMML", "textures"},
    {"SULD SUST SURED SUATOM SUQUERY", "surfaces"},
    {"UTMALDG UTMASTG UTMAREDG UTMAPF UTMACCTL", "tensor maps"},
    {"HGMMA IGMMA QGMMA BGMMA WARPGROUP WARPGROUPSET USETMAXREG", "warpgroups (wgmma)"},
    {"UCGABAR_ARV UCGABAR_WAIT STAS REDAS", "block clusters"},
};

static bool has_opcode(const char *opcodes, const Statement *statement) {
  return modifiers_list_has(opcodes, ' ', statement->opcode, strcspn(statement->opcode, "."));
}

static Op blank_op(const Statement *statement) {
  Op op = {.guard = statement->guard, .result = ROW_SINK, .predicate_results = {PREDICATE_SINK, PREDICATE_SINK}};
  for (size_t i = 0; i < LENGTH(op.sources); i++) op.sources[i].keep = UINT32_MAX;
  return op;
}

static bool refuse_opcode(const Statement *statement, Error *error) {
  for (size_t i = 0; i < LENGTH(lacks); i++)
    if (has_opcode(lacks[i].opcodes, statement)) return error_set(error, "the emulator has no %s", lacks[i].what);
  return error_set(error, "the emulator does not know the instruction %.*s", (int)strcspn(statement->opcode, "."),
                   statement->opcode);
}

// Of the forms that do not fit, the one that fits longest says what is wrong.
static bool find_form(Function *function, uint32_t index, const Statement *statement, Op *op, Error *error) {
  const char *latest_stray = NULL;
  bool knows_opcode = false, knows_modifiers = false, lacks_modifier = false;
  for (uint32_t form = 0; form < LENGTH(forms); form++) {
    const char *stray;
    if (!has_opcode(forms[form].opcodes, statement)) continue;
    knows_opcode = true;
    if (!modifiers_fit(statement->opcode, forms[form].modifiers, &stray)) {
      lacks_modifier |= !stray;
      if (stray && (!latest_stray || stray > latest_stray)) latest_stray = stray;
      continue;
    }
    knows_modifiers = true;
    *op = blank_op(statement);
    op->own_form = (uint16_t)forms[form].form;
    modifiers_apply(statement->opcode, op);
    if (operands_bind(function, index, statement, forms[form].operands, op)) return true;
  }
  if (!knows_opcode) return refuse_opcode(statement, error);
  if (knows_modifiers) return error_set(error, "the emulator does not know %s with such operands", statement->opcode);
  if (lacks_modifier) return error_set(error, "the emulator knows %s only with more modifiers", statement->opcode);
  return error_set(error, "the emulator does not know the modifier .%.*s in %s", (int)strcspn(latest_stray, "."),
                   latest_stray, statement->opcode);
}

static Op translate(Function *function, uint32_t index) {
  Statement statement;
  Error error;
  Op op;
  if (!statement_parse(function->listed.items[index].text, &statement, &error)) {
    for (size_t i = 0; i < LENGTH(lacks); i++)
      if (has_opcode(lacks[i].opcodes, &statement)) refuse_opcode(&statement, &error);
  } else if (find_form(function, index, &statement, &op, &error)) {
    op.form = op_usual_form(&op);
    op.needs_no_lanes = op.own_form == FORM_branch_if_diverged;
    return op;
  }
  op = blank_op(&statement);
  op.refusal = arena_printf(function->arena, "%s", error.message);
  return op;
}

void function_translate(Function *function) {
  enum { CALL_REGISTERS = 14 }; // a call of the host reads them
  uint32_t count = (uint32_t)function->listed.count;
  Op *ops = arena_alloc(function->arena, count + 1, sizeof *ops);
  function->row_count = ROW_GENERAL + CALL_REGISTERS;
  for (uint32_t i = 0; i < count; i++) ops[i] = translate(function, i);
  ops[count] = (Op){.guard = {PREDICATE_TRUE, false}, .refusal = "a warp runs past the end of the code"};
  function->ops = ops;
}
