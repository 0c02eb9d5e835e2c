// cuobjdump's listings: read one, and run and record its function `k`.
#include "tests/fuzz/fuzz.h"

#include "sim/workload/workload.h"
#include "tests/sim/workload/emulator/rig.h"
#include <assert.h>
#include <fcntl.h>
#include <unistd.h>

static bool answer(void *context, HostCall call, const Caller *caller, uint64_t *result, Error *error) {
  (void)context, (void)call;
  return emulator_read(caller, caller->arguments[0], result, sizeof *result) || error_set(error, "no such bytes");
}

// Whatever has been recorded must be a valid packed file.
static bool run(Function *function, Error *error) {
  uint32_t words[2][256] = {0};
  const char *path = fuzz_text_file("k.wfp", "");
  int file = open(path, O_RDWR);
  Workload workload;
  Rig rig;
  rig_prepare(&rig, function, words[0], sizeof words[0], words[1], sizeof words[1]);
  rig.device.call = answer;
  rig.launch.grid[0] = 2;
  rig.launch.block[0] = 40;
  rig.launch.banks[3] = (ConstantBank){words[1], 62};
  rig.launch.instruction_budget = 2000;
  rig.launch.recording = recording_open(file, &rig.error);
  bool ran = rig_run(&rig) && recording_finish(rig.launch.recording, &rig.error);
  recording_close(rig.launch.recording);
  close(file);
  *error = rig.error;
  if (!ran) return false;
  bool opened = workload_open(&workload, path, error);
  assert(opened);
  workload_close(&workload);
  return opened;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Error error = {0};
  Listing *listing = listing_read(fuzz_file("k.sass", data, size), &error);
  Function *function = listing ? listing_function(listing, "k") : NULL;
  if (!listing || function) fuzz_verdict(function && run(function, &error), &error);
  listing_close(listing);
  return 0;
}
