// A cubin is an ELF file. A section that belongs to a kernel names that kernel's code in its sh_info.
// The sections .nv.info hold records: a format, an attribute, and 16 bits that are a value or, in the sized format,
// the length of what follows.
#include "driver/capture/binary/cubin.h"

#include "driver/capture/binary/elf_file.h"
#include "sim/base/bits.h"
#include "sim/workload/emulator/emulator.h"
#include <stdlib.h>

enum { FORMAT_SIZED = 4, RECORD_HEADER_BYTES = 4 };
enum {
  ATTRIBUTE_MAX_THREADS = 0x05,
  ATTRIBUTE_PARAMETER_BANK = 0x0a,
  ATTRIBUTE_REQUIRED_THREADS = 0x10,
  ATTRIBUTE_STACK_BYTES = 0x12,
  ATTRIBUTE_PARAMETER = 0x17,
  ATTRIBUTE_REGISTERS = 0x2f,
  ATTRIBUTE_CLUSTER = 0x3d,
  ATTRIBUTE_LARGE_PARAMETER = 0x45
};
enum { PARAMETER_SIZE_SHIFT = 18 };
enum { RELOCATION_ADDRESS = 2, RELOCATION_GENERIC_ADDRESS = 4 };
enum { SYMBOL_IS_KERNEL = 0x10 }; // in st_other
enum { NOTE_VIRTUAL_SM_OFFSET = 26 };
enum { BANK_BYTE_LIMIT = 1 << 16, SHARED_BYTE_LIMIT = 1 << 24 };
#define GLOBAL_BYTE_LIMIT (1ULL << 36)

// What a section has become. Both count from 1, and 0 means nothing.
typedef struct {
  size_t data;
  size_t kernel;
} SectionUse;

typedef struct {
  Arena *arena;
  Cubin *cubin;
  ElfFile file;
  ElfSymbols symbols;
  SectionUse *uses; // for each section
} CubinReader;

static bool starts_with(const char *text, const char *start) { return !strncmp(text, start, strlen(start)); }

static SectionUse use_of(const CubinReader *reader, uint64_t section) {
  return section < reader->file.section_count ? reader->uses[section] : (SectionUse){0};
}

static CubinKernel *kernel_of(const CubinReader *reader, uint64_t section) {
  size_t number = use_of(reader, section).kernel;
  return number ? &reader->cubin->kernels.items[number - 1] : NULL;
}

// Bank 0 holds the parameters, and is made at each launch.
static bool read_data(CubinReader *reader, uint32_t number) {
  static const char CONSTANT[] = ".nv.constant";
  const ElfSection *section = &reader->file.sections[number];
  CubinData data = {.content = section->content, .size = section->header.sh_size};
  if (starts_with(section->name, CONSTANT)) {
    char *end;
    uint64_t bank = strtoul(section->name + strlen(CONSTANT), &end, 10);
    if (!bank) return true;
    if (bank >= CONSTANT_BANK_COUNT || data.size > BANK_BYTE_LIMIT) return false;
    data.bank = (uint32_t)bank;
    data.code = *end ? section->header.sh_info : 0;
  } else if (!starts_with(section->name, ".nv.global")) {
    return true;
  }
  *VECTOR_ADD(reader->arena, reader->cubin->data, 1) = data;
  reader->uses[number].data = reader->cubin->data.count;
  return data.size <= GLOBAL_BYTE_LIMIT;
}

static bool read_symbol(CubinReader *reader, const ElfSymbol *symbol) {
  Cubin *cubin = reader->cubin;
  const Elf64_Sym *entry = &symbol->entry;
  if (!entry->st_shndx || entry->st_shndx >= reader->file.section_count) return true;
  SectionUse *use = &reader->uses[entry->st_shndx];
  if (ELF64_ST_TYPE(entry->st_info) == STT_FUNC && entry->st_other & SYMBOL_IS_KERNEL) {
    *VECTOR_ADD(reader->arena, cubin->kernels, 1) = (CubinKernel){.name = symbol->name, .code = entry->st_shndx};
    use->kernel = cubin->kernels.count;
  } else if (use->data && ELF64_ST_TYPE(entry->st_info) != STT_SECTION) {
    *VECTOR_ADD(reader->arena, cubin->variables, 1) =
        (CubinVariable){symbol->name, use->data - 1, entry->st_value, entry->st_size};
    return span_has((Span){.size = cubin->data.items[use->data - 1].size}, entry->st_value, entry->st_size);
  }
  return true;
}

static bool add_parameter(CubinReader *reader, CubinKernel *kernel, Span record, uint32_t size_shift) {
  size_t ordinal = span_number(record, 4, 2);
  CubinParameter parameter = {(uint32_t)span_number(record, 6, 2), (uint32_t)span_number(record, 8, 4) >> size_shift};
  if (!span_has((Span){.size = CUBIN_PARAMETER_BYTE_LIMIT}, parameter.offset, parameter.size)) return false;
  while (kernel->parameters.count <= ordinal) *VECTOR_ADD(reader->arena, kernel->parameters, 1) = (CubinParameter){0};
  kernel->parameters.items[ordinal] = parameter;
  kernel->parameter_bytes = max32(kernel->parameter_bytes, parameter.offset + parameter.size);
  return true;
}

static uint32_t product_of_three(Span record) {
  return (uint32_t)(span_number(record, 0, 4) * span_number(record, 4, 4) * span_number(record, 8, 4));
}

static bool read_kernel_record(CubinReader *reader, CubinKernel *kernel, uint64_t attribute, Span record) {
  switch (attribute) {
  case ATTRIBUTE_PARAMETER: return add_parameter(reader, kernel, record, PARAMETER_SIZE_SHIFT);
  case ATTRIBUTE_LARGE_PARAMETER: return add_parameter(reader, kernel, record, 0);
  case ATTRIBUTE_PARAMETER_BANK: kernel->parameter_base = (uint32_t)span_number(record, 4, 2); return true;
  case ATTRIBUTE_MAX_THREADS:
  case ATTRIBUTE_REQUIRED_THREADS: kernel->thread_limit = product_of_three(record); return true;
  case ATTRIBUTE_CLUSTER: kernel->cluster_blocks = product_of_three(record); return true;
  default: return true;
  }
}

// Such a record is a symbol and a value.
static void read_module_record(const CubinReader *reader, uint64_t attribute, Span record) {
  uint64_t index = span_number(record, 0, 4);
  if (index >= reader->symbols.count || !(reader->symbols.items[index].entry.st_other & SYMBOL_IS_KERNEL)) return;
  CubinKernel *kernel = kernel_of(reader, reader->symbols.items[index].entry.st_shndx);
  uint32_t value = (uint32_t)span_number(record, 4, 4);
  if (kernel && attribute == ATTRIBUTE_REGISTERS) kernel->registers = value;
  if (kernel && attribute == ATTRIBUTE_STACK_BYTES) kernel->stack_bytes = value == UINT32_MAX ? 0 : value; // recursion
}

static bool read_records(CubinReader *reader, const ElfSection *section) {
  CubinKernel *kernel = kernel_of(reader, section->header.sh_info);
  for (uint64_t at = 0; at < section->content.size;) {
    uint64_t attribute = span_number(section->content, at + 1, 1);
    uint64_t size = span_number(section->content, at, 1) == FORMAT_SIZED ? span_number(section->content, at + 2, 2) : 0;
    Span record;
    if (!span_part(section->content, at + RECORD_HEADER_BYTES, size, &record)) return false;
    if (kernel && !read_kernel_record(reader, kernel, attribute, record)) return false;
    if (!section->header.sh_info) read_module_record(reader, attribute, record);
    at += RECORD_HEADER_BYTES + size;
  }
  return true;
}

static bool add_relocation(CubinReader *reader, size_t data, const Elf64_Rela *entry, bool has_addend) {
  const CubinData *place = &reader->cubin->data.items[data];
  uint64_t type = ELF64_R_TYPE(entry->r_info), index = ELF64_R_SYM(entry->r_info);
  if (index >= reader->symbols.count || !span_has(place->content, entry->r_offset, sizeof(uint64_t))) return false;
  const ElfSymbol *symbol = &reader->symbols.items[index];
  size_t target = use_of(reader, symbol->entry.st_shndx).data;
  uint64_t addend = has_addend ? (uint64_t)entry->r_addend : span_number(place->content, entry->r_offset, 8);
  *VECTOR_ADD(reader->arena, reader->cubin->relocations, 1) =
      (CubinRelocation){.data = data,
                        .offset = entry->r_offset,
                        .outside = target ? NULL : symbol->name,
                        .target_data = target ? target - 1 : 0,
                        .target_offset = symbol->entry.st_value + addend};
  return !target || type == RELOCATION_ADDRESS || type == RELOCATION_GENERIC_ADDRESS;
}

static bool read_relocations(CubinReader *reader, const ElfSection *section) {
  bool has_addends = section->header.sh_type == SHT_RELA;
  size_t entry_bytes = has_addends ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
  CubinKernel *kernel = kernel_of(reader, section->header.sh_info);
  size_t data = use_of(reader, section->header.sh_info).data;
  if (kernel && section->content.size) kernel->has_relocations = true;
  Elf64_Rela entry = {0};
  for (uint64_t at = 0; data && span_read(section->content, at, &entry, entry_bytes); at += entry_bytes)
    if (!add_relocation(reader, data - 1, &entry, has_addends)) return false;
  return true;
}

static bool read_shared(const CubinReader *reader, const ElfSection *section) {
  CubinKernel *kernel = kernel_of(reader, section->header.sh_info);
  if (kernel) kernel->shared_section_bytes = (uint32_t)section->header.sh_size;
  return section->header.sh_size <= SHARED_BYTE_LIMIT;
}

static bool read_section(CubinReader *reader, const ElfSection *section) {
  if (section->header.sh_type == SHT_REL || section->header.sh_type == SHT_RELA)
    return read_relocations(reader, section);
  if (starts_with(section->name, ".nv.info")) return read_records(reader, section);
  if (starts_with(section->name, ".nv.shared.")) return read_shared(reader, section);
  if (!strcmp(section->name, ".debug_line")) reader->cubin->has_lines = true;
  if (!strcmp(section->name, ".note.nv.cuinfo"))
    reader->cubin->virtual_sm = (uint32_t)span_number(section->content, NOTE_VIRTUAL_SM_OFFSET, 2);
  return true;
}

static bool fail_part(const char *what, const char *name, Error *error) {
  return error_set(error, "the program's cubin is damaged, or from an unknown compiler: see its %s '%.200s'", what,
                   name);
}

bool cubin_read(Arena *arena, Span bytes, Cubin *cubin, Error *error) {
  CubinReader reader = {.arena = arena, .cubin = cubin};
  const ElfFile *file = &reader.file;
  *cubin = (Cubin){0};
  if (!elf_read(arena, bytes, &reader.file) || file->header.e_machine != EM_CUDA)
    return error_set(error, "the program's cubin is damaged: it is no ELF file for a GPU");
  reader.symbols = elf_read_symbols(arena, file, ".symtab");
  reader.uses = arena_alloc(arena, file->section_count, sizeof(SectionUse));
  for (uint32_t i = 1; i < file->section_count; i++)
    if (!read_data(&reader, i)) return fail_part("section", file->sections[i].name, error);
  for (size_t i = 0; i < reader.symbols.count; i++)
    if (!read_symbol(&reader, &reader.symbols.items[i]))
      return fail_part("symbol", reader.symbols.items[i].name, error);
  for (size_t i = 1; i < file->section_count; i++)
    if (!read_section(&reader, &file->sections[i])) return fail_part("section", file->sections[i].name, error);
  return true;
}

const CubinKernel *cubin_find_kernel(const Cubin *cubin, const char *name) {
  for (size_t i = 0; i < cubin->kernels.count; i++)
    if (!strcmp(cubin->kernels.items[i].name, name)) return &cubin->kernels.items[i];
  return NULL;
}

const CubinVariable *cubin_find_variable(const Cubin *cubin, const char *name) {
  for (size_t i = 0; i < cubin->variables.count; i++)
    if (!strcmp(cubin->variables.items[i].name, name)) return &cubin->variables.items[i];
  return NULL;
}
