#include "sim/workload/decode/async.h"

#include "sim/kernel/async_words.h"
#include "sim/workload/decode/spins.h"
#include <stdlib.h>
#include <string.h>

static KnownSite *site_at(Decoder *decoder, uint32_t site) { return &decoder->launch.code.sites.items[site]; }

static const char *label_of(Decoder *decoder, uint32_t site) {
  return decoder->launch.labels.items + site_at(decoder, site)->instruction.label;
}

static void *add_words(Decoder *decoder, size_t bytes) {
  return VECTOR_ADD(decoder->scratch, decoder->launch.accesses, bytes / sizeof(uint32_t));
}

// Returns 0, which means all warps that have not ended, if the barrier is for as many threads as the block has.
static uint16_t barrier_warps(const Decoder *decoder, uint64_t threads) {
  uint64_t warps = divide_up(threads % (UINT16_MAX + 1), WARP_LANES);
  return warps < decoder->launch.header.warps ? (uint16_t)warps : 0;
}

// A tracer that writes one immediate writes the last: the count of threads if there is one, or else the barrier's
// number. So it never gives both, and a barrier for part of a block cannot be modelled.
static void complete_barrier(Decoder *decoder, Instruction *instruction, uint32_t *traits, Immediates immediates) {
  const uint64_t *values = immediates.values;
  bool number_in_register = instruction->result.count;
  bool gives_only_threads = number_in_register || (immediates.count == 1 && values[0] >= BARRIER_COUNT);
  instruction->barrier = gives_only_threads ? 0 : values[0] % BARRIER_COUNT;
  instruction->barrier_warps = barrier_warps(decoder, gives_only_threads ? values[0] : values[1]);
  if (immediates.count < 2) {
    decoder->launch.lacks_barrier_counts = true;
    if (instruction->barrier_warps || instruction->sources[0].count || instruction->flags & FLAG_ARRIVE_ONLY)
      *traits |= TRAIT_UNMODELLED;
    return;
  }
  if (number_in_register) *traits |= TRAIT_NUMBER_IN_REGISTER;
  if (instruction->sources[0].count) *traits |= TRAIT_THREADS_IN_REGISTER;
}

void async_complete_site(Decoder *decoder, Instruction *instruction, uint32_t *traits, Immediates immediates) {
  if (*traits & TRAIT_NAMED_BARRIER) {
    instruction->kind = CLASS_BARRIER;
    complete_barrier(decoder, instruction, traits, immediates);
    if (instruction->result.count) instruction->sources[1] = instruction->result;
    instruction->result = (Operand){0};
  } else if (decoder->launch.header.registers && immediates.values[0] &&
             immediates.values[0] <= HARDWARE_REGISTER_LIMIT + 1) {
    instruction->kind = CLASS_SET_REGISTERS;
    instruction->amount = (uint32_t)immediates.values[0];
  } else {
    *traits |= TRAIT_UNMODELLED; // the trace does not say how many registers the warp has, or wants
  }
}

// One register may hold the barrier's number in its lower half and the count of threads in its upper half.
// A site keeps the count of its first issue.
bool async_add_barrier(Decoder *decoder, uint32_t site, const TracedOperands *operands, Error *error) {
  KnownSite *known = site_at(decoder, site);
  if (!operands->mask) return decoder_add_issue(decoder, site, 0, 0, error);
  if (!operands->has_values) {
    known->instruction.flags |= FLAG_UNMODELLED;
    return decoder_add_issue(decoder, site, operands->mask, 0, error);
  }
  uint32_t lane = lowest_bit(operands->mask);
  bool has_number = known->traits & TRAIT_NUMBER_IN_REGISTER;
  if (known->traits & TRAIT_THREADS_IN_REGISTER && !known->instruction.barrier_warps)
    known->instruction.barrier_warps = barrier_warps(decoder, operands->last_values[lane] >> (has_number ? 16 : 0));
  uint8_t number = has_number ? operands->first_values[lane] % BARRIER_COUNT : 0;
  return decoder_add_issue(decoder, site, operands->mask, number, error);
}

static uint32_t place_of(Decoder *decoder, uint64_t address) {
  uint32_t rank = place_rank((uint32_t)address) % BLOCK_CLUSTER_LIMIT;
  decoder->launch.addressed_ranks |= 1U << rank;
  return place_make(rank == decoder->launch.block_rank ? OWN_RANK : rank, place_offset((uint32_t)address));
}

// The barrier's word holds the count as its distance from 2^20, and the phase in the highest bit.
static MbarrierUse init_use(uint32_t place, uint64_t value) {
  return (MbarrierUse){place, .init = {.count = MBARRIER_COUNT_LIMIT - (uint32_t)(value >> 1) % MBARRIER_COUNT_LIMIT,
                                       .first_phase = (uint32_t)(value >> 63)}};
}

// What one lane adds to a barrier: a fixed amount, and so many times the lane's value.
typedef struct {
  const char *modifier;
  uint32_t arrivals;
  uint32_t arrivals_per_value;
  int32_t bytes;
  int32_t bytes_per_value;
} ArrivalRule;

// In a modifier such as A1T0, the arrivals follow the A and the expected bytes follow the T. Each is 0, 1, or R for the
// lane's value. TX pays that many bytes.
static ArrivalRule arrival_rule(const char *opcode, const KnownSite *known) {
  static const ArrivalRule rules[] = {{"A1T0", 1, 0, 0, 0},     {"ART0", 0, 1, 0, 0}, {"A0TR", 0, 0, 0, 1},
                                      {"A0TX", 0, 0, 0, -1},    {"A0T1", 0, 0, 1, 0}, {"ARVCNT", 1, 0, 0, 0},
                                      {"TRANSCNT", 0, 0, -1, 0}};
  if (known->traits & TRAIT_STORES_REMOTELY) return (ArrivalRule){.bytes = -known->instruction.width};
  for (size_t i = 0; i < LENGTH(rules); i++)
    if (opcode_has_modifier(opcode, rules[i].modifier)) return rules[i];
  return (ArrivalRule){.arrivals = 1, .bytes_per_value = 1};
}

// Lanes that name one barrier become one use. Returns how many there are.
static uint32_t arrival_uses(Decoder *decoder, uint32_t site, const TracedOperands *operands, MbarrierUse *uses) {
  const KnownSite *known = site_at(decoder, site);
  ArrivalRule rule = arrival_rule(label_of(decoder, site), known);
  uint32_t count = 0;
  decoder->launch.lacks_mbarrier_operands |= !operands->has_values && (rule.arrivals_per_value || rule.bytes_per_value);
  for (uint32_t left = operands->mask; left; left &= left - 1) {
    uint32_t lane = lowest_bit(left);
    uint32_t place = place_of(decoder, operands->addresses[lane] >> (known->traits & TRAIT_STORES_REMOTELY ? 32 : 0));
    uint32_t value = operands->has_values ? operands->last_values[lane] % MBARRIER_COUNT_LIMIT : 0;
    uint32_t at = 0;
    while (at < count && uses[at].place != place) at++;
    if (at == count) uses[count++] = (MbarrierUse){.place = place};
    uses[at].arrive.arrivals += rule.arrivals + rule.arrivals_per_value * value;
    uses[at].arrive.bytes += rule.bytes + rule.bytes_per_value * (int32_t)value;
  }
  return count;
}

// Returns how many waits the warp has had at this mbarrier before. A check of the same parity as the one before it
// belongs to the same wait. The map's value holds, from the highest bit down: the warp (31 bits), the number of its
// last wait (32) and that wait's parity (1).
static uint32_t number_wait(Decoder *decoder, uint32_t place, uint32_t parity, bool has_parity) {
  LaunchState *launch = &decoder->launch;
  uint64_t *last = map_slot(decoder->scratch, &launch->waits_by_place, place);
  uint64_t warp = launch->warps_ended % INT32_MAX + 1;
  uint32_t number = *last >> 33 == warp ? (uint32_t)(*last >> 1) + (!has_parity || *last % 2 != parity) : 0;
  *last = warp << 33 | (uint64_t)number << 1 | parity;
  return number;
}

static bool add_uses(Decoder *decoder, uint32_t site, uint32_t mask, const MbarrierUse *uses, uint32_t count,
                     Error *error) {
  MbarrierWords *words = add_words(decoder, sizeof *words + count * sizeof *uses);
  words->count = count;
  memcpy(words->uses, uses, count * sizeof *uses);
  return decoder_add_issue(decoder, site, mask, 0, error);
}

// Of lanes that check different barriers, the lowest counts. The others check again when it has left their loop.
static bool add_check(Decoder *decoder, uint32_t site, const TracedOperands *operands, Error *error) {
  uint32_t lane = lowest_bit(operands->mask);
  uint32_t place = place_make(OWN_RANK, place_offset((uint32_t)operands->addresses[lane]));
  uint32_t parity = operands->has_values ? operands->last_values[lane] >> 31 & 1 : 0;
  if (spins_is_retry(&decoder->launch, (uint64_t)place << 1 | parity)) return true;
  MbarrierUse use = {place, .check = {parity, number_wait(decoder, place, parity, operands->has_values)}};
  return add_uses(decoder, site, operands->mask, &use, 1, error);
}

bool async_add_mbarrier(Decoder *decoder, uint32_t site, const TracedOperands *operands, Error *error) {
  LaunchState *launch = &decoder->launch;
  Class kind = site_at(decoder, site)->instruction.kind;
  MbarrierUse uses[WARP_LANES];
  uint32_t count = 0;
  if (!operands->mask || launch->skimmed) return decoder_add_issue(decoder, site, 0, 0, error);
  if (!operands->has_addresses || (kind != CLASS_MBARRIER_ARRIVE && !operands->has_values))
    launch->lacks_mbarrier_operands = true;
  if (kind == CLASS_MBARRIER_CHECK && operands->has_addresses) return add_check(decoder, site, operands, error);
  spins_forget(launch);
  uint32_t lane = lowest_bit(operands->mask);
  if (kind == CLASS_MBARRIER_ARRIVE && operands->has_addresses) count = arrival_uses(decoder, site, operands, uses);
  if (kind == CLASS_MBARRIER_INIT && operands->has_addresses && operands->has_values)
    uses[count++] =
        init_use(place_make(OWN_RANK, place_offset((uint32_t)operands->addresses[lane])), operands->last_values[lane]);
  return add_uses(decoder, site, operands->mask, uses, count, error);
}

static int compare_runs(const void *first, const void *second) {
  uint64_t a = ((const ByteRun *)first)->address;
  uint64_t b = ((const ByteRun *)second)->address;
  return (a > b) - (a < b);
}

static bool are_in_order(const TracedCopy *copy) {
  for (size_t i = 1; i < copy->run_count; i++)
    if (copy->runs[i].address < copy->runs[i - 1].address) return false;
  return true;
}

// Sorts the runs, and joins those that touch.
static void join_runs(TracedCopy *copy) {
  size_t kept = 0;
  if (!are_in_order(copy)) qsort(copy->runs, copy->run_count, sizeof *copy->runs, compare_runs);
  for (size_t i = 0; i < copy->run_count; i++) {
    ByteRun run = copy->runs[i];
    ByteRun *last = kept ? &copy->runs[kept - 1] : NULL;
    if (last && run.address - last->address <= last->bytes)
      last->bytes = max64(last->bytes, run.address - last->address + run.bytes);
    else
      copy->runs[kept++] = run;
  }
  copy->run_count = kept;
}

// Lengthens the box if the row follows from it.
static bool extend_box(CopyBox *box, uint64_t address, uint32_t bytes) {
  uint64_t distance = address - box_address(box);
  if (bytes != box->row_bytes || distance > UINT32_MAX) return false;
  if (box->rows == 1) box->pitch = (uint32_t)distance;
  if (distance != (uint64_t)box->rows * box->pitch) return false;
  box->rows++;
  return true;
}

// The copy's words start at `start` among the warp's, and end them.
static void add_row(Decoder *decoder, size_t start, uint64_t address, uint32_t bytes) {
  CopyWords *words = (CopyWords *)(decoder->launch.accesses.items + start);
  if (words->box_count && extend_box(&words->boxes[words->box_count - 1], address, bytes)) return;
  words->box_count++;
  CopyBox *box = add_words(decoder, sizeof *box);
  *box = (CopyBox){(uint32_t)address, (uint32_t)(address >> 32), .row_bytes = bytes, .rows = 1};
}

static bool add_run(Decoder *decoder, size_t start, ByteRun run, Error *error) {
  while (run.bytes) {
    uint64_t address = run.address;
    uint32_t bytes = (uint32_t)min64(run.bytes, TRACE_PAGE_BYTES - address % TRACE_PAGE_BYTES);
    if (!addresses_renumber(&decoder->addresses, &address, error)) return false;
    add_row(decoder, start, address, bytes);
    run = (ByteRun){run.address + bytes, run.bytes - bytes};
  }
  return true;
}

static bool pays_mbarrier(const KnownSite *known) {
  return known->instruction.kind == CLASS_BULK_LOAD && !(known->traits & TRAIT_PREFETCHES);
}

static CopyWords copy_header(Decoder *decoder, const KnownSite *known, const TracedCopy *copy) {
  CopyWords words = {.bytes = (uint32_t)copy->bytes, .mbarrier = NO_MBARRIER};
  if (!pays_mbarrier(known)) return words;
  words.mbarrier = place_offset((uint32_t)copy->mbarrier);
  words.ranks = copy->ranks % (1U << BLOCK_CLUSTER_LIMIT);
  decoder->launch.addressed_ranks |= words.ranks;
  uint32_t rank = place_rank(place_of(decoder, copy->mbarrier));
  if (known->traits & TRAIT_STORES_REMOTELY && rank != OWN_RANK) words.ranks = 1U << rank;
  return words;
}

bool async_add_copy(Decoder *decoder, uint32_t site, TracedCopy *copy, Error *error) {
  LaunchState *launch = &decoder->launch;
  KnownSite *known = site_at(decoder, site);
  if (!copy->mask) return decoder_add_issue(decoder, site, 0, 0, error);
  if (copy->bytes > MBARRIER_BYTE_LIMIT)
    return error_set(error, "the copy has more than %d MiB", MBARRIER_BYTE_LIMIT >> 20);
  if (!copy->has_addresses) {
    known->instruction.flags |= FLAG_UNMODELLED;
    launch->lacks_mbarrier_operands |= pays_mbarrier(known);
  }
  size_t start = launch->accesses.count;
  *(CopyWords *)add_words(decoder, sizeof(CopyWords)) = copy_header(decoder, known, copy);
  if (known->traits & TRAIT_STORES_REMOTELY) copy->run_count = 0; // its addresses are not in global memory
  join_runs(copy);
  for (size_t i = 0; i < copy->run_count; i++)
    if (!add_run(decoder, start, copy->runs[i], error)) return false;
  if (launch->skimmed) launch->accesses.count = start;
  return decoder_add_issue(decoder, site, copy->mask, 0, error);
}

static bool lacks_barrier_operands(const Code *code) {
  for (size_t i = 0; i < code->sites.count; i++) {
    const Instruction *instruction = &code->sites.items[i].instruction;
    if (instruction->kind == CLASS_BARRIER && instruction->flags & FLAG_UNMODELLED) return true;
  }
  return false;
}

static bool has_unseen_arrivals(const Code *code) {
  for (size_t i = 0; i < code->sites.count; i++)
    if (code->sites.items[i].traits & TRAIT_ARRIVES_UNSEEN) return true;
  return false;
}

static bool has_class(const Code *code, Class kind) {
  for (size_t i = 0; i < code->instructions.count; i++)
    if (code->instructions.items[i].kind == kind) return true;
  return false;
}

static void make_nop(Instruction *instruction) {
  instruction->kind = CLASS_NOP;
  instruction->barrier_warps = 0;
  instruction->flags = FLAG_UNMODELLED;
}

// If some barriers cannot be told apart, only those at which all warps wait are safe to keep.
static void simplify_barrier(Instruction *instruction) {
  instruction->barrier = 0;
  if (instruction->barrier_warps || instruction->flags & (FLAG_ARRIVE_ONLY | FLAG_UNMODELLED)) make_nop(instruction);
}

// The barrier of an unknown cluster is left with the warps of one block. Even those must not wait at it if a named
// barrier for part of the block may be mistaken for one that awaits them.
static void simplify_cluster_barrier(const LaunchState *launch, Instruction *instruction) {
  instruction->flags |= FLAG_UNMODELLED;
  if (launch->lacks_barrier_counts) make_nop(instruction);
}

void async_end_launch(LaunchState *launch, bool has_whole_clusters) {
  Code *code = &launch->code;
  bool has_broken_clusters = launch->header.cluster_blocks && !has_whole_clusters;
  bool lacks_clusters = has_broken_clusters || !launch->cluster_members.count;
  bool lacks_barriers = lacks_barrier_operands(code);
  bool lacks_checks = has_class(code, CLASS_BULK_LOAD) && !has_class(code, CLASS_MBARRIER_CHECK);
  bool lacks_mbarriers = launch->lacks_mbarrier_operands || has_broken_clusters || lacks_barriers || lacks_checks ||
                         has_unseen_arrivals(code);
  for (size_t i = 0; i < code->instructions.count; i++) {
    Instruction *instruction = &code->instructions.items[i];
    Class kind = instruction->kind;
    if (lacks_barriers && kind == CLASS_BARRIER) simplify_barrier(instruction);
    if (lacks_mbarriers && class_role(kind) == ROLE_MBARRIER) instruction->flags |= FLAG_UNMODELLED;
    if (lacks_clusters && (kind == CLASS_CLUSTER_ARRIVE || kind == CLASS_CLUSTER_WAIT))
      simplify_cluster_barrier(launch, instruction);
  }
}
