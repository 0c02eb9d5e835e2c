// For the tests of Hopper's traces: common lines, and ways to open a trace and to read its issues. A trace is given as
// its lines without their pcs; see `trace_of`.
#pragma once
#include "sim/workload/sass/opcode.h"
#include "tests/sim/engine/async.h"

#define ALL "ffffffff "
#define ONE "00000001 "
#define NO_LANES "00000000 "
#define NEXT_WARP "|\n"
#define EXIT ALL "0 EXIT 0 0 0 0 NoVal\n"
#define BRANCH ALL "0 BRA 0 0 0 0 NoVal\n"
#define ADD ALL "1 R9 FADD 2 R9 R9 0 0 0 NoVal\n"
#define SYNC ALL "0 BAR.SYNC.DEFER_BLOCKING 0 0 0 0 Val\n"
#define OPEN_SPIN ALL "0 REPLAY_START 0 0 0 0\n"
#define CLOSE_SPIN ALL "0 REPLAY_END 0 0 0 0\n"
#define INIT(at) ALL "1 UR63 SYNCS.EXCH.64 2 R0 UR10 8 1 " at " 0 0 0 Val 1 0 1 0 1 7ffff800001ffffe\n" // for 1
#define ARRIVE(at) ONE "1 R255 SYNCS.ARRIVE.TRANS64.A1T0 2 R0 R255 4 2 " at " 0 0 Val 1 0 1 0 1 0\n"
#define EXPECT(at) ONE "1 R255 SYNCS.ARRIVE.TRANS64 2 R0 R6 4 2 " at " 0 0 Val 1 0 1 0 1 00000080\n"
#define CHECK(at, value) ALL "0 SYNCS.PHASECHK.TRANS64.TRYWAIT 2 R0 R4 4 1 " at " 0 0 0 Val 1 0 1 " value "\n"
#define EVEN "00000000"
#define ODD "80000000"
#define LOAD(at, from) ONE "0 UBLKCP.S.G 0 64 " at " 0 128 0 4 " from " 2 64 0 0 NoVal\n"
#define PAUSE ALL "1 R2 LDG.E 1 R4 4 1 0x7f0000100000 0 0 0 NoVal\n" ALL "1 R3 FADD 1 R2 0 0 0 NoVal\n"
#define PRODUCT(rest) ALL "1 R24 HGMMA.64x128x16.F32 1 R24 " rest "\n"
#define TRY CHECK("0x400", EVEN) BRANCH

static const char *const KEYS = "-nregs = 64\n-binary version = 90\n-shmem base_addr = 0x7e0000000000\n";
static Arena texts;

static inline int forget_trace(void **state) {
  arena_free(&texts);
  return forget_kernel(state);
}

static inline const char *header_of(uint32_t grid_blocks, uint32_t warps, const char *keys) {
  return arena_printf(&texts, "-grid dim = (%u,1,1)\n-block dim = (%u,1,1)\n-accelsim tracer version = 6\n%s",
                      grid_blocks, 32 * warps, keys);
}

// Each line gets a pc of its own, and NEXT_WARP parts the warps. `names` are the lines that name the block's cluster.
static inline const char *block_of(const char *names, const char *lines) {
  const char *text = arena_printf(&texts, "#BEGIN_TB\n%s", names);
  char *warps = arena_printf(&texts, "%s", lines);
  uint32_t pc = 0;
  uint32_t number = 0;
  for (char *warp; (warp = strtok_r(warps, "|", &warps)); number++) {
    const char *body = "";
    uint32_t count = 0;
    for (char *line; (line = strtok_r(warp, "\n", &warp)); count++, pc += 16)
      body = arena_printf(&texts, "%s%04x %s\n", body, pc, line);
    text = arena_printf(&texts, "%swarp = %u\ninsts = %u\n%s", text, number, count, body);
  }
  return arena_printf(&texts, "%s#END_TB\n", text);
}

static inline const char *member_of(uint32_t cluster, uint32_t rank, const char *lines) {
  return block_of(arena_printf(&texts, "cluster id = %u,0,0\ncluster rank = %u\n", cluster, rank), lines);
}

static inline const Kernel *open_path(const char *path) {
  forget_kernel(NULL);
  if (!workload_open(&workload, path, &error)) fail_msg("%s", error.message);
  return workload.program.launches;
}

static inline const Kernel *open_text(const char *header, const char *blocks_text) {
  return open_path(scratch_file("kernel-1.traceg", arena_printf(&texts, "%s%s", header, blocks_text)));
}

// One block of four warps, of which the last ones may be empty.
static inline const Kernel *trace_of(const char *lines) {
  return open_text(header_of(1, 4, KEYS), member_of(0, 0, lines));
}

static inline Result run_trace(const Kernel *kernel) { return run(kernel, ASYNC_MACHINE FOUR_SCHEDULERS "sms=4"); }

typedef struct {
  const Instruction *instruction;
  const MbarrierWords *mbarriers;
  const CopyWords *copy;
} Issue;

// An issue of the first warp, or one with no instruction if the warp has ended.
static inline Issue issue_at(const Kernel *kernel, uint32_t block, size_t number) {
  uint32_t shift;
  const Stream *stream = kernel_block(kernel, block, &shift);
  const uint32_t *words = kernel->accesses + stream->accesses;
  for (const Step *step = kernel->steps + stream->steps; step_lanes(*step) != STEP_END; step++) {
    const Instruction *instruction = &kernel->instructions[step_index(*step)];
    if (!number--) return (Issue){instruction, (const MbarrierWords *)words, (const CopyWords *)words};
    if (class_has_access(instruction->kind)) words += access_words(*words, access_stride(instruction->kind));
    if (class_has_async_words(instruction->kind)) words += async_word_count(instruction->kind, *words);
  }
  return (Issue){0};
}

static inline Issue first_of_block(const Kernel *kernel, uint32_t block) {
  Issue issue = issue_at(kernel, block, 0);
  if (!issue.instruction) abort();
  return issue;
}

static inline Issue first_issue(const char *lines) { return first_of_block(trace_of(lines), 0); }

// The classes of the first warp's issues. A * marks one that needs the answer of a check, and a ! an unmodelled one.
static inline const char *classes_of(const Kernel *kernel) {
  const char *text = "";
  const Instruction *instruction;
  for (size_t i = 0; (instruction = issue_at(kernel, 0, i).instruction); i++) {
    bool waits = instruction->sources[PHASE_SOURCE].count && instruction->kind != CLASS_MBARRIER_CHECK;
    text = arena_printf(&texts, "%s%s%s%s%s", text, i ? " " : "", class_names[instruction->kind], waits ? "*" : "",
                        instruction->flags & FLAG_UNMODELLED ? "!" : "");
  }
  return text;
}

#define assert_classes(lines, classes) assert_string_equal(classes_of(trace_of(lines)), classes)

#define TRACE_TEST(name) cmocka_unit_test_teardown(name, forget_trace)
