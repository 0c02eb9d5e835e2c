// CSV files as a job's points.
#include "tests/fuzz/jobs.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (fuzz_may_leave_folder(data, size)) return -1;
  fuzz_file("points.csv", data, size);
  fuzz_text_file("small.yaml", "sms: 2\nl2_kib: 64\n");
  fuzz_text_file("tiny.wfk", "kernel tiny\nparam n = 1 in -4..9\nparam op = a list of a, b\nlaunch warps = 1\nnop\n");
  fuzz_job_file(fuzz_text_file("job.yaml", "workloads: tiny.wfk\narch: small.yaml\npoints: points.csv\n"));
  return 0;
}
