// Checks a launch, and owns all that it needs, so that any failure leaves nothing behind.
#include "sim/workload/emulator/emulator.h"

#include "sim/workload/emulator/grid.h"
#include "sim/workload/emulator/record/replay.h"
#include "sim/workload/emulator/recording_steps.h"
#include "sim/workload/emulator/state/banks.h"
#include "sim/workload/emulator/state/spaces.h"
#include <fenv.h>
#include <unistd.h>

enum { BLOCK_THREAD_LIMIT = 1024, SHARED_BYTE_LIMIT = 1 << 20 };

static bool has_volume(const uint32_t size[3], uint64_t most) {
  uint64_t area = (uint64_t)size[0] * size[1];
  return area && area <= most && size[2] && area * size[2] <= most;
}

static bool size_up(Run *run, Error *error) {
  const Launch *launch = run->launch;
  const uint32_t *block = launch->block, *grid = launch->grid;
  if (!has_volume(block, BLOCK_THREAD_LIMIT))
    return error_set(error, "a block of (%u,%u,%u) threads is launched, and it can have 1 to %d", block[0], block[1],
                     block[2], BLOCK_THREAD_LIMIT);
  if (!has_volume(grid, INT32_MAX))
    return error_set(error, "a grid of (%u,%u,%u) blocks is launched, and it can have 1 to %d", grid[0], grid[1],
                     grid[2], INT32_MAX);
  // Dynamic shared memory is aligned to 16 bytes, or as the kernel asks, which the size of the cubin's section has.
  uint64_t static_bytes = max32(launch->static_shared_bytes, reserved_shared_bytes(run));
  uint64_t shared_bytes = round_up(round_up(static_bytes, 16) + launch->dynamic_shared_bytes, 16);
  if (shared_bytes > SHARED_BYTE_LIMIT)
    return error_set(error, "a block has more than %d KiB of shared memory", SHARED_BYTE_LIMIT >> 10);
  if (launch->parameter_base + launch->parameters.size > BANK_BYTES)
    return error_set(error, "the parameters end beyond %d KiB", BANK_BYTES >> 10);
  run->shared_bytes = (uint32_t)shared_bytes;
  run->warps_per_block = (uint32_t)divide_up(block[0] * block[1] * block[2], WARP_LANES);
  return !launch->is_cooperative || has_volume(grid, RESIDENT_WARP_LIMIT / run->warps_per_block) ||
         error_set(error, "a cooperative launch has more than %d warps", RESIDENT_WARP_LIMIT);
}

typedef struct {
  Run run;
  Recorder recorder;
} Emulation;

static bool run_guarded(Arena *arena, void *context, Error *error) {
  Emulation *emulation = context;
  Run *run = &emulation->run;
  Recording *recording = run->launch->recording;
  if (setjmp(run->on_fault)) return false;
  banks_prepare(run);
  if (recording) {
    emulation->recorder.decoder = recording_decoder(recording, arena);
    replay_begin_launch(run, &emulation->recorder);
  }
  grid_run(run);
  return !recording || recording_end_launch(recording, error);
}

static bool translate_guarded(Arena *arena, void *function, Error *error) {
  (void)arena;
  (void)error;
  function_translate(function);
  return true;
}

bool emulator_run(Device *device, const Launch *launch, LaunchReport *report, Error *error) {
  Arena arena = {0};
  Function *function = launch->function;
  Emulation emulation = {{&arena, device, launch, function, report, .error = error}, {.file = -1}};
  fenv_t callers;
  report->instructions = 0;
  report->warning.message[0] = '\0';
  if (!size_up(&emulation.run, error)) {
    error_append(error, ", for %.200s", launch->name ? launch->name : function->name);
    return false;
  }
  if (!function->ops && !arena_guard(function->arena, translate_guarded, function, error)) return false;
  fegetenv(&callers);
  fesetenv(FE_DFL_ENV);
  bool ok = arena_guard(&arena, run_guarded, &emulation, error);
  fesetenv(&callers);
  if (emulation.recorder.file >= 0) close(emulation.recorder.file);
  arena_free(&arena);
  return ok;
}

bool emulator_read(const Caller *caller, uint64_t address, void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) {
    const uint8_t *byte = spaces_peek(caller->warp, caller->lane, address + i);
    if (!byte) return false;
    ((uint8_t *)bytes)[i] = *byte;
  }
  return true;
}
