#include "driver/explain/profile/code.h"

#include <stdlib.h>
#include <string.h>

const char *instruction_text(const Kernel *kernel, const Instruction *instruction) {
  const char *label = kernel->labels ? kernel->labels + instruction->label : "";
  return *label ? label : class_names[instruction->kind];
}

void code_add(Arena *arena, Code *code, const Kernel *kernel, const Cost *costs) {
  for (uint32_t i = 0; i < kernel->instruction_count; i++) {
    const Instruction *instruction = &kernel->instructions[i];
    if (!costs[i].issued) continue;
    const char *text = instruction_text(kernel, instruction);
    uint64_t *place = map_slot(arena, &code->places, map_key(text) + mix64(instruction->pc));
    if (!*place) {
      *VECTOR_ADD(arena, code->sites, 1) =
          (Site){.pc = instruction->pc, .line = instruction->source_line, .kind = instruction->kind, .text = text};
      *place = code->sites.count;
    }
    cost_add(&code->sites.items[*place - 1].cost, &costs[i]);
    cost_add(&code->total, &costs[i]);
  }
}

bool code_is_asynchronous(const Code *code) {
  for (size_t i = 0; i < code->sites.count; i++) {
    ClassRole role = class_role(code->sites.items[i].kind);
    if (role == ROLE_WGMMA || role == ROLE_BULK_COPY) return true;
  }
  return false;
}

static int compare(uint64_t a, uint64_t b) { return (a > b) - (a < b); }

static int by_pc(const void *left, const void *right) {
  const Site *a = left;
  const Site *b = right;
  return a->pc != b->pc ? compare(a->pc, b->pc) : strcmp(a->text, b->text);
}

static int by_time(const void *left, const void *right) {
  int order = compare(cost_time(&((const Site *)right)->cost), cost_time(&((const Site *)left)->cost));
  return order ? order : by_pc(left, right);
}

static int by_waste(const void *left, const void *right) {
  int order = compare(cost_waste(&((const Site *)right)->cost), cost_waste(&((const Site *)left)->cost));
  return order ? order : by_time(left, right);
}

static int by_line(const void *left, const void *right) {
  int order = compare(((const Site *)left)->line, ((const Site *)right)->line);
  return order ? order : by_pc(left, right);
}

static Sites sorted(Arena *arena, Sites sites, int (*order)(const void *, const void *)) {
  Sites copy = {0};
  if (!sites.count) return copy;
  memcpy(VECTOR_ADD(arena, copy, sites.count), sites.items, sites.count * sizeof(Site));
  qsort(copy.items, copy.count, sizeof(Site), order);
  return copy;
}

Sites sites_by_pc(Arena *arena, Sites sites) { return sorted(arena, sites, by_pc); }
Sites sites_by_time(Arena *arena, Sites sites) { return sorted(arena, sites, by_time); }
Sites sites_by_waste(Arena *arena, Sites sites) { return sorted(arena, sites, by_waste); }

Sites sites_of_lines(Arena *arena, Sites sites) {
  sites = sorted(arena, sites, by_line);
  Sites lines = {0};
  for (size_t i = 0; i < sites.count; i++) {
    const Site *site = &sites.items[i];
    if (lines.count && lines.items[lines.count - 1].line == site->line)
      cost_add(&lines.items[lines.count - 1].cost, &site->cost);
    else if (site->line)
      *VECTOR_ADD(arena, lines, 1) = *site;
  }
  return lines;
}
