// All of a cubin but its code: what each kernel needs, the data of the module, and where addresses go in those data.
// Every offset and size in the result has been checked. Names and contents point into the cubin's bytes.
#pragma once
#include "driver/capture/binary/span.h"
#include "sim/base/arena.h"

enum { CUBIN_PARAMETER_BYTE_LIMIT = 1 << 15 };

// A section of global or constant memory.
typedef struct {
  Span content; // empty if it starts as zeros
  uint64_t size;
  uint32_t bank; // of constant memory; 0 for global memory
  uint32_t code; // the section of the kernel that it belongs to; 0 if it belongs to all
} CubinData;

// A variable, or any other named place in the data.
typedef struct {
  const char *name;
  size_t data; // an index in Cubin.data
  uint64_t offset;
  uint64_t size;
} CubinVariable;

// Eight bytes of the data that are to hold an address.
typedef struct {
  size_t data;
  uint64_t offset;
  const char *outside; // the name of a symbol that is not among the data, such as vprintf; or NULL
  size_t target_data;
  uint64_t target_offset; // with the addend
} CubinRelocation;

typedef struct {
  uint32_t offset; // among the parameters
  uint32_t size;
} CubinParameter;

typedef struct {
  const char *name;
  uint32_t code; // the number of its section
  uint32_t registers;
  uint32_t stack_bytes;
  uint32_t shared_section_bytes; // with what sm_90 reserves
  uint32_t thread_limit;         // from __launch_bounds__; or 0
  uint32_t cluster_blocks;       // from __cluster_dims__; or 0
  uint32_t parameter_base;       // in bank 0
  uint32_t parameter_bytes;
  VECTOR(CubinParameter) parameters;
  bool has_relocations; // in its code, as after -rdc or -G
} CubinKernel;

typedef struct {
  uint32_t virtual_sm; // of the PTX that it was compiled from; 0 if it does not say
  bool has_lines;
  VECTOR(CubinData) data;
  VECTOR(CubinVariable) variables;
  VECTOR(CubinRelocation) relocations;
  VECTOR(CubinKernel) kernels;
} Cubin;

bool cubin_read(Arena *arena, Span bytes, Cubin *cubin, Error *error);
const CubinKernel *cubin_find_kernel(const Cubin *cubin, const char *name);     // or NULL
const CubinVariable *cubin_find_variable(const Cubin *cubin, const char *name); // or NULL
