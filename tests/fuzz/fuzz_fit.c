// A fit's table of measurements. The first line, if it is a comment, is also a value of --vary.
#include "driver/farm/fit/varied.h"
#include "tests/fuzz/jobs.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (fuzz_may_leave_folder(data, size)) return -1;
  Arena arena = {0};
  Measured measured;
  Origins origins;
  VariedSet varied = {0};
  Error error = {0};
  fuzz_job_inputs();
  const char *base = fuzz_text_file("base.yaml", "sms: 2 # device\n");
  const uint8_t *end = size && *data == '#' ? memchr(data, '\n', size) : NULL;
  const char *flag = end ? arena_printf(&arena, "%.*s", (int)(end - data - 1), data + 1) : NULL;
  if (fuzz_verdict(measured_read(&arena, fuzz_file("measured.csv", data, size), base, &measured, &error) &&
                       origins_read(&arena, base, &origins, &error) &&
                       varied_choose(&arena, (Texts){&flag, flag != NULL}, &measured, &origins, &varied, &error),
                   &error)) {
    measured_describe(&arena, &measured, measured.row_count - 1);
    for (size_t i = 0; i < varied.count; i++)
      varied_snap(&varied, i, (varied.unknowns[i].low + varied.unknowns[i].high) / 2);
  }
  measured_close(&measured);
  arena_free(&arena);
  return 0;
}
