// A packed file, with its size and checksum put right, so that the checks behind them are what is tried.
// Whatever they let through is simulated.
#include "tests/fuzz/traces.h"

#include "sim/workload/packed/packed.h"
#include <stdlib.h>
#include <string.h>

static const char *write_sealed(const uint8_t *data, size_t size) {
  char *bytes = memcpy(malloc(size + 1), data, size);
  Sha256 hash;
  if (size >= sizeof(PackedHeader) + PACKED_HASH_BYTES && sha256_begin(&hash)) {
    ((PackedHeader *)bytes)->size = size;
    sha256_add(&hash, bytes, size - PACKED_HASH_BYTES);
    sha256_end(&hash, bytes + size - PACKED_HASH_BYTES);
  }
  const char *path = fuzz_file("trace.wfp", bytes, size);
  free(bytes);
  return path;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *path = write_sealed(data, size);
  if (!packed_recognise(path)) return -1;
  Workload workload;
  Error error = {0};
  if (fuzz_verdict(workload_open(&workload, path, &error), &error)) fuzz_run_trace(&workload);
  workload_close(&workload);
  return 0;
}
