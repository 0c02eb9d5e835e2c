// The calls about the device and the runtime itself. Sizes come from the arch, and features are those of the stand-in:
// it has no textures, for instance, so their limits are 0.
#include "driver/capture/runtime/device.h"

#include "driver/capture/runtime/host_calls.h"
#include "driver/capture/runtime/memory.h"
#include "driver/capture/runtime/modules.h"
#include "sim/base/bits.h"
#include "sim/kernel/kernel.h"
#include <assert.h>
#include <stdio.h>

static_assert(sizeof(DeviceProperties) == 1008 && offsetof(DeviceProperties, blocks_per_sm) == 688, "CUDA's layout");

enum { KIB = 1024, CONSTANT_BYTES = 64 * KIB, ALIGNMENT_BYTES = 512 };
enum { MEMORY_BUS_BITS = 4096 }; // an arch has only the bandwidth, so the memory's clock is made to fit this
enum { ATTRIBUTE_CLOCK = 13, ATTRIBUTE_MEMORY_CLOCK = 36, ATTRIBUTE_END = 148 };
enum {
  LIMIT_STACK,
  LIMIT_PRINTF,
  LIMIT_HEAP,
  LIMIT_SYNC_DEPTH,
  LIMIT_PENDING,
  LIMIT_FETCH,
  LIMIT_PERSISTING,
  LIMIT_COUNT
};

static size_t limits[LIMIT_COUNT] = {
    [LIMIT_STACK] = KIB, [LIMIT_PRINTF] = 1 << 20, [LIMIT_HEAP] = 8 << 20, [LIMIT_FETCH] = 64};
static uint32_t device_flags;

size_t device_heap_bytes(void) { return limits[LIMIT_HEAP]; }

size_t device_most_shared_bytes(void) {
  const Machine *machine = &runtime.session->gpu.machine;
  uint64_t bytes = (uint64_t)machine->shared_kib * KIB;
  return bytes - min64(bytes, (uint64_t)machine->shared_reserved_bytes);
}

static int held_to_int(double value) { return value < INT32_MAX ? (int)value : INT32_MAX; }

static DeviceProperties properties(void) {
  const GpuView *gpu = &runtime.session->gpu;
  const Machine *machine = &gpu->machine;
  DeviceProperties result = {.global_bytes = MEMORY_BYTES,
                             .shared_bytes_per_block = min64(USUAL_SHARED_BYTES, device_most_shared_bytes()),
                             .registers_per_block = (int)(machine->registers_per_block ? machine->registers_per_block
                                                                                       : machine->registers_per_sm),
                             .warp_size = WARP_LANES,
                             .max_pitch = INT32_MAX,
                             .max_threads_per_block = BLOCK_THREAD_LIMIT,
                             .max_block = {BLOCK_THREAD_LIMIT, BLOCK_THREAD_LIMIT, BLOCK_DEPTH_LIMIT},
                             .max_grid = {INT32_MAX, GRID_HEIGHT_LIMIT, GRID_HEIGHT_LIMIT},
                             .constant_bytes = CONSTANT_BYTES,
                             .major = (int)gpu->sm / 10,
                             .minor = (int)gpu->sm % 10,
                             .texture_alignment = ALIGNMENT_BYTES,
                             .texture_pitch_alignment = SECTOR_BYTES,
                             .sms = (int)machine->sms,
                             .maps_host_memory = 1,
                             .surface_alignment = ALIGNMENT_BYTES,
                             .has_concurrent_kernels = 1,
                             .copy_engines = 2,
                             .has_unified_addressing = 1,
                             .memory_bus_bits = MEMORY_BUS_BITS,
                             .l2_bytes = held_to_int((double)machine->l2_kib * KIB),
                             .threads_per_sm = (int)machine->threads_per_sm,
                             .has_stream_priorities = 1,
                             .caches_global_memory = 1,
                             .caches_local_memory = 1,
                             .shared_bytes_per_sm = (size_t)machine->shared_kib * KIB,
                             .registers_per_sm = (int)machine->registers_per_sm,
                             .has_managed_memory = 1,
                             .has_concurrent_managed_access = 1,
                             .has_preemption = 1,
                             .has_cooperative_launch = 1,
                             .most_shared_bytes_per_block = device_most_shared_bytes(),
                             .blocks_per_sm = (int)machine->blocks_per_sm,
                             .reserved_shared_bytes = (size_t)machine->shared_reserved_bytes,
                             .has_host_registration = 1,
                             .has_memory_pools = 1};
  snprintf(result.name, sizeof result.name, "%s", gpu->name);
  return result;
}

API CudaStatus cudaSetDevice(int device) { return device ? runtime_report(cudaErrorInvalidDevice) : cudaSuccess; }
ALSO_NAMED(cudaSetDevice, cudaInitDevice);

API CudaStatus cudaGetDeviceProperties(DeviceProperties *answer, int device) {
  RUNTIME_ENTER();
  if (!answer) return runtime_report(cudaErrorInvalidValue);
  if (!device) *answer = properties();
  return cudaSetDevice(device);
}

// Where each attribute lies among the properties, by its number. The low half of a size is enough.
#define AT(field) offsetof(DeviceProperties, field)
static const size_t ATTRIBUTE_OFFSETS[ATTRIBUTE_END] = {[1] = AT(max_threads_per_block),
                                                        [2] = AT(max_block[0]),
                                                        [3] = AT(max_block[1]),
                                                        [4] = AT(max_block[2]),
                                                        [5] = AT(max_grid[0]),
                                                        [6] = AT(max_grid[1]),
                                                        [7] = AT(max_grid[2]),
                                                        [8] = AT(shared_bytes_per_block),
                                                        [9] = AT(constant_bytes),
                                                        [10] = AT(warp_size),
                                                        [11] = AT(max_pitch),
                                                        [12] = AT(registers_per_block),
                                                        [14] = AT(texture_alignment),
                                                        [15] = AT(has_concurrent_kernels),
                                                        [16] = AT(sms),
                                                        [19] = AT(maps_host_memory),
                                                        [30] = AT(surface_alignment),
                                                        [31] = AT(has_concurrent_kernels),
                                                        [37] = AT(memory_bus_bits),
                                                        [38] = AT(l2_bytes),
                                                        [39] = AT(threads_per_sm),
                                                        [40] = AT(copy_engines),
                                                        [41] = AT(has_unified_addressing),
                                                        [51] = AT(texture_pitch_alignment),
                                                        [75] = AT(major),
                                                        [76] = AT(minor),
                                                        [78] = AT(has_stream_priorities),
                                                        [79] = AT(caches_global_memory),
                                                        [80] = AT(caches_local_memory),
                                                        [81] = AT(shared_bytes_per_sm),
                                                        [82] = AT(registers_per_sm),
                                                        [83] = AT(has_managed_memory),
                                                        [89] = AT(has_concurrent_managed_access),
                                                        [90] = AT(has_preemption),
                                                        [95] = AT(has_cooperative_launch),
                                                        [97] = AT(most_shared_bytes_per_block),
                                                        [99] = AT(has_host_registration),
                                                        [106] = AT(blocks_per_sm),
                                                        [111] = AT(reserved_shared_bytes),
                                                        [115] = AT(has_memory_pools)};

// Clocks are in kHz, and the memory moves data twice per cycle.
static int attribute_value(int attribute) {
  const Machine *machine = &runtime.session->gpu.machine;
  if (attribute == ATTRIBUTE_CLOCK) return held_to_int(machine->clock_mhz * 1e3);
  if (attribute == ATTRIBUTE_MEMORY_CLOCK) return held_to_int(machine->dram_gbps * 1e6 * 8 / MEMORY_BUS_BITS / 2);
  DeviceProperties all = properties();
  int value = 0;
  if (ATTRIBUTE_OFFSETS[attribute]) memcpy(&value, (const char *)&all + ATTRIBUTE_OFFSETS[attribute], sizeof value);
  return value;
}

API CudaStatus cudaDeviceGetAttribute(int *value, int attribute, int device) {
  RUNTIME_ENTER();
  if (!value || attribute < 1 || attribute >= ATTRIBUTE_END) return runtime_report(cudaErrorInvalidValue);
  if (!device) *value = attribute_value(attribute);
  return cudaSetDevice(device);
}

static CudaStatus answer_with(int *answer, int value) {
  if (!answer) return runtime_report(cudaErrorInvalidValue);
  *answer = value;
  return cudaSuccess;
}

API CudaStatus cudaGetDeviceCount(int *count) { return answer_with(count, 1); }

// The device's number, no preference, and no peer are all 0.
API CudaStatus cudaGetDevice(int *answer) { return answer_with(answer, 0); }
ALSO_NAMED(cudaGetDevice, cudaChooseDevice);
ALSO_NAMED(cudaGetDevice, cudaDeviceGetCacheConfig);
ALSO_NAMED(cudaGetDevice, cudaDeviceGetSharedMemConfig);
ALSO_NAMED(cudaGetDevice, cudaDeviceCanAccessPeer);

API CudaStatus cudaRuntimeGetVersion(int *version) { return answer_with(version, RUNTIME_VERSION); }
ALSO_NAMED(cudaRuntimeGetVersion, cudaDriverGetVersion);

API CudaStatus cudaDeviceGetPCIBusId(char *text, int size, int device) {
  if (!text || size < 1) return runtime_report(cudaErrorInvalidValue);
  snprintf(text, (size_t)size, "0000:00:00.0");
  return cudaSetDevice(device);
}

API CudaStatus cudaSetDeviceFlags(uint32_t flags) {
  RUNTIME_ENTER();
  device_flags = flags;
  return cudaSuccess;
}

API CudaStatus cudaGetDeviceFlags(int *flags) {
  RUNTIME_ENTER();
  return answer_with(flags, (int)device_flags);
}

API CudaStatus cudaDeviceSetLimit(uint32_t limit, size_t value) {
  RUNTIME_ENTER();
  if (limit >= LIMIT_COUNT) return runtime_report(cudaErrorUnsupportedLimit);
  limits[limit] = value;
  return cudaSuccess;
}

API CudaStatus cudaDeviceGetLimit(size_t *value, uint32_t limit) {
  RUNTIME_ENTER();
  if (limit >= LIMIT_COUNT) return runtime_report(cudaErrorUnsupportedLimit);
  *value = limits[limit];
  return cudaSuccess;
}

API CudaStatus cudaDeviceReset(void) {
  RUNTIME_ENTER();
  host_calls_reset();
  memory_release_all();
  modules_reset();
  return cudaSuccess;
}

API CudaStatus cudaGetLastError(void) { return runtime_last_status(true); }
API CudaStatus cudaPeekAtLastError(void) { return runtime_last_status(false); }

static const struct {
  CudaStatus status;
  const char *name;
  const char *text;
} STATUSES[] = {
#define STATUS(name, number, text) {name, #name, text},
#include "driver/capture/runtime/statuses.def"
#undef STATUS
};

// The last row stands for all that have none.
static size_t row_of(CudaStatus status) {
  size_t row = 0;
  while (row + 1 < LENGTH(STATUSES) && STATUSES[row].status != status) row++;
  return row;
}

API const char *cudaGetErrorName(CudaStatus status) { return STATUSES[row_of(status)].name; }
API const char *cudaGetErrorString(CudaStatus status) { return STATUSES[row_of(status)].text; }
