// A trace names only general registers: the first operand as the result, and the others in their order as sources,
// where RZ takes a place too. The decoder guesses the rest. The listing has the true predicates and widths, but the
// model's parameters were fitted to traces, and true dependences made it no more accurate.
#include "sim/workload/emulator/record/sites.h"

#include "sim/kernel/async_words.h"
#include "sim/workload/emulator/code/statement.h"
#include <string.h>

static bool names_register(const Term *term) {
  if (term->kind == TERM_CONSTANT) return term->address.base != ROW_ZERO;
  if (term->kind == TERM_ADDRESS) return term->address.base != ROW_ZERO || term->address.uniform == ROW_ZERO;
  return term->kind == TERM_REGISTER && !term->is_uniform;
}

static Operand operand_of(const Term *term) {
  int64_t row = term->kind == TERM_REGISTER ? term->number : term->address.base;
  return row >= ROW_GENERAL ? (Operand){(uint16_t)(REGISTER_GENERAL + row - ROW_GENERAL), 1} : (Operand){0};
}

static void add_registers(const Statement *statement, const Op *op, Instruction *instruction) {
  const Term *terms = statement->terms;
  bool is_result_late =
      statement->term_count && terms->kind == TERM_PREDICATE && opcode_lists_result_late(statement->opcode);
  bool is_result_first = op->result != ROW_SINK || op->own_form == FORM_sync_block ||
                         op->own_form == FORM_arrive_at_barrier || op->own_form == FORM_reduce_block ||
                         (terms->kind == TERM_REGISTER && terms->number == ROW_ZERO);
  uint32_t count = 0;
  for (uint32_t i = 0; i < statement->term_count; i++) {
    if (!names_register(&terms[i])) continue;
    if (terms[i].kind == TERM_REGISTER && (is_result_late ? i == 1 : i == 0 && is_result_first))
      instruction->result = operand_of(&terms[i]);
    else if (count < PHASE_SOURCE)
      instruction->sources[count++] = operand_of(&terms[i]);
  }
}

static Immediates immediates_of(const Statement *statement) {
  Immediates immediates = {.count = 2};
  for (uint32_t i = 0, count = 0; i < statement->term_count && count < immediates.count; i++)
    if (statement->terms[i].kind == TERM_INTEGER) immediates.values[count++] = (uint64_t)statement->terms[i].number;
  return immediates;
}

static bool is_plain(Class kind, uint32_t traits) {
  return !class_has_access(kind) && !class_has_async_words(kind) &&
         !(traits & (TRAIT_NUMBER_IN_REGISTER | TRAIT_THREADS_IN_REGISTER | TRAIT_AWAITS_COPIES));
}

void sites_announce(Run *run, uint32_t index) {
  const Function *function = run->function;
  const ListedInstruction *listed = &function->listed.items[index];
  const Op *op = &function->ops[index];
  Decoder *decoder = run->recorder->decoder;
  Instruction instruction = {.pc = index * INSTRUCTION_BYTES};
  Statement statement = {0};
  Error unknown; // an instruction that cannot be read has come this far only without lanes
  statement_parse(listed->text, &statement, &unknown);
  add_registers(&statement, op, &instruction);
  uint32_t traits = opcode_decode(statement.opcode, &instruction);
  if (op->own_form == FORM_arrive_at_barrier) instruction.flags |= FLAG_ARRIVE_ONLY;
  if (async_reads_immediates(traits)) async_complete_site(decoder, &instruction, &traits, immediates_of(&statement));
  if (listed->file == function->source_file) instruction.source_line = listed->line;
  RecordedOp *recorded = &run->recorder->ops[index];
  recorded->site = 1 + decoder_add_site(decoder, statement.opcode, &instruction, traits);
  recorded->is_plain = is_plain(instruction.kind, traits);
}
