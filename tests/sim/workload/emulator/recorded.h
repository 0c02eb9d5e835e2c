// Launches that are recorded, opened as a workload, and simulated.
#pragma once
#include "tests/support/support.h"

#include "sim/engine/simulate.h"
#include "sim/machine/arch.h"
#include "sim/workload/workload.h"
#include "tests/sim/workload/emulator/rig.h"
#include <assert.h>
#include <fcntl.h>
#include <unistd.h>

static inline void run_recorded(Rig *rig, Workload *workload) {
  const char *path = scratch_path("recorded.wfp");
  *workload = (Workload){0};
  unlink(path);
  int file = open(path, O_RDWR | O_CREAT, 0600);
  Recording *recording = rig->launch.recording = recording_open(file, &rig->error);
  if (!rig_run(rig) || !recording_finish(recording, &rig->error) || !workload_open(workload, path, &rig->error))
    fail_msg("%s", rig->error.message);
  assert(workload->program.launches);
  recording_close(recording);
  close(file);
  rig->launch.recording = NULL;
}

static inline Result simulate_recorded(const Workload *workload) {
  static Arch arch;
  Error error;
  Result result;
  if (!arch.machine.sms) {
    assert_true(arch_load("h100", NULL, &arch, &error));
    arch.machine.sms = 8;
    arch.machine.l2_kib = 1024;
  }
  assert_true(simulate(&arch.machine, &workload->program, NULL, &result, &error));
  assert_int_not_equal(result.reason, REASON_DEADLOCK);
  return result;
}
