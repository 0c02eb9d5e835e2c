// Job files, with their lists of values, formulas and rows of points.
#include "tests/fuzz/jobs.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (fuzz_may_leave_folder(data, size)) return -1;
  fuzz_text_file("points.csv", "design,sms,ilp\nsmall,2,1\nlarge,4,\n");
  fuzz_job_file(fuzz_file("job.yaml", data, size));
  return 0;
}
