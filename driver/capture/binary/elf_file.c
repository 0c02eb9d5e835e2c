#include "driver/capture/binary/elf_file.h"

static bool read_section(Span bytes, uint64_t offset, ElfSection *section) {
  const Elf64_Shdr *header = &section->header;
  return span_read(bytes, offset, &section->header, sizeof section->header) &&
         (header->sh_type == SHT_NOBITS || header->sh_type == SHT_NULL ||
          span_part(bytes, header->sh_offset, header->sh_size, &section->content));
}

bool elf_read(Arena *arena, Span bytes, ElfFile *file) {
  const Elf64_Ehdr *header = &file->header;
  if (!span_read(bytes, 0, &file->header, sizeof file->header) || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
      header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB ||
      header->e_shstrndx >= header->e_shnum || !span_has(bytes, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr)))
    return false;
  file->section_count = header->e_shnum;
  file->sections = arena_alloc(arena, file->section_count, sizeof(ElfSection));
  for (size_t i = 0; i < file->section_count; i++)
    if (!read_section(bytes, header->e_shoff + i * sizeof(Elf64_Shdr), &file->sections[i])) return false;
  for (size_t i = 0; i < file->section_count; i++)
    file->sections[i].name = span_text(file->sections[header->e_shstrndx].content, file->sections[i].header.sh_name);
  return true;
}

const ElfSection *elf_find_section(const ElfFile *file, const char *name) {
  for (size_t i = 0; i < file->section_count; i++)
    if (!strcmp(file->sections[i].name, name)) return &file->sections[i];
  return NULL;
}

Span elf_names_of(const ElfFile *file, const ElfSection *section) {
  return section->header.sh_link < file->section_count ? file->sections[section->header.sh_link].content : (Span){0};
}

ElfSymbols elf_read_symbols(Arena *arena, const ElfFile *file, const char *table) {
  const ElfSection *section = elf_find_section(file, table);
  ElfSymbols symbols = {.count = section ? section->content.size / sizeof(Elf64_Sym) : 0};
  symbols.items = arena_alloc(arena, symbols.count, sizeof(ElfSymbol));
  for (size_t i = 0; i < symbols.count; i++) {
    ElfSymbol *symbol = &symbols.items[i];
    span_read(section->content, i * sizeof(Elf64_Sym), &symbol->entry, sizeof symbol->entry);
    symbol->name = span_text(elf_names_of(file, section), symbol->entry.st_name);
  }
  return symbols;
}
