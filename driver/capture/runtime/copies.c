// The calls that copy and fill memory. A copy from the host to the device is also recorded, as a tracer records it.
// The asynchronous forms differ only by a last argument, the stream, which changes nothing here.
#include "driver/capture/runtime/memory.h"
#include "driver/capture/runtime/modules.h"
#include <string.h>

// One end of a copy: rows of slices.
typedef struct {
  uint64_t address;
  size_t pitch;      // from one row to the next
  size_t slice_rows; // from one slice to the next
  // Set by locate.
  char *bytes;
  bool is_on_device;
} Region;

static size_t row_offset(const Region *region, size_t row, size_t slice) {
  return (slice * region->slice_rows + row) * region->pitch;
}

// False unless the region lies within one buffer, or is the program's own memory and may be so.
static bool locate(Region *region, Extent extent, bool must_be_known) {
  Allocation found;
  region->bytes = pointer_to(region->address);
  if (!memory_find(region->address, &found))
    return region->address && !must_be_known && !memory_is_ours(region->address);
  if (found.kind == BUFFER_REGISTERED) return true;
  uint64_t offset = region->address - found.buffer.address, room = found.buffer.size - offset;
  region->bytes = (char *)found.buffer.bytes + offset;
  region->is_on_device = found.kind != BUFFER_PINNED && found.kind != BUFFER_ALIAS;
  return extent.width <= room && extent.height <= room && extent.depth <= room &&
         row_offset(region, extent.height - 1, extent.depth - 1) <= room - extent.width;
}

static bool is_empty(Extent extent) { return !extent.width || !extent.height || !extent.depth; }

static void record(uint64_t address, uint64_t bytes) {
  Error error = {0};
  if (runtime.recording && runtime.session->launches < runtime.session->last_chosen &&
      !recording_add_copy(runtime.recording, address, bytes, &error))
    runtime_fail_with(&error);
}

static CudaStatus copy(Region target, Region source, Extent extent, CopyDirection direction) {
  RUNTIME_ENTER();
  if (direction > DIRECTION_DEFAULT) return runtime_report(cudaErrorInvalidMemcpyDirection);
  if (is_empty(extent)) return cudaSuccess;
  if (extent.width > target.pitch || extent.width > source.pitch) return runtime_report(cudaErrorInvalidPitchValue);
  if (!locate(&target, extent, direction == HOST_TO_DEVICE || direction == DEVICE_TO_DEVICE) ||
      !locate(&source, extent, direction == DEVICE_TO_HOST || direction == DEVICE_TO_DEVICE))
    return runtime_report(cudaErrorInvalidValue);
  for (size_t slice = 0; slice < extent.depth; slice++)
    for (size_t row = 0; row < extent.height; row++) {
      size_t offset = row_offset(&target, row, slice);
      memmove(target.bytes + offset, source.bytes + row_offset(&source, row, slice), extent.width);
      if (target.is_on_device && !source.is_on_device) record(target.address + offset, extent.width);
    }
  return cudaSuccess;
}

static CudaStatus fill(Region target, int value, Extent extent) {
  RUNTIME_ENTER();
  if (is_empty(extent)) return cudaSuccess;
  if (extent.width > target.pitch || !locate(&target, extent, true)) return runtime_report(cudaErrorInvalidValue);
  for (size_t slice = 0; slice < extent.depth; slice++)
    for (size_t row = 0; row < extent.height; row++)
      memset(target.bytes + row_offset(&target, row, slice), value, extent.width);
  return cudaSuccess;
}

static Region flat(const void *pointer, size_t pitch) {
  return (Region){.address = address_of(pointer), .pitch = pitch};
}

static Region solid(PitchedPointer memory, Extent position) {
  Region region = {.address = address_of(memory.pointer), .pitch = memory.pitch, .slice_rows = memory.height};
  region.address += row_offset(&region, position.height, position.depth) + position.width;
  return region;
}

#define WITH_ALL_FORMS(function)                                                                                       \
  ALSO_NAMED(function, function##_ptds);                                                                               \
  ALSO_NAMED(function, function##Async);                                                                               \
  ALSO_NAMED(function, function##Async_ptsz)

API CudaStatus cudaMemcpy(void *target, const void *source, size_t size, CopyDirection direction) {
  return copy(flat(target, size), flat(source, size), (Extent){size, 1, 1}, direction);
}
WITH_ALL_FORMS(cudaMemcpy);

API CudaStatus cudaMemcpy2D(void *target, size_t target_pitch, const void *source, size_t source_pitch, size_t width,
                            size_t height, CopyDirection direction) {
  return copy(flat(target, target_pitch), flat(source, source_pitch), (Extent){width, height, 1}, direction);
}
WITH_ALL_FORMS(cudaMemcpy2D);

API CudaStatus cudaMemcpy3D(const Copy3d *request) {
  if (!request || request->source.array || request->target.array) return runtime_report(cudaErrorInvalidValue);
  return copy(solid(request->target.memory, request->target.position),
              solid(request->source.memory, request->source.position), request->extent, request->direction);
}
WITH_ALL_FORMS(cudaMemcpy3D);

API CudaStatus cudaMemcpyPeer(void *target, int target_device, const void *source, int source_device, size_t size) {
  if (target_device || source_device) return runtime_report(cudaErrorInvalidDevice);
  return cudaMemcpy(target, source, size, DEVICE_TO_DEVICE);
}
ALSO_NAMED(cudaMemcpyPeer, cudaMemcpyPeerAsync);

API CudaStatus cudaMemset(void *target, int value, size_t size) {
  return fill(flat(target, size), value, (Extent){size, 1, 1});
}
WITH_ALL_FORMS(cudaMemset);

API CudaStatus cudaMemset2D(void *target, size_t pitch, int value, size_t width, size_t height) {
  return fill(flat(target, pitch), value, (Extent){width, height, 1});
}
WITH_ALL_FORMS(cudaMemset2D);

API CudaStatus cudaMemset3D(PitchedPointer target, int value, Extent extent) {
  return fill(solid(target, (Extent){0}), value, extent);
}
WITH_ALL_FORMS(cudaMemset3D);

static CudaStatus find_in_symbol(const void *symbol, size_t size, size_t offset, char **place) {
  RUNTIME_ENTER();
  size_t whole;
  if (!modules_find_variable(symbol, place, &whole)) return runtime_report(cudaErrorInvalidSymbol);
  if (offset > whole || size > whole - offset) return runtime_report(cudaErrorInvalidValue);
  *place += offset;
  return cudaSuccess;
}

API CudaStatus cudaMemcpyToSymbol(const void *symbol, const void *source, size_t size, size_t offset,
                                  CopyDirection direction) {
  char *place;
  CudaStatus status = find_in_symbol(symbol, size, offset, &place);
  return status ? status : cudaMemcpy(place, source, size, direction);
}
WITH_ALL_FORMS(cudaMemcpyToSymbol);

API CudaStatus cudaMemcpyFromSymbol(void *target, const void *symbol, size_t size, size_t offset,
                                    CopyDirection direction) {
  char *place;
  CudaStatus status = find_in_symbol(symbol, size, offset, &place);
  return status ? status : cudaMemcpy(target, place, size, direction);
}
WITH_ALL_FORMS(cudaMemcpyFromSymbol);

API CudaStatus cudaGetSymbolAddress(char **place, const void *symbol) { return find_in_symbol(symbol, 0, 0, place); }

API CudaStatus cudaGetSymbolSize(size_t *size, const void *symbol) {
  RUNTIME_ENTER();
  char *place;
  return modules_find_variable(symbol, &place, size) ? cudaSuccess : runtime_report(cudaErrorInvalidSymbol);
}
