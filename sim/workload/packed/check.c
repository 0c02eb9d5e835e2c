// The checksum finds damage; this finds the rest. It plays each different block as the engine would, and allows only
// what a decoder can have written.
#include "sim/workload/packed/check.h"

#include "sim/base/bits.h"
#include "sim/workload/decode/decoder.h"
#include <string.h>

enum { MOST_REGISTERS = 255, WIDEST_OPERAND = 128, MOST_WORK = 1 << 24, KNOWN_BLOCKS = 1 << 12 };
enum { KNOWN_FLAGS = FLAG_TAKEN | FLAG_BYPASS_L1 | FLAG_FLOAT | FLAG_UNKNOWN | FLAG_UNMODELLED };

bool check_piece(const Extent *extent, uint64_t offset, uint64_t count, size_t size) {
  return offset % STORE_ALIGNMENT == 0 && offset <= extent->size && count <= (extent->size - offset) / size;
}

bool check_text(const Extent *extent, uint64_t offset) {
  return offset < extent->size && memchr(extent->bytes + offset, 0, min64(extent->size - offset, 2 << 20));
}

static bool within(uint64_t value, uint64_t least, uint64_t most) { return value >= least && value <= most; }

static bool check_operand(uint32_t first, uint32_t count, bool is_result, Class kind) {
  if (!count) return !first;
  if (first >= REGISTER_GENERAL) return count <= WIDEST_OPERAND && first + count <= REGISTER_LIMIT;
  if (!within(first, REGISTER_PREDICATE, REGISTER_SINK - 1)) return false;
  if (!is_result) return count == 1;
  if (first >= REGISTER_COPY_GROUP) return count == 1 && kind == CLASS_GLOBAL_LOAD;
  return count == 2 && (first - REGISTER_PREDICATE) % 2 == 0 && !class_has_access(kind);
}

static bool check_instruction(const Extent *extent, const StoredInstruction *instruction, uint64_t label_bytes) {
  if (instruction->kind >= extent->class_count) return false;
  Class kind = extent->classes[instruction->kind];
  for (size_t i = 0; i < LENGTH(instruction->operands); i++)
    if (!check_operand(instruction->operands[i][0], instruction->operands[i][1], i == 0, kind)) return false;
  return !(instruction->flags & ~KNOWN_FLAGS) && instruction->width <= 16 && within(instruction->work, 1, MOST_WORK) &&
         within(instruction->code_line, 1, PC_LIMIT / LINE_BYTES) && instruction->label < label_bytes;
}

static bool check_runs(const BlockRun *runs, const StoredLaunch *launch) {
  for (uint64_t i = 1; i < launch->run_count; i++)
    if (!within(runs[i].first, runs[i - 1].first + 1ULL, launch->blocks - 1)) return false;
  return runs[0].first == 0;
}

bool check_launch(const Extent *extent, const StoredLaunch *launch) {
  if (!within(launch->blocks, 1, INT32_MAX) || !within(launch->warps, 1, BLOCK_WARP_LIMIT) ||
      launch->registers > MOST_REGISTERS || launch->shared_bytes > INT32_MAX ||
      launch->local_lines > WINDOW_BYTES / sizeof(uint32_t) || !within(launch->run_count, 1, launch->blocks) ||
      !within(launch->instruction_count, 1, VARIANT_LIMIT) || !launch->label_bytes)
    return false;
  if (!check_text(extent, launch->name) || !check_piece(extent, launch->labels, launch->label_bytes, 1) ||
      extent->bytes[launch->labels + launch->label_bytes - 1] ||
      !check_piece(extent, launch->instructions, launch->instruction_count, sizeof(StoredInstruction)) ||
      !check_piece(extent, launch->runs, launch->run_count, sizeof(BlockRun)))
    return false;
  const StoredInstruction *code = (const StoredInstruction *)(extent->bytes + launch->instructions);
  for (uint64_t i = 0; i < launch->instruction_count; i++)
    if (!check_instruction(extent, &code[i], launch->label_bytes)) return false;
  return check_runs((const BlockRun *)(extent->bytes + launch->runs), launch);
}

// Returns its words, or 0 if it is wrong.
static uint32_t check_access(const uint32_t *access, uint64_t room, Class kind) {
  if (!room) return 0;
  uint32_t lines = access_lines(*access), stride = access_stride(kind), words = 1 + lines * stride;
  uint32_t most = kind >= CLASS_LOCAL_LOAD ? 4 * WARP_LANES : kind >= CLASS_GLOBAL_LOAD ? WARP_LANES : 0;
  if (lines > most || words > room || access_wavefronts(*access) > WARP_LANES) return 0;
  for (uint32_t i = 1; i < words; i += stride) {
    uint32_t sectors = access[i] % (1 << ACCESS_LINE_SHIFT), detail = stride == 2 ? access[i + 1] : 0;
    if (!sectors || access_partial(detail) & ~sectors || access_amount(detail) > WARP_LANES) return 0;
    if (kind == CLASS_GLOBAL_ATOMIC && access_amount(detail) < count_bits(sectors)) return 0;
  }
  return words;
}

static bool is_shift(uint32_t shift) { return shift % (1 << ACCESS_LINE_SHIFT) == 0; }

static bool check_stream(const Kernel *kernel, const Stream *stream, uint64_t words) {
  uint64_t access = stream->accesses;
  if (access > words || !is_shift(stream->shift)) return false;
  for (uint64_t at = stream->steps; at < words; at++) {
    Step step = kernel->steps[at];
    if (step_lanes(step) > WARP_LANES) return step == step_make(STEP_END, 0);
    if (step_index(step) >= kernel->instruction_count) return false;
    Class kind = kernel->instructions[step_index(step)].kind;
    if (!class_has_access(kind)) continue;
    uint32_t count = check_access(kernel->accesses + access, words - access, kind);
    if (!count) return false;
    access += count;
  }
  return false;
}

// A block that has passed.
typedef struct {
  const Instruction *code;
  uint64_t streams, warps;
} KnownBlock;

static bool check_run(const Extent *extent, const Kernel *kernel, const BlockRun *run, KnownBlock *known) {
  if (!is_shift(run->shift | run->step)) return false;
  if (known->code == kernel->instructions && known->streams == run->streams && known->warps == kernel->warps)
    return true;
  uint64_t words = extent->size / sizeof(Step);
  if (run->streams > words || !check_piece(extent, run->streams * sizeof(Step), kernel->warps, sizeof(Stream)))
    return false;
  const Stream *streams = (const Stream *)(kernel->steps + run->streams);
  for (uint32_t warp = 0; warp < kernel->warps; warp++) {
    bool is_repeat = warp && !memcmp(&streams[warp], &streams[warp - 1], sizeof *streams);
    if (!is_repeat && !check_stream(kernel, &streams[warp], words)) return false;
  }
  *known = (KnownBlock){kernel->instructions, run->streams, kernel->warps};
  return true;
}

bool check_program(const Extent *extent, const Program *program, Arena *scratch) {
  KnownBlock *known = arena_alloc(scratch, KNOWN_BLOCKS, sizeof *known);
  for (const Kernel *kernel = program->launches; kernel < program->launches + program->count; kernel++)
    for (const BlockRun *run = kernel->runs; run < kernel->runs + kernel->run_count; run++)
      if (!check_run(extent, kernel, run, &known[mix64(run->streams) % KNOWN_BLOCKS])) return false;
  return true;
}
