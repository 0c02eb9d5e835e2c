// The calls that ask about a kernel or set its attributes. Occupancy is the simulator's own.
#include "driver/capture/runtime/kernels.h"

#include "driver/capture/runtime/device.h"
#include "sim/base/bits.h"
#include "sim/kernel/kernel.h"
#include "sim/machine/occupancy.h"

enum { FIRST_SM_WITH_RESERVE = 90, RESERVED_SECTION_BYTES = 1024, USER_CONSTANT_BANK = 3 };
enum {
  ATTRIBUTE_DYNAMIC_SHARED = 8,
  ATTRIBUTE_CARVEOUT = 9,
  ATTRIBUTE_CLUSTER_WIDTH = 11,
  ATTRIBUTE_CLUSTER_DEPTH = 13
};

static uint32_t static_shared_bytes(const KernelEntry *entry) {
  uint32_t bytes = entry->kernel->shared_section_bytes;
  return entry->module->sm >= FIRST_SM_WITH_RESERVE ? bytes - min32(bytes, RESERVED_SECTION_BYTES) : bytes;
}

static uint32_t room_beside_static(const KernelEntry *entry, size_t block_bytes) {
  return (uint32_t)(block_bytes - min64(block_bytes, static_shared_bytes(entry)));
}

uint32_t kernel_thread_limit(const KernelEntry *entry) {
  return entry->kernel->thread_limit ? min32(entry->kernel->thread_limit, BLOCK_THREAD_LIMIT) : BLOCK_THREAD_LIMIT;
}

uint32_t kernel_dynamic_shared_limit(const KernelEntry *entry) {
  return entry->dynamic_shared_limit >= 0 ? (uint32_t)entry->dynamic_shared_limit
                                          : room_beside_static(entry, USUAL_SHARED_BYTES);
}

uint32_t kernel_occupancy(const KernelEntry *entry, uint32_t threads, size_t dynamic_shared_bytes) {
  Error why;
  if (threads > BLOCK_THREAD_LIMIT || dynamic_shared_bytes > kernel_dynamic_shared_limit(entry)) return 0;
  return occupancy_compute(&runtime.session->gpu.machine, (uint32_t)divide_up(threads, WARP_LANES),
                           entry->kernel->registers, static_shared_bytes(entry) + (uint32_t)dynamic_shared_bytes, &why)
      .blocks;
}

static uint32_t largest_block(const KernelEntry *entry) {
  uint32_t threads = kernel_thread_limit(entry);
  while (threads > WARP_LANES && !kernel_occupancy(entry, threads, 0))
    threads = (threads - 1) / WARP_LANES * WARP_LANES;
  return threads;
}

API CudaStatus cudaFuncGetAttributes(FunctionAttributes *attributes, const void *stub) {
  RUNTIME_ENTER();
  const KernelEntry *entry = modules_find_kernel(stub);
  if (!entry) return runtime_report(cudaErrorInvalidDeviceFunction);
  if (!attributes) return runtime_report(cudaErrorInvalidValue);
  const Module *module = entry->module;
  *attributes =
      (FunctionAttributes){.shared_bytes = static_shared_bytes(entry),
                           .local_bytes = entry->kernel->stack_bytes,
                           .max_threads_per_block = (int)largest_block(entry),
                           .registers = (int)entry->kernel->registers,
                           .ptx_version = (int)(module->cubin.virtual_sm ? module->cubin.virtual_sm : module->sm),
                           .binary_version = (int)module->sm,
                           .max_dynamic_shared_bytes = (int)kernel_dynamic_shared_limit(entry),
                           .preferred_carveout = entry->preferred_carveout};
  for (size_t i = 0; i < module->cubin.data.count; i++)
    if (module->cubin.data.items[i].bank == USER_CONSTANT_BANK)
      attributes->constant_bytes = module->cubin.data.items[i].size;
  return cudaSuccess;
}

API CudaStatus cudaFuncSetAttribute(const void *stub, int attribute, int value) {
  RUNTIME_ENTER();
  KernelEntry *entry = modules_find_kernel(stub);
  if (!entry) return runtime_report(cudaErrorInvalidDeviceFunction);
  if (attribute >= ATTRIBUTE_CLUSTER_WIDTH && attribute <= ATTRIBUTE_CLUSTER_DEPTH && value > 1)
    runtime_fail("%s asks for block clusters, which cannot be captured", entry->name);
  if (attribute == ATTRIBUTE_CARVEOUT) entry->preferred_carveout = value;
  if (attribute != ATTRIBUTE_DYNAMIC_SHARED) return cudaSuccess;
  if (value < 0 || (uint32_t)value > room_beside_static(entry, device_most_shared_bytes()))
    return runtime_report(cudaErrorInvalidValue);
  entry->dynamic_shared_limit = value;
  return cudaSuccess;
}
ALSO_NAMED(cudaFuncSetAttribute, cudaKernelSetAttributeForDevice);

API CudaStatus cudaFuncGetName(const char **name, const void *stub) {
  RUNTIME_ENTER();
  const KernelEntry *entry = modules_find_kernel(stub);
  if (!entry) return runtime_report(cudaErrorInvalidDeviceFunction);
  *name = entry->name;
  return cudaSuccess;
}

API CudaStatus cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *stub, int threads,
                                                             size_t dynamic_shared_bytes) {
  RUNTIME_ENTER();
  const KernelEntry *entry = modules_find_kernel(stub);
  if (!entry) return runtime_report(cudaErrorInvalidDeviceFunction);
  if (!blocks || threads < 1) return runtime_report(cudaErrorInvalidValue);
  *blocks = (int)kernel_occupancy(entry, (uint32_t)threads, dynamic_shared_bytes);
  return cudaSuccess;
}
ALSO_NAMED(cudaOccupancyMaxActiveBlocksPerMultiprocessor, cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags);

API CudaStatus cudaOccupancyAvailableDynamicSMemPerBlock(size_t *bytes, const void *stub, int blocks, int threads) {
  RUNTIME_ENTER();
  const KernelEntry *entry = modules_find_kernel(stub);
  if (!entry) return runtime_report(cudaErrorInvalidDeviceFunction);
  if (!bytes || blocks < 1 || threads < 1) return runtime_report(cudaErrorInvalidValue);
  *bytes = 0;
  for (size_t step = (size_t)1 << 30; step; step /= 2)
    if (kernel_occupancy(entry, (uint32_t)threads, *bytes + step) >= (uint32_t)blocks) *bytes += step;
  return cudaSuccess;
}
