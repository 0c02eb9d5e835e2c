// What the shape and the types of a matrix multiply-add, such as HMMA.16816.F32.BF16, mean for timing.
#pragma once
#include "sim/kernel/kernel.h"

// Sets `work`, in dense FP16 multiply-adds of one warp (FP64 ones for DMMA), and widens the operands to the registers
// that they fill. Of a warp-group product (HGMMA and its kin) only the result is widened, as A and B may be in memory.
void tensor_decode(const char *opcode, Instruction *instruction);
// The bytes of shared memory that each of the four warps of a warp-group product reads: a quarter of B, and a quarter
// of A unless that is in registers.
uint32_t tensor_shared_bytes(const char *opcode, bool a_in_registers);
// Widens the operand of a load from or a store to tensor memory to the registers that it fills.
void tensor_memory_decode(const char *opcode, Instruction *instruction);
