// The GPU's memory. It lies at fixed addresses of the host, so a device pointer is a host pointer, managed memory needs
// no work, and equal runs have equal addresses.
#pragma once
#include "driver/capture/runtime/runtime.h"

#define MEMORY_BYTES (80ULL << 30) // no arch has a size of memory, so all have this

typedef enum {
  BUFFER_DEVICE,
  BUFFER_MANAGED,
  BUFFER_PINNED,     // from cudaHostAlloc
  BUFFER_REGISTERED, // the program's own memory, at its own address
  BUFFER_ALIAS,      // the same memory, at the address that cudaHostGetDevicePointer gives
  BUFFER_INTERNAL    // a module's data, the heap of device code, or a launch's workspace
} BufferKind;

typedef struct {
  DeviceBuffer buffer;
  BufferKind kind;
  uint64_t alias; // of registered memory
} Allocation;

static inline uint64_t address_of(const void *pointer) { return (uintptr_t)pointer; }
static inline void *pointer_to(uint64_t address) { return (void *)address; } // NOLINT(performance-no-int-to-ptr)

// Zeroed memory, or NULL if there is no room. `size` is at least 1.
void *memory_allocate(BufferKind kind, uint64_t size);
// The same for the runtime's own use, without which it ends the program.
void *memory_allocate_internal(uint64_t size);
// Lets kernels use the program's memory. False if a part of it is registered or allocated already.
bool memory_register(void *bytes, uint64_t size);
// By the address at which a buffer starts.
void memory_release(uint64_t address);
// All but the internal buffers.
void memory_release_all(void);

// The buffer that holds the address.
bool memory_find(uint64_t address, Allocation *found);
// Whether the address is one of those that the runtime hands out, even if no buffer is there now.
bool memory_is_ours(uint64_t address);
uint64_t memory_used_bytes(void);
