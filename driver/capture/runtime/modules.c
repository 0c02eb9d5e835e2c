// A library that is unloaded takes its names and addresses with it, so they are forgotten then.
#include "driver/capture/runtime/modules.h"

#include <stdlib.h>

typedef struct {
  const void *twin;
  const char *name;
  Module *module;
} VariableEntry;

// What __cudaRegisterFatBinary gets.
typedef struct {
  uint32_t magic;
  uint32_t version;
  const void *fatbin;
} FatbinWrapper;

static VECTOR(Module *) modules;
static VECTOR(KernelEntry) kernels;
static VECTOR(VariableEntry) variables;

KernelEntry *modules_find_kernel(const void *stub) {
  for (KernelEntry *entry = kernels.items; entry && entry < kernels.items + kernels.count; entry++) {
    if (entry->stub != stub || !entry->module->fatbin) continue;
    module_load(entry->module);
    if (!entry->kernel) entry->kernel = cubin_find_kernel(&entry->module->cubin, entry->name);
    if (entry->kernel) return entry;
  }
  return NULL;
}

static bool find_by_name(Module *module, const char *name, char **place, size_t *size) {
  module_load(module);
  const CubinVariable *variable = cubin_find_variable(&module->cubin, name);
  if (!variable) return false;
  *place = module->data[variable->data] + variable->offset;
  *size = variable->size;
  return true;
}

bool modules_find_variable(const void *twin, char **place, size_t *size) {
  for (size_t i = 0; i < variables.count; i++) {
    const VariableEntry *entry = &variables.items[i];
    if (entry->twin == twin && entry->module->fatbin && find_by_name(entry->module, entry->name, place, size))
      return true;
  }
  return false;
}

void modules_reset(void) {
  for (size_t i = 0; i < modules.count; i++)
    if (modules.items[i]->fatbin && modules.items[i]->data) module_reset(modules.items[i]);
}

// NOLINTBEGIN(*-reserved-identifier): these names are CUDA's

API Module *__cudaRegisterFatBinary(const FatbinWrapper *wrapper) {
  RUNTIME_ENTER();
  Module *module = runtime_resize(NULL, 1, sizeof *module);
  *module = (Module){.fatbin = wrapper->fatbin};
  return *RUNTIME_ADD(modules) = module;
}

API void __cudaRegisterFatBinaryEnd(void) {}

// A forked process gets here too, as it exits, so this takes no lock.
API void __cudaUnregisterFatBinary(Module *module) { module->fatbin = NULL; }

API char __cudaInitModule(void) { return 1; }

API void __cudaRegisterFunction(Module *module, const void *stub, const char *name) {
  RUNTIME_ENTER();
  *RUNTIME_ADD(kernels) =
      (KernelEntry){.stub = stub, .name = name, .module = module, .dynamic_shared_limit = -1, .preferred_carveout = -1};
}

API void __cudaRegisterVar(Module *module, const void *twin, const char *address, const char *name) {
  (void)address;
  RUNTIME_ENTER();
  *RUNTIME_ADD(variables) = (VariableEntry){twin, name, module};
}

// The host reaches a managed variable through a pointer, which is set here.
API void __cudaRegisterManagedVar(Module *module, char **pointer, const char *address, const char *name) {
  RUNTIME_ENTER();
  size_t size;
  if (!find_by_name(module, name, pointer, &size)) runtime_fail("the cubin lacks the managed variable %s", name);
  __cudaRegisterVar(module, *pointer, address, name);
}

// The stub serves as the kernel's handle.
API CudaStatus __cudaGetKernel(const void **handle, const void *stub) {
  *handle = stub;
  return cudaSuccess;
}
ALSO_NAMED(__cudaGetKernel, cudaGetKernel);

// NOLINTEND(*-reserved-identifier)
