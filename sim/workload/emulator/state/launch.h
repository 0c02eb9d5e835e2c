// What a CUDA runtime hands to the emulator: the device with its memory, and one launch.
#pragma once
#include "sim/base/error.h"
#include <stdint.h>

// A piece of global memory.
typedef struct {
  uint64_t address; // as kernels see it. Equal inputs give equal packed files only if they give equal addresses
  uint64_t size;
  uint64_t padding; // bytes after it that exist too: an access there works, with a warning
  void *bytes;      // where the host has it
} DeviceBuffer;

// An access at most so far from a buffer gives a warning, reads zeros and writes nothing. A farther one is an error.
enum { NEAR_BUFFER_BYTES = 64 << 10 };

// The generic addresses of shared and local memory. No buffer may lie within 4 GiB after either.
#define SHARED_WINDOW 0x7e0000000000ULL
#define LOCAL_WINDOW 0x7e0100000000ULL
// Those of the constant banks lie above every buffer, which is how compiled code tells them.
#define CONSTANT_WINDOW 0x800000000000ULL

// The functions that device code calls in the runtime. The symbols of a cubin that name them are to be relocated to
// HOST_CALL_BASE + the HostCall. A call of any other address fails.
typedef enum { HOST_CALL_VPRINTF, HOST_CALL_ASSERTFAIL, HOST_CALL_MALLOC, HOST_CALL_FREE, HOST_CALL_COUNT } HostCall;
#define HOST_CALL_BASE 0x7e0200000000ULL

// One thread, while it is in a host call.
typedef struct {
  // R4:R5 to R12:R13. __assertfail has its message, its file, its line (the low half), and its function.
  uint64_t arguments[5];
  uint32_t block[3];
  uint32_t thread[3];
  struct Warp *warp; // for emulator_read
  uint32_t lane;
} Caller;

// What the runtime provides.
typedef struct {
  // In the order of their addresses, without overlap. A host call may change both fields, and what they point to.
  const DeviceBuffer *buffers;
  size_t buffer_count;
  uint32_t sms; // SR_VIRTUALSMID and its kin count up to this; 0 means 1
  void *context;
  // Called for each lane in turn. A false return ends the launch, and the emulator adds the place to the message.
  bool (*call)(void *context, HostCall call, const Caller *caller, uint64_t *result, Error *error);
  // Called about every million warp instructions, with those of this launch so far; or NULL.
  void (*progress)(void *context, uint64_t blocks_done, uint64_t instructions);
  bool portable;  // leave the host's AVX2 unused
  uint64_t clock; // what the clock registers show. Each warp instruction adds 1
} Device;

typedef struct {
  const void *bytes;
  size_t size;
} ConstantBank;

enum { CONSTANT_BANK_COUNT = 18 };

typedef struct {
  struct Function *function;
  const char *name; // for messages and the packed file; NULL means the function's own
  uint32_t grid[3];
  uint32_t block[3];
  uint32_t registers;            // per thread
  uint32_t stack_bytes;          // per thread, as the cubin says. The emulator's stacks grow if that is too little
  uint32_t static_shared_bytes;  // the size of the cubin's section, with the 1 KiB that sm_90 reserves; 0 without one
  uint32_t dynamic_shared_bytes; // as the launch asks
  // The emulator makes bank 0 itself, from the sizes, the windows and these parameters, so banks[0] is not read.
  ConstantBank parameters;
  uint32_t parameter_base; // their offset in bank 0
  ConstantBank banks[CONSTANT_BANK_COUNT];
  bool is_cooperative;     // all blocks run at once
  uint64_t grid_workspace; // of a cooperative launch: the address of a buffer of 64 zeroed bytes, for grid barriers
  uint64_t cuda_stream;    // as in Kernel
  // The most warp instructions that may run without a block coming to its end; 0 means DEFAULT_INSTRUCTION_BUDGET.
  // A cooperative launch gets eight times as many.
  uint64_t instruction_budget;
  struct Recording *recording; // NULL for a launch that only runs
} Launch;

enum { DEFAULT_INSTRUCTION_BUDGET = 1 << 28 };

typedef struct {
  uint64_t instructions; // warp instructions
  Error warning;         // on the first access near a buffer but outside it; or empty
} LaunchReport;
