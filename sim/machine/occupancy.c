// Each resource allows some number of blocks, rounded as NVIDIA's occupancy calculator rounds, and the least decides.
// Where L1 and shared memory are one array, the blocks that fit then decide how much of it is left as cache.
// Any size of any resource is valid: more of one never makes fewer blocks fit.
#include "sim/machine/occupancy.h"

#include "sim/base/bits.h"
#include "sim/kernel/kernel.h"

enum { KIB = 1024, CARVEOUT_STEPS = 8 };

const char *const limit_words[] = {"threads", "blocks", "registers", "shared", NULL};

static uint64_t warp_registers(const Machine *machine, uint32_t registers) {
  return round_up((uint64_t)registers * WARP_LANES, (uint64_t)machine->register_unit);
}

// A block is checked as if it took the same room in every part of the register file.
static uint64_t block_registers(const Machine *machine, uint32_t warps, uint32_t registers) {
  return round_up(warps, (uint64_t)machine->register_partitions) * warp_registers(machine, registers);
}

static uint64_t block_register_room(const Machine *machine) {
  uint64_t file = (uint64_t)machine->registers_per_sm;
  return machine->registers_per_block ? min64(file, (uint64_t)machine->registers_per_block) : file;
}

static uint32_t blocks_by_registers(const Machine *machine, uint32_t warps, uint32_t registers) {
  if (!registers) return UINT32_MAX;
  if (registers > machine->max_registers_per_thread) return 0;
  if (block_registers(machine, warps, registers) > block_register_room(machine)) return 0;
  uint64_t parts = (uint64_t)machine->register_partitions;
  return (uint32_t)((uint64_t)machine->registers_per_sm / parts / warp_registers(machine, registers) * parts / warps);
}

// The driver's reserve is left out for a block without shared memory. On no real GPU does the reserve alone limit
// occupancy, and so a sweep down to no shared memory, or no L1, still runs such a kernel.
static uint64_t block_shared_bytes(const Machine *machine, uint32_t shared_bytes) {
  if (!shared_bytes) return 0;
  return round_up(shared_bytes + (uint64_t)machine->shared_reserved_bytes, (uint64_t)machine->shared_unit_bytes);
}

// The most shared memory that an SM can have, and the parameter that says so.
static uint64_t shared_room_bytes(const Machine *machine, const char **param) {
  int64_t kib = machine->shared_kib;
  *param = "shared_kib";
  if (machine->l1_unified && machine->l1_kib < kib) {
    kib = machine->l1_kib;
    *param = "l1_kib";
  }
  if (machine->l1_unified && machine->carveout_kib && machine->carveout_kib < kib) {
    kib = machine->carveout_kib;
    *param = "carveout_kib";
  }
  return (uint64_t)kib * KIB;
}

// An H100's driver sets aside about twice what the resident blocks need, in whole steps and one at least.
// That margin takes at most half of what the blocks leave, so that a small array keeps a cache.
static uint32_t cache_kib(const Machine *machine, uint64_t needed_bytes, uint64_t room_bytes) {
  if (!machine->l1_unified || !machine->l1_kib) return (uint32_t)machine->l1_kib;
  uint64_t array = (uint64_t)machine->l1_kib * KIB;
  uint64_t carveout = (uint64_t)machine->carveout_kib * KIB;
  if (!carveout) {
    uint64_t step = machine->carveout_step_kib ? (uint64_t)machine->carveout_step_kib * KIB : array / CARVEOUT_STEPS;
    uint64_t wanted = round_up(max64(2 * needed_bytes, 1), step);
    carveout = min64(min64(wanted, (array + needed_bytes) / 2), room_bytes);
  }
  return (uint32_t)((array - min64(carveout, array)) / KIB);
}

static void explain_registers(const Machine *machine, uint32_t warps, uint32_t registers, Error *why) {
  uint64_t room = block_register_room(machine);
  if (registers > machine->max_registers_per_thread)
    error_format(why, "a thread needs %u registers, but max_registers_per_thread is %ld", registers,
                 (long)machine->max_registers_per_thread);
  else
    error_format(why, "a block of %u warps with %u registers a thread needs %lu registers, but %s is %lu", warps,
                 registers, (unsigned long)block_registers(machine, warps, registers),
                 room < (uint64_t)machine->registers_per_sm ? "registers_per_block" : "registers_per_sm",
                 (unsigned long)room);
}

Occupancy occupancy_compute(const Machine *machine, uint32_t warps, uint32_t registers, uint32_t shared_bytes,
                            Error *why) {
  const char *room_param;
  uint64_t shared = block_shared_bytes(machine, shared_bytes);
  uint64_t room = shared_room_bytes(machine, &room_param);
  Occupancy fit = {.blocks_by_limit = {[LIMIT_THREADS] = (uint32_t)machine->threads_per_sm / WARP_LANES / warps,
                                       [LIMIT_BLOCKS] = (uint32_t)machine->blocks_per_sm,
                                       [LIMIT_REGISTERS] = blocks_by_registers(machine, warps, registers),
                                       [LIMIT_SHARED] = shared ? (uint32_t)(room / shared) : UINT32_MAX},
                   .needs = {warps, 1, warps * warp_registers(machine, registers), shared},
                   .room = {(uint64_t)machine->threads_per_sm / WARP_LANES, (uint64_t)machine->blocks_per_sm,
                            (uint64_t)machine->registers_per_sm, room}};
  for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
    if (fit.blocks_by_limit[limit] < fit.blocks_by_limit[fit.limit]) fit.limit = limit;
  fit.blocks = fit.blocks_by_limit[fit.limit];
  fit.cache_kib = cache_kib(machine, fit.blocks * shared, room);
  if (fit.blocks) return fit;

  if (fit.limit == LIMIT_THREADS)
    error_format(why, "a block has %lu threads, but threads_per_sm is %ld", (unsigned long)warps * WARP_LANES,
                 (long)machine->threads_per_sm);
  else if (fit.limit == LIMIT_REGISTERS)
    explain_registers(machine, warps, registers, why);
  else
    error_format(why, "a block needs %lu bytes of shared memory (%u of its own), but %s allows %lu",
                 (unsigned long)shared, shared_bytes, room_param, (unsigned long)room);
  return fit;
}
