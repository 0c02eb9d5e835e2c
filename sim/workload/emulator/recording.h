// A packed workload that is being written from emulated launches. Its memory does not grow with their length.
#pragma once
#include "sim/workload/emulator/emulator.h"

// `file` is empty, and open for reading and writing. The caller closes it. Returns NULL on failure.
Recording *recording_open(int file, Error *error);
// A copy from the host, which belongs to the next launch that is recorded.
bool recording_add_copy(Recording *recording, uint64_t address, uint64_t bytes, Error *error);
size_t recording_launch_count(const Recording *recording);
// Completes the file. It fails if no launch was recorded.
bool recording_finish(Recording *recording, Error *error);
// Also for NULL, and after a failure.
void recording_close(Recording *recording);
