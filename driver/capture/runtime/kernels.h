// What a kernel may be launched with on the GPU that the program sees.
#pragma once
#include "driver/capture/runtime/modules.h"

uint32_t kernel_thread_limit(const KernelEntry *entry);
uint32_t kernel_dynamic_shared_limit(const KernelEntry *entry);
// The blocks that fit on one SM.
uint32_t kernel_occupancy(const KernelEntry *entry, uint32_t threads, size_t dynamic_shared_bytes);
