// CSV files as a job's points.
#include "tests/fuzz/jobs.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (fuzz_may_leave_folder(data, size)) return -1;
  fuzz_file("points.csv", data, size);
  fuzz_job_file(fuzz_text_file("job.yaml", "workloads: tiny.wfk\narch: small.yaml\npoints: points.csv\n"));
  return 0;
}
