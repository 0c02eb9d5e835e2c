// In place of a CUDA runtime: a device with two buffers, and launches whose parameters are their addresses and a
// number.
#pragma once
#include "sim/workload/emulator/code/function.h"
#include "sim/workload/emulator/recording.h"
#include <string.h>

#define RIG_LISTINGS "tests/sim/workload/emulator/listings/"
#define RIG_FIRST 0x200000000000ULL
#define RIG_SECOND 0x200040000000ULL
#define RIG_WORKSPACE 0x200080000000ULL

typedef struct {
  Device device;
  DeviceBuffer buffers[3];
  uint32_t workspace[16];
  uint64_t parameters[3];
  Launch launch;
  LaunchReport report;
  Error error;
} Rig;

// The launch has one warp, until the caller says otherwise.
static inline void rig_prepare(Rig *rig, Function *function, void *first, size_t first_bytes, void *second,
                               size_t second_bytes) {
  *rig = (Rig){.device = {.buffers = rig->buffers, .buffer_count = 3},
               .buffers = {{RIG_FIRST, first_bytes, 0, first},
                           {RIG_SECOND, second_bytes, 0, second},
                           {RIG_WORKSPACE, sizeof rig->workspace, 0, rig->workspace}},
               .parameters = {RIG_FIRST, RIG_SECOND},
               .launch = {.function = function,
                          .grid = {1, 1, 1},
                          .block = {WARP_LANES, 1, 1},
                          .registers = 32,
                          .static_shared_bytes = 4096,
                          .parameters = {rig->parameters, sizeof rig->parameters},
                          .parameter_base = function->sm >= 90 ? 0x210 : 0x160,
                          .grid_workspace = RIG_WORKSPACE}};
}

static inline bool rig_run(Rig *rig) { return emulator_run(&rig->device, &rig->launch, &rig->report, &rig->error); }
