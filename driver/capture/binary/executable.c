// Programs often link the driver API for a path that they never take, so it is no fault here. A library's calls are:
// without a GPU they return an error, and a program that ignores it would be captured without that work.
#include "driver/capture/binary/executable.h"

#include "driver/capture/binary/elf_file.h"
#include "sim/base/bits.h"
#include <ctype.h>

static const char RUNTIME_STEM[] = "libcudart.so.", RUNTIME_RELEASE[] = "13";

static const struct {
  const char *prefix; // of its functions
  const char *name;
} LIBRARIES[] = {{"cublas", "cuBLAS"},     {"cudnn", "cuDNN"},   {"cufft", "cuFFT"},       {"curand", "cuRAND"},
                 {"cusolver", "cuSOLVER"}, {"cudss", "cuDSS"},   {"cusparse", "cuSPARSE"}, {"cutensor", "cuTENSOR"},
                 {"nccl", "NCCL"},         {"nvjpeg", "nvJPEG"}, {"nvrtc", "NVRTC"},       {"nppi", "NPP"},
                 {"npps", "NPP"}};

static bool starts_with(const char *text, const char *start) { return !strncmp(text, start, strlen(start)); }

// The release of the shared runtime that the program needs, or NULL.
static const char *needed_runtime(const ElfFile *file) {
  const ElfSection *section = elf_find_section(file, ".dynamic");
  Elf64_Dyn entry;
  for (uint64_t at = 0; section && span_read(section->content, at, &entry, sizeof entry); at += sizeof entry) {
    const char *name = entry.d_tag == DT_NEEDED ? span_text(elf_names_of(file, section), entry.d_un.d_val) : "";
    if (starts_with(name, RUNTIME_STEM)) return name + strlen(RUNTIME_STEM);
  }
  return NULL;
}

static bool check_runtime(const ElfFile *file, Error *error) {
  const char *release = needed_runtime(file);
  if (!release && elf_find_section(file, ".nvFatBinSegment"))
    return error_set(error, "has CUDA's static runtime, which is nvcc's default; build it with -cudart shared");
  return !release || !strcmp(release, RUNTIME_RELEASE) ||
         error_set(error,
                   "needs the runtime of CUDA %.20s, and warpfarm stands in for that of CUDA %s; build it with that",
                   release, RUNTIME_RELEASE);
}

static bool check_import(const char *name, Error *error) {
  for (size_t i = 0; i < LENGTH(LIBRARIES); i++)
    if (starts_with(name, LIBRARIES[i].prefix))
      return error_set(error, "calls %s (%.100s), which cannot be captured; only kernels of the program's own can",
                       LIBRARIES[i].name, name);
  return true;
}

bool executable_check(Arena *arena, Span bytes, const char **driver_call, Error *error) {
  ElfFile file;
  *driver_call = NULL;
  if (!elf_read(arena, bytes, &file)) return true;
  if (file.header.e_machine == EM_CUDA)
    return error_set(error, "is a cubin, which has no host code; capture the program that launches its kernels");
  if (!check_runtime(&file, error)) return false;
  ElfSymbols symbols = elf_read_symbols(arena, &file, ".dynsym");
  for (size_t i = 0; i < symbols.count; i++) {
    const char *name = symbols.items[i].entry.st_shndx == SHN_UNDEF ? symbols.items[i].name : "";
    if (!check_import(name, error)) return false;
    if (!*driver_call && starts_with(name, "cu") && isupper((unsigned char)name[2])) *driver_call = name;
  }
  return true;
}
