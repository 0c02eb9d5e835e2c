// The calls that allocate, free and describe memory. There is one pool, and all memory is always everywhere, so advice
// and prefetches do nothing.
#include "driver/capture/runtime/memory.h"

#include "sim/base/bits.h"

enum { PITCH_UNIT = 512, THE_POOL = 1 };

static CudaStatus allocate(BufferKind kind, void **pointer, size_t size) {
  RUNTIME_ENTER();
  if (!pointer) return runtime_report(cudaErrorInvalidValue);
  *pointer = size ? memory_allocate(kind, size) : NULL;
  return *pointer || !size ? cudaSuccess : runtime_report(cudaErrorMemoryAllocation);
}

API CudaStatus cudaMalloc(void **pointer, size_t size) { return allocate(BUFFER_DEVICE, pointer, size); }
API CudaStatus cudaMallocHost(void **pointer, size_t size) { return allocate(BUFFER_PINNED, pointer, size); }

// Arguments that change nothing here, such as flags, a stream or a pool, come last and need not be declared.
API CudaStatus cudaMallocManaged(void **pointer, size_t size) { return allocate(BUFFER_MANAGED, pointer, size); }
ALSO_NAMED(cudaMallocHost, cudaHostAlloc);
ALSO_NAMED(cudaMalloc, cudaMallocAsync);
ALSO_NAMED(cudaMalloc, cudaMallocAsync_ptsz);
ALSO_NAMED(cudaMalloc, cudaMallocFromPoolAsync);
ALSO_NAMED(cudaMalloc, cudaMallocFromPoolAsync_ptsz);

API CudaStatus cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
  size_t size;
  if (!pitch) return runtime_report(cudaErrorInvalidValue);
  *pitch = round_up(width, PITCH_UNIT);
  if (*pitch < width || __builtin_mul_overflow(*pitch, height, &size)) return runtime_report(cudaErrorMemoryAllocation);
  return allocate(BUFFER_DEVICE, pointer, size);
}

API CudaStatus cudaMalloc3D(PitchedPointer *memory, Extent extent) {
  size_t rows;
  if (!memory) return runtime_report(cudaErrorInvalidValue);
  *memory = (PitchedPointer){.width = extent.width, .height = extent.height};
  if (__builtin_mul_overflow(extent.height, extent.depth, &rows)) return runtime_report(cudaErrorMemoryAllocation);
  return cudaMallocPitch(&memory->pointer, &memory->pitch, extent.width, rows);
}

// `kinds` has a bit for each kind that the call may release.
static CudaStatus release(const void *pointer, uint32_t kinds, CudaStatus failure) {
  RUNTIME_ENTER();
  Allocation found;
  if (!pointer) return cudaSuccess;
  if (!memory_find(address_of(pointer), &found) || found.buffer.address != address_of(pointer) ||
      !(kinds >> found.kind & 1))
    return runtime_report(failure);
  memory_release(found.buffer.address);
  return cudaSuccess;
}

API CudaStatus cudaFree(void *pointer) {
  return release(pointer, 1 << BUFFER_DEVICE | 1 << BUFFER_MANAGED, cudaErrorInvalidValue);
}
ALSO_NAMED(cudaFree, cudaFreeAsync);
ALSO_NAMED(cudaFree, cudaFreeAsync_ptsz);

API CudaStatus cudaFreeHost(void *pointer) { return release(pointer, 1 << BUFFER_PINNED, cudaErrorInvalidValue); }

API CudaStatus cudaHostRegister(void *pointer, size_t size) {
  RUNTIME_ENTER();
  if (!pointer || !size || size > MEMORY_BYTES) return runtime_report(cudaErrorInvalidValue);
  return memory_register(pointer, size) ? cudaSuccess : runtime_report(cudaErrorHostMemoryAlreadyRegistered);
}

API CudaStatus cudaHostUnregister(void *pointer) {
  return release(pointer, 1 << BUFFER_REGISTERED, cudaErrorHostMemoryNotRegistered);
}

API CudaStatus cudaPointerGetAttributes(PointerAttributes *attributes, const void *pointer) {
  static const MemoryType TYPES[] = {
      [BUFFER_DEVICE] = MEMORY_DEVICE,   [BUFFER_MANAGED] = MEMORY_MANAGED, [BUFFER_PINNED] = MEMORY_HOST,
      [BUFFER_REGISTERED] = MEMORY_HOST, [BUFFER_ALIAS] = MEMORY_HOST,      [BUFFER_INTERNAL] = MEMORY_DEVICE};
  enum { NO_DEVICE = -2 };
  RUNTIME_ENTER();
  Allocation found;
  if (!attributes) return runtime_report(cudaErrorInvalidValue);
  *attributes = (PointerAttributes){.device = NO_DEVICE, .host_pointer = (void *)pointer};
  if (!memory_find(address_of(pointer), &found)) return cudaSuccess;
  uint64_t offset = address_of(pointer) - found.buffer.address;
  *attributes = (PointerAttributes){
      .type = TYPES[found.kind],
      .device_pointer = pointer_to(found.alias ? found.alias + offset : address_of(pointer)),
      .host_pointer = TYPES[found.kind] == MEMORY_DEVICE ? NULL : (char *)found.buffer.bytes + offset};
  return cudaSuccess;
}

API CudaStatus cudaHostGetDevicePointer(void **device_pointer, void *host_pointer) {
  PointerAttributes attributes;
  cudaPointerGetAttributes(&attributes, host_pointer);
  if (!device_pointer || !attributes.device_pointer || !attributes.host_pointer)
    return runtime_report(cudaErrorInvalidValue);
  *device_pointer = attributes.device_pointer;
  return cudaSuccess;
}

API CudaStatus cudaHostGetFlags(uint32_t *flags, void *host_pointer) {
  enum { IS_MAPPED = 2 };
  void *device_pointer;
  if (!flags) return runtime_report(cudaErrorInvalidValue);
  *flags = IS_MAPPED;
  return cudaHostGetDevicePointer(&device_pointer, host_pointer);
}

API CudaStatus cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
  RUNTIME_ENTER();
  if (free_bytes) *free_bytes = MEMORY_BYTES - memory_used_bytes();
  if (total_bytes) *total_bytes = MEMORY_BYTES;
  return cudaSuccess;
}

API CudaStatus cudaDeviceGetDefaultMemPool(uintptr_t *pool) {
  if (!pool) return runtime_report(cudaErrorInvalidValue);
  *pool = THE_POOL;
  return cudaSuccess;
}
ALSO_NAMED(cudaDeviceGetDefaultMemPool, cudaDeviceGetMemPool);
ALSO_NAMED(cudaDeviceGetDefaultMemPool, cudaMemPoolCreate);
