// What CUDA tells of the GPU, as cuda/device.cu prints it.
#pragma once
#include "driver/probe/workshop.h"

typedef struct {
  const char *name;
  int64_t sm; // its compute capability, such as 90
  int64_t sms;
  int64_t threads_per_sm;
  int64_t blocks_per_sm;
  int64_t registers_per_sm;
  int64_t shared_bytes_per_sm;
  int64_t shared_bytes_per_block; // the most that one may ask for
  int64_t shared_reserved_bytes;
  int64_t l2_bytes;
  int64_t memory_khz;  // 0 if the driver does not tell
  int64_t memory_pins; // 0 if the driver does not tell
  int64_t free_mib;
} Device;

// Fails if there is no GPU, or only one that is too old.
bool device_find(const Workshop *workshop, Device *device, Error *error);
