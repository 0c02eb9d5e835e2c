// The checksum finds damage, and this file finds the rest. It plays each different block as the engine would, and
// allows only what a decoder can have written.
#include "sim/workload/packed/check.h"

#include "sim/base/bits.h"
#include "sim/kernel/async_words.h"
#include "sim/workload/decode/decoder.h"
#include <string.h>

enum { WIDEST_OPERAND = 128, MOST_WORK = 1 << 24, MOST_BOX_BYTES = 1 << 27, KNOWN_BLOCKS = 1 << 12 };
enum {
  KNOWN_FLAGS = FLAG_TAKEN | FLAG_BYPASS_L1 | FLAG_FLOAT | FLAG_UNKNOWN | FLAG_UNMODELLED | FLAG_ARRIVE_ONLY |
                FLAG_REMOTE | FLAG_TENSOR_MAP | FLAG_AFTER_COPIES | FLAG_DROPS | FLAG_RECONVERGES | FLAG_WHOLE_LINE |
                FLAG_CONSTANT
};

bool check_piece(const UncheckedTrace *file, uint64_t offset, uint64_t count, size_t size) {
  return offset % STORE_ALIGNMENT == 0 && offset <= file->size && count <= (file->size - offset) / size;
}

bool check_text(const UncheckedTrace *file, uint64_t offset) {
  return offset < file->size && memchr(file->trace.bytes + offset, 0, min64(file->size - offset, 2 << 20));
}

static bool within(uint64_t value, uint64_t least, uint64_t most) { return value >= least && value <= most; }

static bool check_operand(StoredOperand operand) {
  switch (operand.file) {
  case STORED_NO_OPERAND: return !operand.count && !operand.number;
  case STORED_GENERAL:
    return within(operand.count, 1, WIDEST_OPERAND) &&
           operand.number + operand.count <= REGISTER_LIMIT - REGISTER_GENERAL;
  case STORED_PREDICATE:
  case STORED_GUARD: return operand.count == 1 && operand.number < PREDICATE_COUNT;
  case STORED_COPY_GROUP: return operand.count == 1 && operand.number < COPY_GROUP_COUNT;
  case STORED_WGMMA_GROUP: return operand.count == 1 && operand.number < WGMMA_GROUP_COUNT;
  case STORED_PHASE: return operand.count == 1 && !operand.number;
  default: return false;
  }
}

static bool check_result(StoredOperand result, Class kind) {
  if (kind == CLASS_MBARRIER_CHECK) return check_operand(result) && result.file == STORED_PHASE;
  if (kind == CLASS_WGMMA) return check_operand(result) && result.file == STORED_WGMMA_GROUP;
  if (kind == CLASS_BULK_STORE) return check_operand(result) && result.file == STORED_COPY_GROUP;
  if (kind == CLASS_BULK_LOAD) return check_operand(result) && result.file == STORED_NO_OPERAND;
  switch (result.file) {
  case STORED_PREDICATE: return check_operand(result) && !class_has_access(kind) && !class_has_async_words(kind);
  case STORED_WGMMA_GROUP:
  case STORED_PHASE:
  case STORED_GUARD: return false;
  case STORED_COPY_GROUP: return check_operand(result) && kind == CLASS_GLOBAL_LOAD;
  default: return check_operand(result);
  }
}

static bool check_barrier(const StoredInstruction *instruction, Class kind, const StoredLaunch *launch) {
  if (kind == CLASS_BARRIER) return instruction->barrier < BARRIER_COUNT && instruction->barrier_warps <= launch->warps;
  return !instruction->barrier && !instruction->barrier_warps && !(instruction->flags & FLAG_ARRIVE_ONLY);
}

static bool check_instruction(const UncheckedTrace *file, const StoredLaunch *launch, size_t index) {
  StoredInstruction instruction = stored_instruction_at(&file->trace, launch, index);
  if (instruction.kind >= file->class_count) return false;
  Class kind = file->trace.classes[instruction.kind];
  for (size_t i = 0; i < STORED_SOURCES; i++)
    if (!check_operand(instruction.sources[i])) return false;
  if (kind == CLASS_MBARRIER_CHECK && instruction.sources[PHASE_SOURCE].file != STORED_PHASE) return false;
  return instruction.amount <= MOST_WORK && check_result(instruction.result, kind) &&
         check_barrier(&instruction, kind, launch) && !(instruction.flags & ~KNOWN_FLAGS) &&
         instruction.width <= (class_space(kind) == MEMORY_GLOBAL ? SECTOR_BYTES : 16) &&
         within(instruction.work, 1, MOST_WORK) && instruction.pc < PC_LIMIT && instruction.label < launch->label_bytes;
}

static bool check_runs(const BlockRun *runs, const StoredLaunch *launch) {
  for (uint64_t i = 1; i < launch->run_count; i++)
    if (!within(runs[i].first, runs[i - 1].first + 1ULL, launch->blocks - 1)) return false;
  return runs[0].first == 0;
}

static bool check_code(const UncheckedTrace *file, const StoredLaunch *launch) {
  if (launch->instruction_count > VARIANT_LIMIT ||
      !check_piece(file, launch->instructions, launch->instruction_count, file->trace.instruction_bytes) ||
      !check_piece(file, launch->labels, launch->label_bytes, 1) ||
      (launch->label_bytes && file->trace.bytes[launch->labels + launch->label_bytes - 1]))
    return false;
  for (uint64_t i = 0; i < launch->instruction_count; i++)
    if (!check_instruction(file, launch, i)) return false;
  return true;
}

static bool check_clusters(const UncheckedTrace *file, const StoredLaunch *launch) {
  if (!launch->cluster_order) return true;
  if (!within(launch->cluster_blocks, 2, BLOCK_CLUSTER_LIMIT) || launch->blocks % launch->cluster_blocks ||
      !check_piece(file, launch->cluster_order, launch->blocks, sizeof(uint32_t)))
    return false;
  const uint32_t *order = (const uint32_t *)(file->trace.bytes + launch->cluster_order);
  for (uint64_t i = 0; i < launch->blocks; i++)
    if (order[i] >= launch->blocks) return false;
  return true;
}

bool check_launch(const UncheckedTrace *file, const StoredLaunch *launch) {
  return within(launch->blocks, 1, INT32_MAX) && within(launch->warps, 1, BLOCK_WARP_LIMIT) &&
         launch->registers <= HARDWARE_REGISTER_LIMIT && launch->shared_bytes <= INT32_MAX &&
         launch->local_lines <= WINDOW_BYTES / sizeof(uint32_t) && within(launch->run_count, 1, launch->blocks) &&
         check_text(file, launch->name) && (!launch->source_file || check_text(file, launch->source_file)) &&
         check_code(file, launch) && check_clusters(file, launch) &&
         check_piece(file, launch->runs, launch->run_count, sizeof(BlockRun)) &&
         check_runs((const BlockRun *)(file->trace.bytes + launch->runs), launch);
}

// These tables are never shared, so together they are no larger than the file.
bool check_copies(const UncheckedTrace *file) {
  const StoredTrace *trace = &file->trace;
  uint64_t bytes = 0;
  for (const StoredLaunch *launch = trace->launches; launch < trace->launches + trace->launch_count; launch++) {
    if (!check_piece(file, launch->copies, launch->copy_count, sizeof(HostCopy)) ||
        !check_piece(file, launch->new_pages, launch->new_page_count, sizeof(uint64_t)))
      return false;
    bytes += launch->copy_count * sizeof(HostCopy) + launch->new_page_count * sizeof(uint64_t);
    if (bytes > file->size) return false;
    const HostCopy *copies = (const HostCopy *)(trace->bytes + launch->copies);
    for (uint64_t i = 0; i < launch->copy_count; i++)
      if (!host_copy_is_valid(copies[i])) return false;
  }
  return true;
}

static bool check_line(const uint32_t *access, uint32_t index, Class kind) {
  uint32_t stride = access_stride(kind);
  uint32_t sectors = access_sectors_at(access, stride, index);
  uint32_t detail = stride == 2 ? access_detail_at(access, index) : 0;
  return sectors && !(access_partial(detail) & ~sectors) && access_amount(detail) <= WARP_LANES &&
         (class_action(kind) != ACTION_ATOMIC || access_amount(detail) >= count_bits(sectors));
}

static bool check_regions(const UncheckedTrace *file, const uint32_t *access, Class kind) {
  uint32_t region = access_region(*access);
  if (!region) return true;
  if (!file->has_regions || class_space(kind) != MEMORY_GLOBAL) return false;
  if (region != ACCESS_MIXED_REGIONS) return region < ACCESS_REGION_LIMIT;
  const uint32_t *regions = access + 1 + (size_t)access_lines(*access) * access_stride(kind);
  for (uint32_t i = 0; i < access_lines(*access); i++)
    if (regions[i] >= ACCESS_REGION_LIMIT) return false;
  return true;
}

// Returns its words, or 0 if it is wrong.
static uint32_t check_access(const UncheckedTrace *file, const uint32_t *access, uint64_t room, Class kind) {
  static const uint32_t most_lines[] = {[MEMORY_GLOBAL] = WARP_LANES, [MEMORY_LOCAL] = 4 * WARP_LANES};
  if (!room) return 0;
  uint32_t words = access_words(*access, access_stride(kind));
  if (access_lines(*access) > most_lines[class_space(kind)] || words > room ||
      access_wavefronts(*access) > WARP_LANES || !check_regions(file, access, kind))
    return 0;
  for (uint32_t i = 0; i < access_lines(*access); i++)
    if (!check_line(access, i, kind)) return 0;
  return words;
}

static bool check_use(const MbarrierUse *use, Class kind) {
  if (kind == CLASS_MBARRIER_INIT)
    return within(use->init.count, 1, MBARRIER_COUNT_LIMIT) && use->init.first_phase <= 1;
  if (kind == CLASS_MBARRIER_CHECK) return use->check.parity <= 1;
  return use->arrive.arrivals <= WARP_LANES * MBARRIER_COUNT_LIMIT;
}

static bool check_mbarrier_words(const MbarrierWords *words, Class kind) {
  if (words->count > (kind == CLASS_MBARRIER_CHECK ? 1 : WARP_LANES)) return false;
  for (uint32_t i = 0; i < words->count; i++)
    if (!check_use(&words->uses[i], kind)) return false;
  return true;
}

static bool check_copy_words(const CopyWords *words) {
  for (const CopyBox *box = words->boxes; box < words->boxes + words->box_count; box++)
    if (!box->rows || !box->row_bytes || (uint64_t)box->rows * box->row_bytes > MOST_BOX_BYTES ||
        box_address(box) / LINE_BYTES / ACCESS_LINE_LIMIT >= ACCESS_REGION_LIMIT)
      return false;
  return words->bytes <= MBARRIER_BYTE_LIMIT && !(words->ranks >> BLOCK_CLUSTER_LIMIT);
}

// As check_access.
static uint64_t check_async_words(const uint32_t *words, uint64_t room, Class kind) {
  if (!room || async_word_count(kind, *words) > room) return 0;
  bool is_right = class_role(kind) == ROLE_MBARRIER ? check_mbarrier_words((const MbarrierWords *)words, kind)
                                                    : check_copy_words((const CopyWords *)words);
  return is_right ? async_word_count(kind, *words) : 0;
}

static bool is_shift(uint32_t shift) { return shift % (1 << ACCESS_LINE_SHIFT) == 0; }

static bool check_stream(const UncheckedTrace *file, const Kernel *kernel, const Stream *stream) {
  uint64_t words = file->size / sizeof(Step);
  uint64_t access = stream->accesses;
  if (access > words || !is_shift(stream->shift)) return false;
  for (uint64_t at = stream->steps; at < words; at++) {
    Step step = kernel->steps[at];
    if (step_lanes(step) > WARP_LANES) return step == step_make(STEP_END, 0);
    if (step_index(step) >= kernel->instruction_count) return false;
    Class kind = kernel->instructions[step_index(step)].kind;
    if (!class_has_access(kind) && !class_has_async_words(kind)) continue;
    uint64_t count = class_has_access(kind) ? check_access(file, kernel->accesses + access, words - access, kind)
                                            : check_async_words(kernel->accesses + access, words - access, kind);
    if (!count) return false;
    access += count;
  }
  return false;
}

// A block that has passed.
typedef struct {
  const Instruction *code;
  uint64_t streams;
  uint64_t warps;
} KnownBlock;

static bool check_run(const UncheckedTrace *file, const Kernel *kernel, const BlockRun *run, KnownBlock *known) {
  if (!is_shift(run->shift | run->step)) return false;
  if (known->code == kernel->instructions && known->streams == run->streams && known->warps == kernel->warps)
    return true;
  uint64_t words = file->size / sizeof(Step);
  if (run->streams > words || !check_piece(file, run->streams * sizeof(Step), kernel->warps, sizeof(Stream)))
    return false;
  const Stream *streams = (const Stream *)(kernel->steps + run->streams);
  for (uint32_t warp = 0; warp < kernel->warps; warp++) {
    bool is_repeat = warp && !memcmp(&streams[warp], &streams[warp - 1], sizeof *streams);
    if (!is_repeat && !check_stream(file, kernel, &streams[warp])) return false;
  }
  *known = (KnownBlock){kernel->instructions, run->streams, kernel->warps};
  return true;
}

bool check_program(const UncheckedTrace *file, const Program *program, Arena *scratch) {
  KnownBlock *known = arena_alloc(scratch, KNOWN_BLOCKS, sizeof *known);
  for (const Kernel *kernel = program->launches; kernel < program->launches + program->count; kernel++)
    for (const BlockRun *run = kernel->runs; run < kernel->runs + kernel->run_count; run++)
      if (!check_run(file, kernel, run, &known[mix64(run->streams) % KNOWN_BLOCKS])) return false;
  return true;
}
