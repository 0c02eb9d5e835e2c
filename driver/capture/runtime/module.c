// The toolkit's programs work on files, which lie in the session's folder.
#include "driver/capture/runtime/module.h"

#include "driver/capture/binary/fatbin.h"
#include "driver/capture/runtime/memory.h"
#include "driver/capture/session/files.h"
#include "driver/capture/session/tool.h"
#include <unistd.h>

static const char *const HOST_CALLS[HOST_CALL_COUNT] = {[HOST_CALL_VPRINTF] = "vprintf",
                                                        [HOST_CALL_ASSERTFAIL] = "__assertfail",
                                                        [HOST_CALL_MALLOC] = "malloc",
                                                        [HOST_CALL_FREE] = "free"};

static const char *session_file(Arena *arena, const char *name) {
  const char *path = arena_printf(arena, "%s/%s", runtime.folder, name);
  unlink(path);
  return path;
}

// The tool gets no variable but PATH, so neither the stand-in nor the user's locale reaches it.
static bool run_tool(Arena *arena, const char *const *words, const char *output, Error *error) {
  char path[PATH_MAX];
  Tool tool = {.path = path,
               .words = words,
               .environment = (const char *[]){arena_printf(arena, "PATH=%s", runtime.session->path),
                                               arena_printf(arena, "TMPDIR=%s", runtime.folder), NULL},
               .output = output,
               .errors = session_file(arena, "errors")};
  int status;
  Span said;
  if (!tool_require(*words, runtime.session->path, path, error) || !tool_run(&tool, &status, error)) return false;
  if (!status) return true;
  if (!files_read(arena, tool.errors, &said, error)) return false;
  error_format(error, "%s ", path);
  tool_append_status(error, status);
  error_append(error, ": %.*s", (int)strcspn(said.bytes, "\n"), said.bytes);
  return false;
}

// As a GPU's driver does with a program that has no cubin for it.
static bool assemble(Arena *arena, FatbinImage *image, Error *error) {
  const char *ptx = session_file(arena, "module.ptx"), *cubin = session_file(arena, "module.cubin");
  image->sm = runtime.session->gpu.sm;
  const char *target = arena_printf(arena, "-arch=sm_%u%s", image->sm, image->is_specific ? "a" : "");
  return files_write(ptx, image->bytes, error) &&
         run_tool(arena, (const char *[]){"ptxas", target, "-o", cubin, ptx, NULL}, "/dev/null", error) &&
         files_read(arena, cubin, &image->bytes, error);
}

static bool read_cubin(Arena *arena, void *context, Error *error) {
  Module *module = context;
  FatbinImage image;
  uint32_t sm = runtime.session->gpu.sm;
  if (!fatbin_choose(arena, (Span){module->fatbin, fatbin_size(module->fatbin)}, sm, &image, error) ||
      (image.is_ptx && !assemble(arena, &image, error)) || !cubin_read(arena, image.bytes, &module->cubin, error))
    return false;
  if (image.sm != sm)
    runtime_warn("the program has no code for sm_%u, so that for sm_%u was captured; build it with -arch=sm_%u", sm,
                 image.sm, sm);
  module->image = image.bytes;
  module->sm = image.sm;
  module->data = arena_alloc(arena, module->cubin.data.count, sizeof(char *));
  return true;
}

// A function that the runtime lacks gets an address whose call fails, since the code may never reach it.
static uint64_t address_for(const Module *module, const CubinRelocation *relocation) {
  if (!relocation->outside) return address_of(module->data[relocation->target_data]) + relocation->target_offset;
  uint64_t call = 0;
  while (call < HOST_CALL_COUNT && strcmp(HOST_CALLS[call], relocation->outside) != 0) call++;
  return HOST_CALL_BASE + call;
}

void module_reset(const Module *module) {
  const Cubin *cubin = &module->cubin;
  for (size_t i = 0; i < cubin->data.count; i++)
    if (cubin->data.items[i].content.size)
      memcpy(module->data[i], cubin->data.items[i].content.bytes, cubin->data.items[i].content.size);
    else
      memset(module->data[i], 0, cubin->data.items[i].size);
  for (size_t i = 0; i < cubin->relocations.count; i++) {
    const CubinRelocation *relocation = &cubin->relocations.items[i];
    uint64_t address = address_for(module, relocation);
    memcpy(module->data[relocation->data] + relocation->offset, &address, sizeof address);
  }
}

void module_load(Module *module) {
  Error error = {0};
  if (module->data) return;
  if (!arena_guard(&module->arena, read_cubin, module, &error)) runtime_fail_with(&error);
  for (size_t i = 0; i < module->cubin.data.count; i++)
    module->data[i] = memory_allocate_internal(module->cubin.data.items[i].size);
  module_reset(module);
}

static bool read_listing(Arena *arena, void *context, Error *error) {
  Module *module = context;
  const char *cubin = session_file(arena, "module.cubin");
  const char *code = session_file(arena, "module.sass"), *lines = session_file(arena, "module.lines");
  if (!files_write(cubin, module->image, error) ||
      !run_tool(arena, (const char *[]){"cuobjdump", "-sass", cubin, NULL}, code, error))
    return false;
  module->listing = listing_read(code, error);
  if (!module->listing || !module->cubin.has_lines) return module->listing;
  return run_tool(arena, (const char *[]){"nvdisasm", "-c", "-gi", cubin, NULL}, lines, error) &&
         listing_add_lines(module->listing, lines, error);
}

Function *module_function(Module *module, const char *name) {
  Error error = {0};
  if (!module->listing && !arena_guard(&module->arena, read_listing, module, &error)) runtime_fail_with(&error);
  Function *function = listing_function(module->listing, name);
  if (!function) runtime_fail("cuobjdump lists no code for the kernel %s", name);
  return function;
}
