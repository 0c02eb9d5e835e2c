// nvdisasm's listings with source lines: add one to a small function, which then fails with a message that uses them.
#include "tests/fuzz/fuzz.h"

#include "tests/sim/workload/emulator/rig.h"
#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const char code[] = "code for sm_90\nFunction : k\n/*0000*/ NOP;\n/*0010*/ NOP;\n/*0020*/ BPT.TRAP;\n";
  Error error = {0};
  Listing *listing = listing_read(fuzz_text_file("k.sass", code), &error);
  assert(listing);
  if (fuzz_verdict(listing_add_lines(listing, fuzz_file("k.lines", data, size), &error), &error)) {
    Rig rig;
    rig_prepare(&rig, listing_function(listing, "k"), NULL, 0, NULL, 0);
    bool ran = rig_run(&rig);
    assert(!ran && *rig.error.message);
  }
  listing_close(listing);
  return 0;
}
