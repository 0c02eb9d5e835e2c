// Runs compiled CUDA kernels without a GPU, from the compiler's listing for sm_75 to sm_90. It computes true values,
// and can record what each warp issues as a packed workload (see recording.h). A CUDA runtime calls
//
//     listing_read  [listing_add_lines]  listing_function  { emulator_run } ...  listing_close
//
// Nothing here is safe for two threads at once. A launch runs with the default floating-point settings, whatever those
// of the calling program are.
#pragma once
#include "sim/workload/emulator/state/launch.h"

enum { EMULATOR_LOWEST_SM = 75, EMULATOR_HIGHEST_SM = 90 };

typedef struct Listing Listing;   // the code of one cubin
typedef struct Function Function; // a kernel, with the device functions that it calls
typedef struct Recording Recording;

// Reads what `cuobjdump -sass` prints for one cubin. An instruction that the emulator does not know is no error here:
// the launch that reaches it fails. Returns NULL on failure.
Listing *listing_read(const char *path, Error *error);
// Reads what `nvdisasm -c -gi` prints for the same cubin, which has lines if it has a section .debug_line.
// Call it before the first launch.
bool listing_add_lines(Listing *listing, const char *path, Error *error);
// By its mangled name; NULL if there is none.
Function *listing_function(Listing *listing, const char *name);
void listing_close(Listing *listing);

// A failure names the kernel, the instruction, its pc and its source line. A recording is of no use after one.
bool emulator_run(Device *device, const Launch *launch, LaunchReport *report, Error *error);
// For a host call: copies from a generic address, as the calling thread sees it. False if some byte does not exist.
bool emulator_read(const Caller *caller, uint64_t address, void *bytes, size_t size);
