// Each guess about a site, and each way of a branch, is a static instruction of its own (a variant of the site), so
// the engine guesses nothing.
// A warp's lines are stored relative to its first, and a block's warps relative to its first. Warps and blocks that
// differ only by where their data lie are then equal, and the store keeps them once.
#include "sim/workload/decode/decoder.h"

#include "sim/base/bits.h"
#include "sim/workload/access.h"
#include "sim/workload/decode/opcode.h"
#include <string.h>

enum { PAGE_BYTES = 2 << 20, PAGE_LIMIT = ACCESS_LINE_LIMIT / (PAGE_BYTES / LINE_BYTES), MOST_REGISTERS = 255 };

void decoder_begin_launch(Decoder *decoder, const LaunchHeader *header) {
  decoder->launch = (LaunchState){.header = *header};
  decoder->launch.header.name = arena_printf(decoder->scratch, "%s", header->name);
  decoder->launch.streams = arena_alloc(decoder->scratch, header->warps, sizeof(Stream));
}

uint32_t decoder_add_site(Decoder *decoder, uint32_t pc, const char *label, const Instruction *instruction,
                          uint32_t traits) {
  LaunchState *launch = &decoder->launch;
  if (instruction->result.count || launch->header.names_predicates) traits &= ~(uint32_t)TRAIT_PREDICATE;
  KnownSite *known = VECTOR_ADD(decoder->scratch, launch->sites, 1);
  *known = (KnownSite){.instruction = *instruction, .traits = traits, .pc = pc};
  known->instruction.code_line = pc / LINE_BYTES + 1;
  known->instruction.label = (uint32_t)launch->labels.count;
  if (traits & TRAIT_UNKNOWN) known->instruction.flags |= FLAG_UNKNOWN;
  if (traits & TRAIT_UNMODELLED) known->instruction.flags |= FLAG_UNMODELLED;
  size_t label_bytes = strlen(label) + 1;
  memcpy(VECTOR_ADD(decoder->scratch, launch->labels, label_bytes), label, label_bytes);
  if (traits & TRAIT_PREDICATE)
    known->instruction.result =
        (Operand){(uint16_t)(REGISTER_PREDICATE + 2 * (launch->predicates_given++ % PREDICATE_COUNT)), 2};
  return (uint32_t)launch->sites.count - 1;
}

static uint32_t find_variant(Decoder *decoder, KnownSite *known, const Instruction *instruction) {
  LaunchState *launch = &decoder->launch;
  for (uint32_t i = known->newest_variant; i; i = launch->older_variants.items[i - 1])
    if (!memcmp(&launch->instructions.items[i - 1], instruction, sizeof *instruction)) return i - 1;
  *VECTOR_ADD(decoder->scratch, launch->instructions, 1) = *instruction;
  *VECTOR_ADD(decoder->scratch, launch->older_variants, 1) = known->newest_variant;
  known->newest_variant = (uint32_t)launch->instructions.count;
  return known->newest_variant - 1;
}

// `next` is NULL at the warp's end.
static void release_last_step(Decoder *decoder, const KnownSite *next) {
  LaunchState *launch = &decoder->launch;
  WarpHistory *history = &launch->history;
  if (!history->begun) return;
  KnownSite *last = &launch->sites.items[launch->last_site];
  if (history->last.kind == CLASS_BRANCH && next && next->pc - last->pc - 1 >= launch->header.pc_step)
    history->last.flags |= FLAG_TAKEN;
  uint32_t index = find_variant(decoder, last, &history->last);
  *VECTOR_ADD(decoder->scratch, launch->steps, 1) = step_make(count_bits(history->last_mask), index);
}

static Class generic_class(const LaunchHeader *header, Class kind, uint64_t address) {
  if (header->shared_base && address - header->shared_base < WINDOW_BYTES)
    return CLASS_SHARED_LOAD + (kind - CLASS_GLOBAL_LOAD);
  if (header->local_base && address - header->local_base < WINDOW_BYTES && kind != CLASS_GLOBAL_ATOMIC)
    return CLASS_LOCAL_LOAD + (kind - CLASS_GLOBAL_LOAD);
  return kind;
}

static bool renumber_pages(Decoder *decoder, uint32_t mask, uint64_t *addresses, Error *error) {
  for (uint64_t page = UINT64_MAX, number = 0; mask; mask &= mask - 1) {
    uint64_t *address = &addresses[lowest_bit(mask)];
    if (*address / PAGE_BYTES != page) {
      uint64_t *slot = map_slot(decoder->arena, &decoder->pages, page = *address / PAGE_BYTES);
      if (!*slot) *slot = decoder->pages.count;
      if (*slot > PAGE_LIMIT) return error_set(error, "the workload touches more than %d pages of 2 MiB", PAGE_LIMIT);
      number = *slot - 1;
    }
    *address = number * PAGE_BYTES + *address % PAGE_BYTES;
  }
  return true;
}

// The stack grows down from the top of its window. Turned round, the offsets are small.
static void turn_stack(LaunchState *launch, uint32_t width, uint32_t mask, uint64_t *addresses) {
  for (; mask; mask &= mask - 1) {
    uint64_t *address = &addresses[lowest_bit(mask)];
    *address = ~*address % WINDOW_BYTES;
    launch->local_lines = max32(launch->local_lines, (uint32_t)(*address | (width - 1)) / 4 + 1);
  }
}

static void append_access(Decoder *decoder, const uint32_t *words, uint32_t count, uint32_t stride) {
  LaunchState *launch = &decoder->launch;
  if (count > 1 && !launch->shifted) launch->shift = words[1] >> ACCESS_LINE_SHIFT << ACCESS_LINE_SHIFT;
  launch->shifted |= count > 1;
  uint32_t *stored = memcpy(VECTOR_ADD(decoder->scratch, launch->accesses, count), words, count * sizeof *words);
  for (uint32_t i = 1; i < count; i += stride) stored[i] -= launch->shift;
}

static bool add_access(Decoder *decoder, uint32_t traits, uint32_t mask, uint64_t *addresses, Error *error) {
  Instruction *instruction = &decoder->launch.history.last;
  uint32_t words[ACCESS_WORD_LIMIT], width = instruction->width;
  if (mask && traits & TRAIT_GENERIC)
    instruction->kind = (uint8_t)generic_class(&decoder->launch.header, instruction->kind, addresses[lowest_bit(mask)]);
  if (traits & TRAIT_MATRICES) { // eight lanes give the rows, of 16 bytes, of each matrix
    mask &= (uint32_t)((1ULL << 2 * width) - 1);
    width = 16;
  }
  Class kind = traits & TRAIT_COUNTS ? CLASS_SHARED_STORE : instruction->kind;
  if (kind >= CLASS_LOCAL_LOAD)
    turn_stack(&decoder->launch, width, mask, addresses);
  else if (kind >= CLASS_GLOBAL_LOAD && !renumber_pages(decoder, mask, addresses, error))
    return false;
  append_access(decoder, words, access_coalesce(kind, width, mask, addresses, words), access_stride(kind));
  return true;
}

bool decoder_add(Decoder *decoder, uint32_t site, uint32_t mask, uint64_t *addresses, uint64_t immediate,
                 Error *error) {
  LaunchState *launch = &decoder->launch;
  const KnownSite *known = &launch->sites.items[site];
  if (launch->instructions.count + 2 >= STEP_INDEX_LIMIT)
    return error_set(error, "the kernel has more than %d different instructions", STEP_INDEX_LIMIT);
  release_last_step(decoder, known);
  guess_instruction(&launch->history, &known->instruction, known->traits, mask, immediate);
  launch->last_site = site;
  return !class_has_access(known->instruction.kind) ||
         add_access(decoder, known->traits, addresses ? mask : 0, addresses, error);
}

#define SHARE(vector) store_share(&decoder->store, (vector).items, (vector).count * sizeof *(vector).items)

void decoder_end_warp(Decoder *decoder, uint32_t warp) {
  LaunchState *launch = &decoder->launch;
  release_last_step(decoder, NULL);
  *VECTOR_ADD(decoder->scratch, launch->steps, 1) = step_make(STEP_END, 0);
  Stream *stream = &launch->streams[warp];
  stream->steps = SHARE(launch->steps) / sizeof(Step);
  stream->accesses = SHARE(launch->accesses) / sizeof(uint32_t);
  stream->shift = launch->shift;
  stream->has_lines = launch->shifted;
  launch->steps.count = launch->accesses.count = launch->shift = 0;
  launch->shifted = false;
  launch->history = (WarpHistory){0};
}

// Lengthens the last run, if the block follows from it.
static bool extend_run(LaunchState *launch, const BlockRun *block) {
  BlockRun *run = launch->runs.count ? &launch->runs.items[launch->runs.count - 1] : NULL;
  if (!run || run->streams != block->streams) return false;
  if (block->first == run->first + 1) run->step = block->shift - run->shift;
  return block->shift == run->shift + (block->first - run->first) * run->step;
}

bool decoder_end_block(Decoder *decoder, Error *error) {
  LaunchState *launch = &decoder->launch;
  Stream *streams = launch->streams;
  if (launch->blocks == INT32_MAX) return error_set(error, "the launch has more than %d blocks", INT32_MAX);
  BlockRun block = {.first = launch->blocks++};
  for (uint32_t warp = launch->header.warps; warp--;)
    if (streams[warp].has_lines) block.shift = streams[warp].shift;
  for (uint32_t warp = 0; warp < launch->header.warps; warp++) {
    if (!streams[warp].steps) decoder_end_warp(decoder, warp); // no piece lies at the store's start
    if (streams[warp].has_lines) streams[warp].shift -= block.shift;
  }
  block.streams = store_share(&decoder->store, streams, launch->header.warps * sizeof *streams) / sizeof(Step);
  memset(streams, 0, launch->header.warps * sizeof *streams);
  if (!extend_run(launch, &block)) *VECTOR_ADD(decoder->scratch, launch->runs, 1) = block;
  return !decoder->store.failure || error_set(error, "writing failed: %s", strerror(decoder->store.failure));
}

// A tracer has been seen to write nonsense as the number of registers. The code itself shows how many it needs.
static uint32_t needed_registers(const LaunchState *launch) {
  if (launch->header.registers <= MOST_REGISTERS) return launch->header.registers;
  uint32_t end = REGISTER_GENERAL;
  for (size_t i = 0; i < launch->instructions.count; i++)
    for (uint32_t s = 0; s <= SOURCE_LIMIT; s++) {
      Operand operand = s ? launch->instructions.items[i].sources[s - 1] : launch->instructions.items[i].result;
      end = max32(end, (uint32_t)operand.first + operand.count);
    }
  return min32(end - REGISTER_GENERAL, MOST_REGISTERS);
}

bool decoder_end_launch(Decoder *decoder, Error *error) {
  const LaunchState *launch = &decoder->launch;
  const LaunchHeader *header = &launch->header;
  if (!launch->instructions.count) return error_set(error, "the trace holds no instructions");
  VECTOR(StoredInstruction) code = {0};
  for (size_t i = 0; i < launch->instructions.count; i++)
    *VECTOR_ADD(decoder->scratch, code, 1) = stored_instruction(&launch->instructions.items[i]);
  StoredLaunch stored = {.instruction_count = code.count,
                         .label_bytes = launch->labels.count,
                         .run_count = launch->runs.count,
                         .blocks = launch->blocks,
                         .warps = header->warps,
                         .registers = needed_registers(launch),
                         .shared_bytes = header->shared_bytes,
                         .local_lines = launch->local_lines,
                         .grid_blocks = header->grid_blocks,
                         .cluster_blocks = header->cluster_blocks,
                         .block_limit = header->block_limit};
  stored.name = store_share(&decoder->store, header->name, strlen(header->name) + 1);
  stored.instructions = SHARE(code);
  stored.labels = SHARE(launch->labels);
  stored.runs = SHARE(launch->runs);
  *VECTOR_ADD(decoder->arena, decoder->launches, 1) = stored;
  arena_free(decoder->scratch);
  return true;
}
