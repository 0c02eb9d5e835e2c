// A list of launches, beside one grouped file and one raw one. The input's size chooses which launches are skimmed.
#include "tests/fuzz/traces.h"

#define HEADER "-grid dim = (1,1,1)\n-block dim = (32,1,1)\n-accelsim tracer version = 5\n"
#define LOAD "0000 ffffffff 1 R2 LDG.E 1 R4 4 1 0x7f0000000000 4 0\n"

static bool is_chosen(const void *context, uint64_t launch) { return *(const size_t *)context >> launch % 8 & 1; }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (fuzz_may_leave_folder(data, size)) return -1;
  fuzz_text_file("kernel-1.traceg", HEADER "#BEGIN_TB\nwarp = 0\ninsts = 1\n" LOAD "#END_TB\n");
  fuzz_text_file("kernel-2.trace", HEADER "0 0 0 0 " LOAD);
  Workload workload;
  Error error = {0};
  const LaunchChoice choice = {is_chosen, &size, 7};
  fuzz_verdict(workload_open_some(&workload, fuzz_file("kernelslist.g", data, size), &choice, &error), &error);
  workload_close(&workload);
  return 0;
}
