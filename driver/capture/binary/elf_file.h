// The sections and symbols of a 64-bit ELF file, which is the form of both cubins and programs.
#pragma once
#include "driver/capture/binary/span.h"
#include "sim/base/arena.h"
#include <elf.h>

typedef struct {
  const char *name;
  Elf64_Shdr header;
  Span content; // empty if the section takes no room in the file
} ElfSection;

typedef struct {
  const char *name;
  Elf64_Sym entry;
} ElfSymbol;

typedef struct {
  Elf64_Ehdr header;
  ElfSection *sections;
  size_t section_count;
} ElfFile;

typedef struct {
  ElfSymbol *items;
  size_t count;
} ElfSymbols;

// False if the bytes are no such file, or a damaged one. The result points into them.
bool elf_read(Arena *arena, Span bytes, ElfFile *file);
const ElfSection *elf_find_section(const ElfFile *file, const char *name); // or NULL
// The names that the entries of a section point into.
Span elf_names_of(const ElfFile *file, const ElfSection *section);
// Of the section with this name; none without it.
ElfSymbols elf_read_symbols(Arena *arena, const ElfFile *file, const char *table);
