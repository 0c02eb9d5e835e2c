// The rest of the runtime's functions. All are exported, since the loader ends a program that lacks one, even if the
// program never calls it.
#include "driver/capture/runtime/runtime.h"

#define REFUSED(name, thing)                                                                                           \
  API _Noreturn void name(void) {                                                                                      \
    runtime_enter();                                                                                                   \
    runtime_fail("the program calls %s, but %s", #name, thing);                                                        \
  }

#define NOTHING_TO_DO(name)                                                                                            \
  API CudaStatus name(void) { return cudaSuccess; }
#define TEXTURE(name) REFUSED(name, "textures, surfaces and CUDA arrays cannot be captured")
#define GRAPH(name) REFUSED(name, "CUDA graphs cannot be captured; launch the kernels one by one")
#define CLUSTER(name) REFUSED(name, "block clusters cannot be captured")
#define SHARING(name)                                                                                                  \
  REFUSED(name, "work that is shared with graphics, other GPUs or other processes cannot be captured")
#define DRIVER(name)                                                                                                   \
  REFUSED(name, "the driver API cannot be captured. Libraries such as cuBLAS use it, and so does CUDA's static "       \
                "runtime, which -cudart shared replaces")
#define MISSING(name) REFUSED(name, "warpfarm's stand-in for the CUDA runtime lacks that function")

// NOLINTBEGIN(*-reserved-identifier): these names are CUDA's
#include "driver/capture/runtime/other_calls.def"
// NOLINTEND(*-reserved-identifier)
