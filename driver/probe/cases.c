#include "driver/probe/cases.h"

#include "sim/base/bits.h"
#include <inttypes.h>

enum {
  KIB = 1 << 10,
  MIB = 1 << 20,
  ARRAYS = 4,                     // as cuda/main.cu allocates them
  OTHER_MIB = 32,                 // which it needs besides
  LARGEST_ARRAY_MIB = 1024,       // as the twins declare them
  WIDE_TRIP_BYTES = 32 * 4 * 512, // what a block of `traffic` moves in a trip with WIDE
  STREAM_TRIPS = 10,
};

#define WIDE "width=16 stride=16 step=512"

typedef struct {
  Arena *arena;
  const Device *device;
  Cases *cases;
  const char *family;
} Chooser;

static void add(const Chooser *chooser, const char *name, const char *kernel, const char *settings) {
  *VECTOR_ADD(chooser->arena, chooser->cases->list, 1) =
      (Case){.family = chooser->family, .name = name, .kernel = kernel, .settings = settings};
}

#define ADD(chooser, name, kernel, ...) add(chooser, name, kernel, arena_printf((chooser)->arena, __VA_ARGS__))

static int64_t trips_for(int64_t bytes, int64_t trip_bytes) { return (bytes + trip_bytes - 1) / trip_bytes; }

static void add_units(Chooser *chooser) {
  static const char *const units[] = {"fp32", "int", "imul", "fp16", "fp64", "sfu", "shuffle"};
  chooser->family = "units";
  for (size_t i = 0; i < LENGTH(units); i++) {
    ADD(chooser, arena_printf(chooser->arena, "%s_latency", units[i]), "arithmetic", "op=%s warps=1 ilp=1 trips=128",
        units[i]);
    ADD(chooser, arena_printf(chooser->arena, "%s_rate", units[i]), "arithmetic", "op=%s warps=16 trips=64", units[i]);
  }
  const char *shape = chooser->device->sm < 80 ? "f16_k8" : "f16";
  ADD(chooser, "tensor_latency", "mma", "op=%s warps=1 ilp=1 trips=128", shape);
  ADD(chooser, "tensor_rate", "mma", "op=%s warps=16 trips=128", shape);
}

static void add_l1_and_shared(Chooser *chooser) {
  chooser->family = "shared";
  add(chooser, "latency", "latency", "op=shared_load warps=1");
  add(chooser, "latency_conflict_8", "latency", "op=shared_load warps=1 stride=32");
  add(chooser, "rate", "rate", "op=shared_load");
  add(chooser, "rate_wide", "rate", "op=shared_load width=16 stride=16 trips=64");
  chooser->family = "l1";
  add(chooser, "latency", "latency", "op=l1_load warps=1");
  add(chooser, "latency_32_lines", "latency", "op=l1_load warps=1 stride=128 trips=128");
  add(chooser, "rate_wide", "rate", "op=l1_load width=16 stride=16 trips=64");
}

static void add_blocks(Chooser *chooser) {
  const Device *device = chooser->device;
  chooser->family = "sync";
  add(chooser, "barrier_8_warps", "sync", "op=barriers warps=8 trips=128");
  add(chooser, "barrier_32_warps", "sync", "op=barriers warps=32 trips=64");
  chooser->family = "blocks";
  ADD(chooser, "short_1_resident", "turnover", "op=brief warps=8 trips=2 blocks=%" PRId64 " shared_bytes=%" PRId64,
      48 * device->sms, device->shared_bytes_per_block);
}

// The footprint is a power of two that stays in L2, also if each half of it keeps a copy.
static void add_l2(Chooser *chooser) {
  int64_t sms = chooser->device->sms, kib = 16;
  while (2 * kib * KIB <= chooser->device->l2_bytes / 4) kib *= 2;
  const char *warm = arena_printf(chooser->arena, "footprint_kib=%" PRId64 " warmup=1", kib);
  chooser->family = "l2";
  ADD(chooser, "latency", "traffic", "op=read_l2 warps=1 ilp=1 active=1 step=640 %s", warm);
  ADD(chooser, "latency_4_warps", "traffic", "op=read_l2 warps=4 ilp=1 %s", warm);
  ADD(chooser, "read_1_sm", "traffic", "op=read_l2 trips=64 " WIDE " %s", warm);
  ADD(chooser, "read", "traffic", "op=read_l2 blocks=%" PRId64 " trips=12 " WIDE " %s", sms, warm);
  ADD(chooser, "write_1_sm", "traffic", "op=write trips=32 " WIDE " %s", warm);
  ADD(chooser, "write", "traffic", "op=write blocks=%" PRId64 " trips=8 " WIDE " footprint_kib=%" PRId64, sms, kib);
  chooser->family = "atomics";
  ADD(chooser, "latency", "traffic", "op=atom warps=1 ilp=1 active=1 step=640 %s", warm);
  add(chooser, "one_word", "traffic", "op=red step=0 stride=0 trips=16 warmup=1");
  add(chooser, "one_word_float", "traffic", "op=red_float step=0 stride=0 trips=8 warmup=1");
}

// L2 is flushed before a case, so reads need not pass its size. Writes must, or they would stay there.
static void add_dram(Chooser *chooser) {
  Cases *cases = chooser->cases;
  const Device *device = chooser->device;
  int64_t sms = device->sms, copying_blocks = sms * (device->threads_per_sm / 256);
  chooser->family = "dram";
  add(chooser, "latency", "traffic", "op=read warps=1 ilp=1 active=1 step=4224 trips=512");
  ADD(chooser, "read_4_warps", "traffic", "op=read blocks=%" PRId64 " warps=4 ilp=1 trips=48", sms);
  ADD(chooser, "read_16_warps", "traffic", "op=read blocks=%" PRId64 " warps=16 trips=24", sms);
  ADD(chooser, "read_32_warps", "traffic", "op=read blocks=%" PRId64 " trips=24", sms);
  cases->stream = cases->list.count;
  cases->stream_bytes = sms * STREAM_TRIPS * WIDE_TRIP_BYTES;
  ADD(chooser, "read_wide", "traffic", "op=read blocks=%" PRId64 " trips=%d " WIDE, sms, STREAM_TRIPS);
  ADD(chooser, "gather", "scatter", "op=read blocks=%" PRId64 " warps=16 trips=2 footprint_kib=%" PRId64, sms,
      cases->array_mib * KIB);
  ADD(chooser, "copy", "copy", "blocks=%" PRId64 " warps=8 trips=%" PRId64, copying_blocks,
      trips_for(device->l2_bytes + sms * 128 * KIB, copying_blocks * 256 * 16));
}

// An array holds the longest stream, and is large enough that reading it flushes L2.
static bool size_arrays(const Device *device, Cases *cases, Error *error) {
  int64_t least_bytes = 3 * device->l2_bytes + device->sms * STREAM_TRIPS * WIDE_TRIP_BYTES;
  for (cases->array_mib = 32; cases->array_mib * MIB < least_bytes;) cases->array_mib *= 2;
  if (cases->array_mib > LARGEST_ARRAY_MIB)
    return error_set(error, "the %.100s is too large for the microbenchmarks' arrays", device->name);
  int64_t needed_mib = ARRAYS * cases->array_mib + OTHER_MIB;
  return needed_mib <= device->free_mib ||
         error_set(error, "the microbenchmarks need %" PRId64 " MiB, and the %.100s has %" PRId64 " MiB free",
                   needed_mib, device->name, device->free_mib);
}

bool cases_choose(Arena *arena, const Device *device, Cases *cases, Error *error) {
  Chooser chooser = {.arena = arena, .device = device, .cases = cases};
  *cases = (Cases){0};
  if (!size_arrays(device, cases, error)) return false;
  add_units(&chooser);
  add_l1_and_shared(&chooser);
  add_blocks(&chooser);
  add_l2(&chooser);
  add_dram(&chooser);
  return true;
}
