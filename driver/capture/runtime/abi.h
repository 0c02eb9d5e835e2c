// The types and numbers of CUDA 13's runtime API, as its reference manual gives them, so that this builds without its
// headers. Fields that the stand-in leaves zero are gathered into arrays.
#pragma once
#include <stddef.h>
#include <stdint.h>

#define API __attribute__((visibility("default")))
// Another exported name for a function above, such as the one that per-thread default streams use.
#define ALSO_NAMED(function, other) API extern __typeof__(function)(other) __attribute__((alias(#function)))

enum { RUNTIME_VERSION = 13000 };

typedef enum {
#define STATUS(name, number, text) name = (number),
#include "driver/capture/runtime/statuses.def"
#undef STATUS
} CudaStatus;

typedef struct {
  uint32_t x;
  uint32_t y;
  uint32_t z;
} Dim3;

// A handle is a small number here, which is the same in every run.
typedef uintptr_t CudaStream;
typedef uintptr_t CudaEvent;
enum { STREAM_DEFAULT = 0, STREAM_LEGACY = 1, STREAM_PER_THREAD = 2 };

typedef enum { HOST_TO_HOST, HOST_TO_DEVICE, DEVICE_TO_HOST, DEVICE_TO_DEVICE, DIRECTION_DEFAULT } CopyDirection;
typedef enum { MEMORY_UNREGISTERED, MEMORY_HOST, MEMORY_DEVICE, MEMORY_MANAGED } MemoryType;

// Also a position.
typedef struct {
  size_t width; // in bytes
  size_t height;
  size_t depth;
} Extent;

typedef struct {
  void *pointer;
  size_t pitch;
  size_t width;
  size_t height;
} PitchedPointer;

typedef struct {
  void *array;
  Extent position;
  PitchedPointer memory;
} CopySide;

typedef struct {
  CopySide source;
  CopySide target;
  Extent extent;
  CopyDirection direction;
} Copy3d;

typedef struct {
  MemoryType type;
  int device;
  void *device_pointer;
  void *host_pointer;
  long reserved[8];
} PointerAttributes;

typedef struct {
  size_t shared_bytes;
  size_t constant_bytes;
  size_t local_bytes;
  int max_threads_per_block;
  int registers;
  int ptx_version;
  int binary_version;
  int cache_mode;
  int max_dynamic_shared_bytes;
  int preferred_carveout;
  int cluster_settings[6];
  int reserved[16];
} FunctionAttributes;

typedef struct {
  uint32_t id;
  _Alignas(8) uint32_t value[16];
} LaunchAttribute;

typedef struct {
  Dim3 grid;
  Dim3 block;
  size_t shared_bytes;
  CudaStream stream;
  const LaunchAttribute *attributes;
  uint32_t attribute_count;
} LaunchConfig;

typedef struct {
  char name[256];
  char identifiers[28];
  size_t global_bytes;
  size_t shared_bytes_per_block;
  int registers_per_block;
  int warp_size;
  size_t max_pitch;
  int max_threads_per_block;
  int max_block[3];
  int max_grid[3];
  size_t constant_bytes;
  int major;
  int minor;
  size_t texture_alignment;
  size_t texture_pitch_alignment;
  int sms;
  int is_integrated;
  int maps_host_memory;
  int texture_and_surface_limits[39];
  size_t surface_alignment;
  int has_concurrent_kernels;
  int has_ecc;
  int pci[3];
  int has_tcc_driver;
  int copy_engines;
  int has_unified_addressing;
  int memory_bus_bits;
  int l2_bytes;
  int persisting_l2_bytes;
  int threads_per_sm;
  int has_stream_priorities;
  int caches_global_memory;
  int caches_local_memory;
  size_t shared_bytes_per_sm;
  int registers_per_sm;
  int has_managed_memory;
  int board[2];
  int has_native_host_atomics;
  int reads_pageable_memory;
  int has_concurrent_managed_access;
  int has_preemption;
  int uses_registered_host_pointers;
  int has_cooperative_launch;
  size_t most_shared_bytes_per_block;
  int host_page_tables[2];
  int blocks_per_sm;
  int access_policy_bytes;
  size_t reserved_shared_bytes;
  int has_host_registration;
  int graphics_features[3];
  int has_memory_pools;
  int other_features[15];
  int reserved[56];
} DeviceProperties;
