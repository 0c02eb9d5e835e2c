// Launches. Each runs to its end in the emulator, which also records it if it is chosen.
// Only CUDA's own limits refuse a launch here. Whether a block fits an SM is for the simulator to say, since a sweep
// may give the SM more than the arch has.
#include "driver/capture/runtime/device.h"
#include "driver/capture/runtime/host_calls.h"
#include "driver/capture/runtime/kernels.h"
#include "driver/capture/runtime/memory.h"
#include "driver/capture/runtime/streams.h"
#include "sim/base/bits.h"
#include <inttypes.h>
#include <stdlib.h>

enum { ATTRIBUTE_COOPERATIVE = 2, ATTRIBUTE_CLUSTER = 4 };
enum { WORKSPACE_BYTES = 64, PENDING_LIMIT = 16 };

typedef struct {
  const void *stub;
  LaunchConfig config;
  void **arguments;
  bool is_cooperative;
} LaunchRequest;

// The arguments of a launch may launch kernels themselves, between its <<<...>>> and its call.
static _Thread_local LaunchConfig pending[PENDING_LIMIT];
static _Thread_local size_t pending_count;

static uint64_t volume(Dim3 size) { return (uint64_t)size.x * size.y * size.z; }

static CudaStatus check_shape(const KernelEntry *entry, const LaunchRequest *request, Error *why) {
  Dim3 grid = request->config.grid, block = request->config.block;
  size_t shared = request->config.shared_bytes;
  if (block.x > BLOCK_THREAD_LIMIT || block.y > BLOCK_THREAD_LIMIT || block.z > BLOCK_DEPTH_LIMIT ||
      volume(block) > kernel_thread_limit(entry)) {
    error_format(why, "its block is %u x %u x %u threads, and the most is %u, with a depth of %d", block.x, block.y,
                 block.z, kernel_thread_limit(entry), BLOCK_DEPTH_LIMIT);
    return cudaErrorInvalidConfiguration;
  }
  if (grid.x > INT32_MAX || grid.y > GRID_HEIGHT_LIMIT || grid.z > GRID_HEIGHT_LIMIT) {
    error_format(why, "its grid of %u x %u x %u blocks is too large", grid.x, grid.y, grid.z);
    return cudaErrorInvalidConfiguration;
  }
  if (shared > kernel_dynamic_shared_limit(entry)) {
    error_format(why, "it asks for %zu bytes of dynamic shared memory, and may have %u", shared,
                 kernel_dynamic_shared_limit(entry));
    return cudaErrorInvalidValue;
  }
  if (!request->is_cooperative) return cudaSuccess;
  uint64_t resident = (uint64_t)kernel_occupancy(entry, (uint32_t)volume(block), shared) * runtime.device.sms;
  if (volume(grid) <= resident) return cudaSuccess;
  error_format(why, "it is cooperative with %" PRIu64 " blocks, and %" PRIu64 " fit at once", volume(grid), resident);
  return cudaErrorCooperativeLaunchTooLarge;
}

// Many programs never look at the status, so warpfarm is told too.
static CudaStatus refuse(const char *name, CudaStatus status, const char *why) {
  Error *note = &runtime.session->refused_launch;
  if (!*note->message) error_format(note, "a launch of %s was refused, as on a GPU: %s", name, why);
  return runtime_report(status);
}

// Sound programs launch an empty grid when a loop has no work left, so it fails no variant. But so does a size that
// is divided by too large a tile, and that variant would then look the fastest.
static CudaStatus refuse_empty(const char *name) {
  runtime_warn("a launch of %s has no threads, so it was skipped, as on a GPU", name);
  return runtime_report(cudaErrorInvalidConfiguration);
}

static void require_supported(const KernelEntry *entry, uint64_t cluster_blocks) {
  if (cluster_blocks > 1) runtime_fail("%s runs in block clusters, which cannot be captured", entry->name);
  if (entry->kernel->has_relocations)
    runtime_fail("%s has relocatable code, which cannot be captured; build it without -rdc, -dc and -G", entry->name);
}

static void set_banks(const KernelEntry *entry, Launch *launch) {
  const Module *module = entry->module;
  for (size_t i = 0; i < module->cubin.data.count; i++) {
    const CubinData *data = &module->cubin.data.items[i];
    if (data->bank && (!data->code || data->code == entry->kernel->code))
      launch->banks[data->bank] = (ConstantBank){module->data[i], data->size};
  }
}

static ConstantBank gather_parameters(const CubinKernel *kernel, void **arguments) {
  static char bytes[CUBIN_PARAMETER_BYTE_LIMIT];
  memset(bytes, 0, kernel->parameter_bytes);
  for (size_t i = 0; i < kernel->parameters.count; i++)
    memcpy(bytes + kernel->parameters.items[i].offset, arguments[i], kernel->parameters.items[i].size);
  return (ConstantBank){bytes, kernel->parameter_bytes};
}

// nvcc names an anonymous namespace after a hash of the source's whole path. With zeros in its place, results are the
// same from any folder. The caller frees the name.
static char *name_without_path(const char *name) {
  static const char *const MARKS[] = {"_GLOBAL__N__", "_INTERNAL_"};
  enum { HASH_DIGITS = 8 };
  char *copy = memcpy(runtime_resize(NULL, strlen(name) + 1, 1), name, strlen(name) + 1);
  for (size_t i = 0; i < LENGTH(MARKS); i++)
    for (char *at = copy; (at = strstr(at, MARKS[i]));) {
      at += strlen(MARKS[i]);
      if (strspn(at, "0123456789abcdef") == HASH_DIGITS) memset(at, '0', HASH_DIGITS);
    }
  return copy;
}

static void show_progress(void *context, uint64_t blocks_done, uint64_t instructions) {
  const uint64_t *instructions_before = context;
  runtime.session->blocks_done = blocks_done;
  runtime.session->instructions = *instructions_before + instructions;
}

static void emulate(Launch *launch, uint64_t blocks) {
  Session *session = runtime.session;
  uint64_t number = ++session->launches, instructions_before = session->instructions;
  bool is_chosen =
      session->last_chosen == UINT64_MAX || (number <= session->last_chosen && session->is_chosen[number - 1]);
  LaunchReport report = {0};
  Error error = {0};
  if (is_chosen && !runtime.recording) runtime_fail("the program launches %s after it has exited", launch->name);
  launch->recording = is_chosen ? runtime.recording : NULL;
  session->blocks_done = 0;
  session->blocks = blocks;
  runtime.device.context = &instructions_before;
  runtime.device.call = host_calls_serve;
  runtime.device.progress = show_progress;
  if (!emulator_run(&runtime.device, launch, &report, &error)) {
    error_append(&error, " (launch %" PRIu64 ")", number);
    runtime_fail_with(&error);
  }
  show_progress(&instructions_before, blocks, report.instructions);
  runtime.device.context = NULL;
  if (*report.warning.message) runtime_warn("%s", report.warning.message);
}

static void run(const KernelEntry *entry, const LaunchRequest *request, uint64_t stream) {
  const CubinKernel *kernel = entry->kernel;
  Dim3 grid = request->config.grid, block = request->config.block;
  char *name = name_without_path(entry->name);
  Launch launch = {.function = module_function(entry->module, entry->name),
                   .name = name,
                   .grid = {grid.x, grid.y, grid.z},
                   .block = {block.x, block.y, block.z},
                   .registers = kernel->registers,
                   .stack_bytes = kernel->stack_bytes,
                   .static_shared_bytes = kernel->shared_section_bytes,
                   .dynamic_shared_bytes = (uint32_t)request->config.shared_bytes,
                   .parameters = gather_parameters(kernel, request->arguments),
                   .parameter_base = kernel->parameter_base,
                   .is_cooperative = request->is_cooperative,
                   .cuda_stream = stream};
  set_banks(entry, &launch);
  if (launch.is_cooperative) launch.grid_workspace = address_of(memory_allocate_internal(WORKSPACE_BYTES));
  emulate(&launch, volume(grid));
  if (launch.is_cooperative) memory_release(launch.grid_workspace);
  free(name);
}

static CudaStatus launch_kernel(LaunchRequest request) {
  RUNTIME_ENTER();
  const KernelEntry *entry = modules_find_kernel(request.stub);
  if (!entry) return refuse("a function", cudaErrorInvalidDeviceFunction, "it is no kernel of this program");
  uint64_t stream, cluster_blocks = entry->kernel->cluster_blocks;
  for (uint32_t i = 0; i < request.config.attribute_count; i++) {
    const LaunchAttribute *attribute = &request.config.attributes[i];
    const uint32_t *value = attribute->value;
    if (attribute->id == ATTRIBUTE_COOPERATIVE) request.is_cooperative = *value;
    if (attribute->id == ATTRIBUTE_CLUSTER) cluster_blocks = volume((Dim3){value[0], value[1], value[2]});
  }
  if (!volume(request.config.grid) || !volume(request.config.block)) return refuse_empty(entry->name);
  if (!streams_number(request.config.stream, &stream))
    return refuse(entry->name, cudaErrorInvalidResourceHandle, "its stream does not exist");
  Error why;
  CudaStatus status = check_shape(entry, &request, &why);
  if (status) return refuse(entry->name, status, why.message);
  require_supported(entry, cluster_blocks);
  run(entry, &request, stream);
  return cudaSuccess;
}

static CudaStream own_by_default(CudaStream stream) { return stream == STREAM_DEFAULT ? STREAM_PER_THREAD : stream; }

API CudaStatus cudaLaunchKernel(const void *stub, Dim3 grid, Dim3 block, void **arguments, size_t shared_bytes,
                                CudaStream stream) {
  return launch_kernel((LaunchRequest){stub, {grid, block, shared_bytes, .stream = stream}, arguments, false});
}

API CudaStatus cudaLaunchKernel_ptsz(const void *stub, Dim3 grid, Dim3 block, void **arguments, size_t shared_bytes,
                                     CudaStream stream) {
  return cudaLaunchKernel(stub, grid, block, arguments, shared_bytes, own_by_default(stream));
}

API CudaStatus cudaLaunchCooperativeKernel(const void *stub, Dim3 grid, Dim3 block, void **arguments,
                                           size_t shared_bytes, CudaStream stream) {
  return launch_kernel((LaunchRequest){stub, {grid, block, shared_bytes, .stream = stream}, arguments, true});
}

API CudaStatus cudaLaunchCooperativeKernel_ptsz(const void *stub, Dim3 grid, Dim3 block, void **arguments,
                                                size_t shared_bytes, CudaStream stream) {
  return cudaLaunchCooperativeKernel(stub, grid, block, arguments, shared_bytes, own_by_default(stream));
}

API CudaStatus cudaLaunchKernelExC(const LaunchConfig *config, const void *stub, void **arguments) {
  return launch_kernel((LaunchRequest){stub, *config, arguments, false});
}

API CudaStatus cudaLaunchKernelExC_ptsz(const LaunchConfig *config, const void *stub, void **arguments) {
  LaunchRequest request = {stub, *config, arguments, false};
  request.config.stream = own_by_default(config->stream);
  return launch_kernel(request);
}

// NOLINTBEGIN(*-reserved-identifier): these names are CUDA's

ALSO_NAMED(cudaLaunchKernel, __cudaLaunchKernel);
ALSO_NAMED(cudaLaunchKernel_ptsz, __cudaLaunchKernel_ptsz);

API uint32_t __cudaPushCallConfiguration(Dim3 grid, Dim3 block, size_t shared_bytes, CudaStream stream) {
  if (pending_count == PENDING_LIMIT) {
    RUNTIME_ENTER();
    runtime_fail("launches nest more than %d deep in one another's arguments", PENDING_LIMIT);
  }
  pending[pending_count++] = (LaunchConfig){grid, block, shared_bytes, .stream = stream};
  return 0;
}

API CudaStatus __cudaPopCallConfiguration(Dim3 *grid, Dim3 *block, size_t *shared_bytes, CudaStream *stream) {
  if (!pending_count) return runtime_report(cudaErrorMissingConfiguration);
  const LaunchConfig *config = &pending[--pending_count];
  *grid = config->grid;
  *block = config->block;
  *shared_bytes = config->shared_bytes;
  *stream = config->stream;
  return cudaSuccess;
}

// NOLINTEND(*-reserved-identifier)
