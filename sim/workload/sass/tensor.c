// A tensor instruction adds the product of an m x k matrix A and a k x n matrix B to an m x n matrix of sums.
// A tensor core takes a fixed number of operand bits per cycle, so the rate doubles as the operands' width halves.
// A sparse A holds only half of its elements, which doubles the rate again. FP64 follows no such rule, so its
// multiply-adds are counted as they are, and the machine gives their cost.
#include "sim/workload/sass/tensor.h"

#include "sim/base/bits.h"
#include "sim/workload/sass/opcode.h"
#include <stdlib.h>
#include <string.h>

enum { REGISTER_BITS = 32 * WARP_LANES, GROUP_WARPS = 4, WARP_ROW_LIMIT = 16, SIDE_LIMIT = 256 };

// One warp's part of an instruction.
typedef struct {
  uint32_t m;
  uint32_t n;
  uint32_t k;
  uint32_t stored_k; // the columns of A that are stored and multiplied
  uint32_t bits;     // of an element of A or B
  uint32_t sum_bits;
} Product;

static uint32_t element_bits(const char *opcode) {
  switch (opcode[0]) {
  case 'D': return 64;
  case 'H': return opcode_has_modifier(opcode, "TF32") ? 32 : 16;
  case 'O': return 4;
  case 'B': return 1;
  default: return opcode_has_modifier(opcode, "S4") || opcode_has_modifier(opcode, "U4") ? 4 : 8;
  }
}

// A shape is m, n and k run together (16816, 884), or with an x between them (16x8x16; 64x128x16 for four warps).
static Product read_product(const char *opcode) {
  const char *shape = opcode + strcspn(opcode, "0123456789");
  char *rest;
  uint64_t m = shape[0] == '1' ? 16 : 8, n = 8, k = 16;
  if (strchr(shape, 'x')) {
    m = strtoul(shape, &rest, 10);
    if (*rest == 'x') n = strtoul(rest + 1, &rest, 10);
    if (*rest == 'x') k = strtoul(rest + 1, NULL, 10);
  } else if (strlen(shape) > m / 8 + 1) {
    k = strtoul(shape + m / 8 + 1, NULL, 10);
  }
  Product product = {.m = (uint32_t)min64(m, WARP_ROW_LIMIT),
                     .n = (uint32_t)min64(n, SIDE_LIMIT),
                     .k = (uint32_t)min64(k, SIDE_LIMIT),
                     .bits = element_bits(opcode)};
  product.stored_k = opcode_has_modifier(opcode, "SP") ? product.k / 2 : product.k;
  product.sum_bits = product.bits == 64 ? 64 : opcode_has_modifier(opcode, "F16") ? 16 : 32;
  return product;
}

static uint32_t a_bits(const Product *product) { return product->m * product->stored_k * product->bits; }
static uint32_t b_bits(const Product *product) { return product->n * product->k * product->bits; }

// Volta's m8n8k4 is four such products at once, one for each quarter of the warp. It comes as steps that each write
// two registers: four steps with FP32 sums, and two with FP16 sums.
static void decode_step(const char *opcode, Instruction *instruction) {
  instruction->work = 4U * 8 * 8 * 4 / (opcode_has_modifier(opcode, "F32") ? 4U : 2U);
  opcode_widen(&instruction->result, 2);
  for (uint32_t i = 0; i < 3; i++) opcode_widen(&instruction->sources[i], 2);
}

void tensor_decode(const char *opcode, Instruction *instruction) {
  if (!strncmp(opcode, "HMMA.884", strlen("HMMA.884"))) {
    decode_step(opcode, instruction);
    return;
  }
  Product product = read_product(opcode);
  uint32_t multiplies = product.m * product.n * product.stored_k;
  uint32_t sum_registers = product.m * product.n * product.sum_bits / REGISTER_BITS;
  instruction->work = max32(WARP_LANES, product.bits == 64 ? multiplies : multiplies * product.bits / 16);
  opcode_widen(&instruction->result, sum_registers);
  if (strstr(opcode, "GMMA")) return;
  opcode_widen(&instruction->sources[0], a_bits(&product) / REGISTER_BITS);
  opcode_widen(&instruction->sources[1], b_bits(&product) / REGISTER_BITS);
  opcode_widen(&instruction->sources[2], sum_registers);
}

uint32_t tensor_shared_bytes(const char *opcode, bool a_in_registers) {
  Product product = read_product(opcode);
  return (b_bits(&product) / GROUP_WARPS + (a_in_registers ? 0 : a_bits(&product))) / 8;
}

// The shape of a product is in a descriptor, which no trace has. A move repeats a pattern, as in LDTM.16dp256bit.x2.
void tensor_memory_decode(const char *opcode, Instruction *instruction) {
  if (instruction->kind != CLASS_SHUFFLE) return;
  const char *repeats = strstr(opcode, ".x");
  uint32_t pattern = opcode_has_modifier(opcode, "16dp256bit") ? 4 : opcode_has_modifier(opcode, "16dp128bit") ? 2 : 1;
  uint32_t registers = pattern * (uint32_t)min64(repeats ? strtoul(repeats + 2, NULL, 10) : 1, SIDE_LIMIT);
  opcode_widen(&instruction->result, registers);
  for (uint32_t i = 0; i < 2; i++) opcode_widen(&instruction->sources[i], registers);
}
