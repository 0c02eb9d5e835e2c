// Converts between the engine's records and the stored ones, which name a register by its file and its number there.
#include "sim/workload/decode/stored.h"

#include "sim/base/bits.h"
#include "sim/base/map.h"
#include <assert.h>
#include <stdlib.h>
#include <string.h>

static_assert((int)STORED_SOURCES == (int)SOURCE_LIMIT, "further sources go at the end of StoredInstruction");

static bool is_among(uint32_t number, uint32_t first, uint32_t count) { return number - first < count; }

static StoredOperand store_operand(Operand operand) {
  if (!operand.count) return (StoredOperand){STORED_NO_OPERAND, 0, 0};
  if (is_among(operand.first, REGISTER_COPY_GROUP, COPY_GROUP_COUNT))
    return (StoredOperand){STORED_COPY_GROUP, 1, (uint16_t)(operand.first - REGISTER_COPY_GROUP)};
  if (is_among(operand.first, REGISTER_WGMMA_GROUP, WGMMA_GROUP_COUNT))
    return (StoredOperand){STORED_WGMMA_GROUP, 1, (uint16_t)(operand.first - REGISTER_WGMMA_GROUP)};
  if (operand.first == REGISTER_PHASE) return (StoredOperand){STORED_PHASE, 1, 0};
  if (is_among(operand.first, REGISTER_PREDICATE, 2 * PREDICATE_COUNT)) {
    uint32_t offset = operand.first - (uint32_t)REGISTER_PREDICATE;
    return (StoredOperand){offset % 2 ? STORED_GUARD : STORED_PREDICATE, 1, (uint16_t)(offset / 2)};
  }
  assert(operand.first >= REGISTER_GENERAL && operand.count <= UINT8_MAX);
  return (StoredOperand){STORED_GENERAL, (uint8_t)operand.count, (uint16_t)(operand.first - REGISTER_GENERAL)};
}

static Operand load_operand(StoredOperand stored, bool is_result) {
  switch (stored.file) {
  case STORED_GENERAL: return (Operand){(uint16_t)(REGISTER_GENERAL + stored.number), stored.count};
  case STORED_PREDICATE: return (Operand){(uint16_t)(REGISTER_PREDICATE + 2 * stored.number), is_result ? 2 : 1};
  case STORED_GUARD: return (Operand){(uint16_t)(REGISTER_PREDICATE + 2 * stored.number + 1), 1};
  case STORED_COPY_GROUP: return (Operand){(uint16_t)(REGISTER_COPY_GROUP + stored.number), 1};
  case STORED_WGMMA_GROUP: return (Operand){(uint16_t)(REGISTER_WGMMA_GROUP + stored.number), 1};
  case STORED_PHASE: return (Operand){REGISTER_PHASE, 1};
  default: return (Operand){0};
  }
}

StoredInstruction stored_from_instruction(const Instruction *instruction) {
  StoredInstruction stored = {.kind = instruction->kind,
                              .width = instruction->width,
                              .reused = instruction->reused,
                              .barrier = instruction->barrier,
                              .barrier_warps = instruction->barrier_warps,
                              .flags = instruction->flags,
                              .work = instruction->work,
                              .amount = instruction->amount,
                              .pc = instruction->pc,
                              .source_line = instruction->source_line,
                              .label = instruction->label,
                              .result = store_operand(instruction->result)};
  for (size_t i = 0; i < STORED_SOURCES; i++) stored.sources[i] = store_operand(instruction->sources[i]);
  return stored;
}

static Instruction load_instruction(const StoredInstruction *stored, const uint8_t *classes) {
  Instruction instruction = {.kind = classes ? classes[stored->kind] : stored->kind,
                             .width = stored->width,
                             .reused = stored->reused,
                             .barrier = stored->barrier,
                             .barrier_warps = stored->barrier_warps,
                             .flags = stored->flags,
                             .work = stored->work,
                             .amount = stored->amount,
                             .result = load_operand(stored->result, true),
                             .pc = stored->pc,
                             .code_line = 1 + stored->pc / LINE_BYTES,
                             .source_line = stored->source_line,
                             .label = stored->label};
  for (size_t i = 0; i < STORED_SOURCES; i++) instruction.sources[i] = load_operand(stored->sources[i], false);
  return instruction;
}

StoredInstruction stored_instruction_at(const StoredTrace *trace, const StoredLaunch *launch, size_t index) {
  const char *record = trace->bytes + launch->instructions + index * trace->instruction_bytes;
  if (trace->upgrade) return trace->upgrade(record);
  StoredInstruction stored = {0};
  memcpy(&stored, record, trace->instruction_bytes);
  return stored;
}

static uint32_t register_end(const Instruction *instruction) {
  uint32_t end = (uint32_t)instruction->result.first + instruction->result.count;
  for (size_t i = 0; i < SOURCE_LIMIT; i++)
    end = max32(end, (uint32_t)instruction->sources[i].first + instruction->sources[i].count);
  return end;
}

static void load_code(Arena *arena, const StoredTrace *trace, const StoredLaunch *launch, Kernel *kernel) {
  Instruction *code = arena_alloc(arena, launch->instruction_count, sizeof *code);
  kernel->instructions = code;
  kernel->register_end = REGISTER_GENERAL;
  for (size_t i = 0; i < launch->instruction_count; i++) {
    StoredInstruction stored = stored_instruction_at(trace, launch, i);
    code[i] = load_instruction(&stored, trace->classes);
    kernel->register_end = max32(kernel->register_end, register_end(&code[i]));
  }
}

static Kernel load_launch(const char *bytes, const StoredLaunch *launch) {
  return (Kernel){.name = bytes + launch->name,
                  .source_file = launch->source_file ? bytes + launch->source_file : NULL,
                  .blocks = (uint32_t)launch->blocks,
                  .warps = (uint32_t)launch->warps,
                  .registers = (uint32_t)launch->registers,
                  .shared_bytes = (uint32_t)launch->shared_bytes,
                  .local_lines = (uint32_t)launch->local_lines,
                  .cuda_stream = launch->cuda_stream,
                  .instruction_count = (uint32_t)launch->instruction_count,
                  .labels = bytes + launch->labels,
                  .steps = (const Step *)bytes,
                  .runs = (const BlockRun *)(bytes + launch->runs),
                  .run_count = (uint32_t)launch->run_count,
                  .accesses = (const uint32_t *)bytes,
                  .cluster_size = launch->cluster_order ? (uint32_t)launch->cluster_blocks : 0,
                  .cluster_order = launch->cluster_order ? (const uint32_t *)(bytes + launch->cluster_order) : NULL,
                  .grid_blocks = (uint32_t)launch->grid_blocks,
                  .cluster_blocks = (uint32_t)launch->cluster_blocks,
                  .cut_warps = (uint32_t)launch->cut_warps,
                  .refused_registers = (uint32_t)launch->refused_registers,
                  .needed_registers = (uint32_t)launch->needed_registers,
                  .broken_copy_line = (uint32_t)launch->broken_copy_line};
}

// Returns how many the trace has.
static size_t load_copies(Arena *arena, const StoredTrace *trace, Kernel *kernels) {
  size_t count = 0;
  for (size_t i = 0; i < trace->launch_count; i++) count += trace->launches[i].copy_count;
  HostCopy *copies = arena_alloc(arena, count, sizeof *copies);
  for (size_t i = 0; count && i < trace->launch_count; i++) {
    const StoredLaunch *launch = &trace->launches[i];
    kernels[i].copies = memcpy(copies, trace->bytes + launch->copies, launch->copy_count * sizeof *copies);
    kernels[i].copy_count = launch->copy_count;
    copies += launch->copy_count;
  }
  return count;
}

static int compare_pages(const void *first, const void *second) {
  const TracePage *a = first, *b = second;
  return (a->traced > b->traced) - (a->traced < b->traced);
}

static void load_pages(Arena *arena, const StoredTrace *trace, Kernel *kernels, Program *program) {
  VECTOR(TracePage) pages = {0};
  for (size_t i = 0; i < trace->launch_count; i++) {
    const uint64_t *traced = (const uint64_t *)(trace->bytes + trace->launches[i].new_pages);
    for (size_t j = 0; j < trace->launches[i].new_page_count; j++) {
      TracePage page = {.traced = traced[j], .number = pages.count};
      *VECTOR_ADD(arena, pages, 1) = page;
    }
    kernels[i].touched_pages = pages.count;
  }
  if (pages.count) qsort(pages.items, pages.count, sizeof *pages.items, compare_pages);
  program->pages = pages.items;
  program->page_count = program->touched_pages = pages.count;
}

// Launches that share their stored code share its instructions too.
Program stored_program(Arena *arena, Arena *scratch, const StoredTrace *trace) {
  Kernel *kernels = arena_alloc(arena, trace->launch_count, sizeof *kernels);
  Map by_code = {0};
  for (size_t i = 0; i < trace->launch_count; i++) {
    const StoredLaunch *launch = &trace->launches[i];
    Kernel *kernel = &kernels[i];
    *kernel = load_launch(trace->bytes, launch);
    uint64_t *earlier = map_slot(scratch, &by_code, launch->instructions);
    if (*earlier && kernels[*earlier - 1].instruction_count == kernel->instruction_count) {
      kernel->instructions = kernels[*earlier - 1].instructions;
      kernel->register_end = kernels[*earlier - 1].register_end;
    } else {
      load_code(arena, trace, launch, kernel);
      *earlier = i + 1;
    }
  }
  Program program = {.launches = kernels, .count = trace->launch_count};
  if (load_copies(arena, trace, kernels)) load_pages(arena, trace, kernels, &program);
  return program;
}
