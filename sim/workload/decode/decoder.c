// A warp's accesses are coalesced as they come. Its steps are worked out when it ends, and not at all if it issued
// what the same warp of the block before did.
// A warp's lines are stored relative to its first, and a block's warps relative to its first. Warps and blocks that
// differ only by where their data lie are then equal, and the store keeps them once.
#include "sim/workload/decode/decoder.h"

#include "sim/base/bits.h"
#include "sim/kernel/async_words.h"
#include "sim/workload/decode/async.h"
#include "sim/workload/decode/block_clusters.h"
#include "sim/workload/decode/spins.h"
#include <string.h>

bool decoder_is_chosen(const Decoder *decoder) { return choice_has(decoder->choice, decoder->launches.count + 1); }

void decoder_begin_launch(Decoder *decoder, const LaunchHeader *header) {
  LaunchState *launch = &decoder->launch;
  *launch = (LaunchState){.header = *header, .code = {.arena = decoder->scratch, .pc_step = header->pc_step}};
  launch->skimmed = !decoder_is_chosen(decoder);
  launch->header.name = arena_printf(decoder->scratch, "%s", header->name);
  launch->streams = arena_alloc(decoder->scratch, header->warps, sizeof *launch->streams);
  launch->known_warps = arena_alloc(decoder->scratch, header->warps, sizeof *launch->known_warps);
}

uint32_t decoder_add_site(Decoder *decoder, const char *label, const Instruction *instruction, uint32_t traits) {
  LaunchState *launch = &decoder->launch;
  if (instruction->result.count || launch->header.names_predicates) traits &= ~(uint32_t)TRAIT_PREDICATE;
  KnownSite *known = VECTOR_ADD(decoder->scratch, launch->code.sites, 1);
  *known = (KnownSite){.instruction = *instruction, .traits = traits};
  known->instruction.label = (uint32_t)launch->labels.count;
  if (traits & TRAIT_UNKNOWN) known->instruction.flags |= FLAG_UNKNOWN;
  if (traits & TRAIT_UNMODELLED) known->instruction.flags |= FLAG_UNMODELLED;
  size_t label_bytes = strlen(label) + 1;
  memcpy(VECTOR_ADD(decoder->scratch, launch->labels, label_bytes), label, label_bytes);
  if (traits & TRAIT_PREDICATE)
    known->instruction.result =
        (Operand){(uint16_t)(REGISTER_PREDICATE + 2 * (launch->predicates_given++ % PREDICATE_COUNT)), 2};
  return (uint32_t)launch->code.sites.count - 1;
}

// The last issue waits for the next, unless the warp has ended.
static void make_steps(Decoder *decoder, bool ended) {
  LaunchState *launch = &decoder->launch;
  TracedIssue *issues = launch->issues.items;
  size_t count = launch->issues.count, ready = count - !ended;
  Step *steps = VECTOR_ADD(decoder->scratch, launch->steps, ready);
  for (size_t i = 0; i < ready; i++)
    steps[i] = guess_step(&launch->code, &launch->history, issues[i], i + 1 < count ? &issues[i + 1] : NULL);
  if (!ended) issues[0] = issues[ready];
  launch->issues.count = !ended;
  spins_forget(launch);
}

static bool check_limits(const LaunchState *launch, Error *error) {
  if (launch->code.sites.count > SITE_LIMIT || launch->code.instructions.count > VARIANT_LIMIT)
    return error_set(error, "the kernel has too many different instructions; up to %d are read", SITE_LIMIT);
  return launch->steps.count + launch->accesses.count <= WARP_WORD_LIMIT ||
         error_set(error, "one warp takes more than %d MiB when decoded", WARP_WORD_LIMIT >> 18);
}

bool decoder_add_issue(Decoder *decoder, uint32_t site, uint32_t mask, uint8_t detail, Error *error) {
  LaunchState *launch = &decoder->launch;
  if (site >= SITE_LIMIT) return check_limits(launch, error);
  if (launch->skimmed) return true;
  *VECTOR_ADD(decoder->scratch, launch->issues, 1) = (TracedIssue){mask, site % SITE_LIMIT, detail};
  if (launch->issues.count < ISSUE_BATCH) return true;
  make_steps(decoder, false);
  return check_limits(launch, error);
}

static Class generic_class(const LaunchHeader *header, Class kind, uint64_t address) {
  MemoryAction action = class_action(kind);
  uint64_t shared_window = header->has_cluster_window ? BLOCK_CLUSTER_LIMIT * WINDOW_BYTES : WINDOW_BYTES;
  if (header->local_base && address - header->local_base < WINDOW_BYTES && action != ACTION_ATOMIC)
    return class_of_access(MEMORY_LOCAL, action);
  if (header->shared_base && address - header->shared_base < shared_window)
    return class_of_access(MEMORY_SHARED, action);
  return kind;
}

// Whether a generic access to shared memory has a lane in another block's.
static bool is_remote(const LaunchState *launch, const Touch *touch) {
  for (uint32_t left = launch->header.has_cluster_window ? touch->mask : 0; left; left &= left - 1) {
    uint64_t address = touch->base + touch->shape->offsets[lowest_bit(left)];
    if ((address - launch->header.shared_base) / WINDOW_BYTES != launch->block_rank) return true;
  }
  return false;
}

static bool add_access(Decoder *decoder, const Touch *touch, Error *error) {
  LaunchState *launch = &decoder->launch;
  if (launch->skimmed) return addresses_skim(&decoder->addresses, touch, error);
  uint32_t *words = VECTOR_ADD(decoder->scratch, launch->accesses, ACCESS_WORD_LIMIT);
  uint32_t count = addresses_coalesce(&decoder->addresses, touch, words, &launch->local_lines, error);
  launch->accesses.count -= ACCESS_WORD_LIMIT - count;
  if (count <= 1) return count == 1;
  if (!launch->shifted) launch->shift = words[1] >> ACCESS_LINE_SHIFT << ACCESS_LINE_SHIFT;
  launch->shifted = true;
  uint32_t stride = access_stride(touch->kind);
  uint32_t end = 1 + access_lines(words[0]) * stride;
  for (uint32_t i = 1; i < end; i += stride) words[i] -= launch->shift;
  return true;
}

static const LaneShape nowhere;

bool decoder_add_shaped(Decoder *decoder, uint32_t site, uint32_t mask, uint64_t base, const LaneShape *shape,
                        Error *error) {
  const KnownSite *known = &decoder->launch.code.sites.items[site];
  Touch touch = {known->instruction.kind, known->instruction.width, shape == &nowhere ? 0 : mask, base, shape};
  if (touch.mask && known->traits & TRAIT_GENERIC)
    touch.kind = generic_class(&decoder->launch.header, touch.kind, base + shape->offsets[lowest_bit(mask)]);
  uint8_t kind = (uint8_t)touch.kind;
  if (known->traits & TRAIT_GENERIC && class_space(touch.kind) == MEMORY_SHARED && is_remote(&decoder->launch, &touch))
    kind |= DETAIL_REMOTE;
  if (known->traits & TRAIT_COUNTS) touch.kind = CLASS_SHARED_STORE;
  if (known->traits & TRAIT_MATRICES) { // eight lanes give the rows, of 16 bytes, of each matrix
    touch.mask &= (uint32_t)((1ULL << 2 * touch.width) - 1);
    touch.width = 16;
  }
  return add_access(decoder, &touch, error) && decoder_add_issue(decoder, site, mask, kind, error);
}

static bool add_listed(Decoder *decoder, uint32_t site, uint32_t mask, const uint64_t *addresses, Error *error) {
  LaneShape shape = {0};
  for (uint32_t left = addresses ? mask : 0; left; left &= left - 1)
    shape.offsets[lowest_bit(left)] = addresses[lowest_bit(left)];
  return decoder_add_shaped(decoder, site, mask, 0, addresses ? &shape : &nowhere, error);
}

bool decoder_add(Decoder *decoder, uint32_t site, uint32_t mask, const uint64_t *addresses, uint64_t immediate,
                 Error *error) {
  LaunchState *launch = &decoder->launch;
  const KnownSite *known = &launch->code.sites.items[site];
  Class kind = known->instruction.kind;
  if (class_has_access(kind)) return add_listed(decoder, site, mask, addresses, error);
  if (class_role(kind) == ROLE_MBARRIER)
    return async_add_mbarrier(decoder, site, &(TracedOperands){.mask = mask}, error);
  if (class_role(kind) == ROLE_BULK_COPY) return async_add_copy(decoder, site, &(TracedCopy){.mask = mask}, error);
  if (known->traits & TRAIT_OPENS_SPIN) spins_open_marker(launch);
  if (known->traits & TRAIT_CLOSES_SPIN) spins_close_marker(launch);
  if (known->traits & (TRAIT_OPENS_SPIN | TRAIT_CLOSES_SPIN)) return true;
  if (kind == CLASS_SET_REGISTERS && mask && spins_is_retry(launch, known->instruction.amount)) return true;
  return decoder_add_issue(decoder, site, mask, (uint8_t)min64(immediate, UINT8_MAX), error);
}

#define SHARE(vector) store_share(&decoder->store, (vector).items, (vector).count * sizeof *(vector).items)

// Returns where the warp's steps are.
static uint64_t store_steps(Decoder *decoder, KnownWarp *known) {
  LaunchState *launch = &decoder->launch;
  size_t count = launch->issues.count, bytes = count * sizeof(TracedIssue);
  bool whole = count && !launch->steps.count;
  if (whole && known->issues.count == count && !memcmp(known->issues.items, launch->issues.items, bytes))
    return known->steps;
  known->issues.count = 0;
  if (whole) memcpy(VECTOR_ADD(decoder->scratch, known->issues, count), launch->issues.items, bytes);
  // Past the limit, the launch is about to be refused.
  if (launch->code.instructions.count <= VARIANT_LIMIT) make_steps(decoder, true);
  *VECTOR_ADD(decoder->scratch, launch->steps, 1) = step_make(STEP_END, 0);
  return known->steps = SHARE(launch->steps) / sizeof(Step);
}

void decoder_end_warp(Decoder *decoder, uint32_t warp) {
  LaunchState *launch = &decoder->launch;
  if (launch->skimmed) return;
  Stream *stream = &launch->streams[warp];
  spins_end_warp(launch);
  stream->steps = store_steps(decoder, &launch->known_warps[warp]);
  stream->accesses = SHARE(launch->accesses) / sizeof(uint32_t);
  stream->shift = launch->shift;
  stream->has_lines = launch->shifted;
  launch->issues.count = launch->steps.count = launch->accesses.count = launch->shift = 0;
  launch->shifted = false;
  launch->history = (WarpHistory){0};
  launch->warps_ended++;
  spins_forget(launch);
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
  if (launch->skimmed) return true;
  if (!check_limits(launch, error)) return false;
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

static uint32_t operand_end(Operand operand) { return (uint32_t)operand.first + operand.count; }

// A tracer has been seen to write nonsense as the number of registers. The code itself shows how many it needs.
static uint32_t registers_in_code(const Code *code) {
  uint32_t end = REGISTER_GENERAL;
  for (size_t i = 0; i < code->instructions.count; i++) {
    const Instruction *instruction = &code->instructions.items[i];
    end = max32(end, operand_end(instruction->result));
    for (uint32_t s = 0; s < SOURCE_LIMIT; s++) end = max32(end, operand_end(instruction->sources[s]));
  }
  return min32(end - REGISTER_GENERAL, HARDWARE_REGISTER_LIMIT);
}

// How many registers the code needs, if the header gives fewer; or else 0. The widths of operands are guesses, so only
// their first registers count. A warp that sets its own number of registers may rightly have more than the header says.
static uint32_t registers_beyond_header(const LaunchState *launch) {
  const LaunchHeader *header = &launch->header;
  uint32_t highest = 0;
  if (!header->registers || !header->has_true_register_numbers) return 0;
  for (size_t i = 0; i < launch->code.instructions.count; i++) {
    const Instruction *instruction = &launch->code.instructions.items[i];
    if (instruction->kind == CLASS_SET_REGISTERS) return 0;
    highest = max32(highest, instruction->result.first);
    for (uint32_t s = 0; s < SOURCE_LIMIT; s++) highest = max32(highest, instruction->sources[s].first);
  }
  return highest >= REGISTER_GENERAL + header->registers ? highest - REGISTER_GENERAL + 1 : 0;
}

static bool add_launch(Decoder *decoder, const StoredLaunch *launch, Error *error) {
  if (decoder->launches.count == LAUNCH_COUNT_LIMIT)
    return error_set(error, "the workload has more than %d launches", LAUNCH_COUNT_LIMIT);
  *VECTOR_ADD(decoder->arena, decoder->launches, 1) = *launch;
  arena_free(decoder->scratch);
  return true;
}

bool decoder_skip_launch(Decoder *decoder, Error *error) {
  return add_launch(decoder, &(StoredLaunch){.name = store_share(&decoder->store, "", 1)}, error);
}

// A launch without instructions keeps its place in the list, as one empty block that fits any machine.
static bool empty_launch(Decoder *decoder, Error *error) {
  const LaunchHeader *header = &decoder->launch.header;
  decoder_begin_launch(decoder, &(LaunchHeader){.name = header->name, .warps = 1, .cuda_stream = header->cuda_stream});
  return decoder_end_block(decoder, error);
}

bool decoder_end_launch(Decoder *decoder, Error *error) {
  LaunchState *launch = &decoder->launch;
  const LaunchHeader *header = &launch->header;
  if (launch->skimmed) return decoder_skip_launch(decoder, error);
  if (!launch->code.instructions.count && !empty_launch(decoder, error)) return false;
  const uint32_t *cluster_order = clusters_order(decoder);
  async_end_launch(launch, cluster_order != NULL);
  VECTOR(StoredInstruction) code = {0};
  for (size_t i = 0; i < launch->code.instructions.count; i++)
    *VECTOR_ADD(decoder->scratch, code, 1) = stored_from_instruction(&launch->code.instructions.items[i]);
  bool is_possible = header->registers <= HARDWARE_REGISTER_LIMIT;
  StoredLaunch stored = {.instruction_count = code.count,
                         .label_bytes = launch->labels.count,
                         .run_count = launch->runs.count,
                         .blocks = launch->blocks,
                         .warps = header->warps,
                         .registers = is_possible ? header->registers : registers_in_code(&launch->code),
                         .shared_bytes = header->shared_bytes,
                         .local_lines = launch->local_lines,
                         .grid_blocks = header->grid_blocks,
                         .cluster_blocks = header->cluster_blocks,
                         .cut_warps = header->cut_warps,
                         .refused_registers = is_possible ? 0 : header->registers,
                         .needed_registers = registers_beyond_header(launch),
                         .cuda_stream = header->cuda_stream};
  stored.name = store_share(&decoder->store, header->name, strlen(header->name) + 1);
  if (header->source_file)
    stored.source_file = store_share(&decoder->store, header->source_file, strlen(header->source_file) + 1);
  stored.instructions = SHARE(code);
  stored.labels = SHARE(launch->labels);
  stored.runs = SHARE(launch->runs);
  if (cluster_order)
    stored.cluster_order = store_share(&decoder->store, cluster_order, launch->blocks * sizeof *cluster_order);
  return add_launch(decoder, &stored, error);
}
