// The table of SASS opcodes from Kepler to Blackwell, and what their modifiers add. A new opcode is one more word.
#include "sim/workload/sass/opcode.h"

#include "sim/base/bits.h"
#include "sim/workload/sass/tensor.h"
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { WGMMA_A_REGISTERS = 4, QUAD_REGISTERS = 4 };

enum { TENSOR_MEMORY = TRAIT_TENSOR_MEMORY | TRAIT_UNMODELLED };

typedef struct {
  const char *opcodes; // separated by blanks. Each matches itself with any further modifiers; the first match wins
  Class kind;
  uint32_t traits;
  uint32_t passes; // through the unit; 0 means 1
} Family;

static const Family families[] = {
    {"FADD FADD32I FMUL FMUL32I FFMA FFMA32I FSWZ FSWZADD RRO FHADD FHFMA", CLASS_FP32, 0, 0},
    {"FADD2 FMUL2 FFMA2", CLASS_FP32, TRAIT_PAIR, 2},
    {"VIADD IMAD.MOV IMAD.IADD IMAD.SHL IMAD.U32 IMAD.X", CLASS_IMUL_ADD, 0, 0},
    {"IMAD.WIDE", CLASS_IMUL, TRAIT_PAIR, 2},
    {"IMAD.HI", CLASS_IMUL, 0, 2},
    {"IMAD IMAD32I IMUL IMUL32I IMADSP IDP IDP4A", CLASS_IMUL, 0, 0},
    {"LOP3 LOP", CLASS_INT, TRAIT_LATE_RESULT | TRAIT_PREDICATE, 0},
    {"CS2R IADD.64 MOV.64", CLASS_INT, TRAIT_PAIR, 0},
    {"IADD IADD3 IADD32I IABS ISCADD ISCADD32I LEA LOP32I MOV MOV32I XMAD P2R VABSDIFF VABSDIFF4 BMSK SGXT I2I I2IP "
     "I2FP F2FP F2IP VOTE VOTEU VOTE_VTG LEPC ISUB ISAD QSPC RPCMOV ELECT CSMTEST GETLMEMBASE GETCRSPTR SUBFM SUCLAMP "
     "SUEAU VADD VADD2 VADD4 VAVRG2 VAVRG4 VABSDIFF2 VMAD VMNMX VMNMX2 VMNMX4 VSET VSET2 VSET4 VSHL VSHR",
     CLASS_INT, 0, 0},
    {"SEL.64", CLASS_INT, TRAIT_SELECTS | TRAIT_PAIR, 0},
    {"SEL FSEL", CLASS_INT, TRAIT_SELECTS, 0},
    {"SHF SHL SHR PRMT BFE BFI", CLASS_SHIFT, 0, 0},
    {"ISETP FSETP PSETP PLOP3 CSETP R2P FCHK VSETP", CLASS_COMPARE, TRAIT_PREDICATE, 0},
    {"IMNMX.S64 IMNMX.U64", CLASS_COMPARE, TRAIT_PAIR | TRAIT_LATE_RESULT, 0},
    {"ISET FSET PSET CSET ICMP FCMP IMNMX FMNMX FMNMX3 VIMNMX VIMNMX3 VIADDMNMX", CLASS_COMPARE, 0, 0},
    {"HADD2 HADD2_32I HMUL2 HMUL2_32I HFMA2 HFMA2_32I HSET2 HMNMX2 VHMNMX", CLASS_FP16, 0, 0},
    {"HSETP2", CLASS_FP16, TRAIT_PREDICATE, 0},
    {"DADD DMUL DFMA DMNMX", CLASS_FP64, TRAIT_PAIR, 0},
    {"DSETP DSET", CLASS_FP64, TRAIT_PREDICATE, 0},
    {"MUFU F2F F2I I2F FRND POPC FLO BREV", CLASS_SFU, 0, 0},
    {"HMMA IMMA BMMA QMMA OMMA", CLASS_TENSOR, 0, 0},
    {"DMMA", CLASS_TENSOR_FP64, 0, 0},
    {"UISETP UPLOP3 UPSETP UFSETP", CLASS_UNIFORM, TRAIT_PREDICATE, 0},
    {"ULDC UMOV UIADD3 UIMAD ULEA ULOP ULOP3 ULOP32I USHF USHL USHR USEL UPRMT UFLO UPOPC UBREV UBMSK USGXT UP2UR "
     "UR2UP UCLEA UF2FP R2UR ULEPC LDCU CS2UR UFADD UFMUL UFFMA UFMNMX UFRND UFSEL UFSET UF2F UF2I UF2IP UI2F "
     "UI2FP UI2I UI2IP UIABS UIMNMX UVIADD UVIMNMX",
     CLASS_UNIFORM, 0, 0},
    {"LDC S2R S2UR B2R", CLASS_CONSTANT, 0, 0},
    {"BRA.U", CLASS_BRANCH, TRAIT_UNIFORM_BRANCH, 0},
    {"BRA BRX BRXU JMP JMX JMXU CALL CAL JCAL RET RTT LONGJMP EXIT KIL KILL BSYNC SYNC BRK CONT BREAK", CLASS_BRANCH, 0,
     0},
    {"LDGDEPBAR UTMACMDFLUSH", CLASS_NOP, TRAIT_COMMIT, 0},
    {"DEPBAR", CLASS_NOP, TRAIT_AWAITS_COPIES, 0},
    {"NOP BSSY SSY PBK PCNT PRET PEXIT PLONGJMP BMOV YIELD "
     "WARPSYNC ERRBAR CGAERRBAR CCTL CCTLL CCTLT NANOSLEEP BPT PMTRIG TEXDEPBAR ENDCOLLECTIVE R2B SETCTAID SETLMEMBASE "
     "SETCRSPTR PREEXIT ACQBULK ACQSHMINIT USETSHMSZ UVIRTCOUNT",
     CLASS_NOP, 0, 0},
    {"BAR.ARV", CLASS_NOP, TRAIT_NAMED_BARRIER, 0},
    {"BAR", CLASS_BARRIER, TRAIT_NAMED_BARRIER, 0},
    {"MEMBAR.CTA MEMBAR.SC.CTA MEMBAR.ALL.CTA FENCE", CLASS_BLOCK_FENCE, 0, 0},
    {"MEMBAR", CLASS_FENCE, 0, 0},
    {"SHFL MATCH REDUX MOVM", CLASS_SHUFFLE, TRAIT_LATE_RESULT, 0},
    {"CREDUX", CLASS_SHUFFLE, 0, 0},
    {"LDS LDSLK LDS_LDU", CLASS_SHARED_LOAD, 0, 0},
    {"LDSM", CLASS_SHARED_LOAD, TRAIT_MATRICES, 0},
    {"STS STSCUL STSUL", CLASS_SHARED_STORE, 0, 0},
    {"STSM", CLASS_SHARED_STORE, TRAIT_MATRICES, 0},
    {"ATOMS.POPC", CLASS_SHARED_ATOMIC, TRAIT_COUNTS, 0},
    {"ATOMS", CLASS_SHARED_ATOMIC, 0, 0},
    {"LDG TEX TEXS TLD TLDS TLD4 TLD4S TXD TXQ TXA TMML SULD SULDGA SUQUERY LDU LDLK LD_LDU", CLASS_GLOBAL_LOAD,
     TRAIT_LATE_RESULT, 0},
    {"LDGMC", CLASS_GLOBAL_LOAD, 0, 0},
    {"LDGSTS", CLASS_GLOBAL_LOAD, TRAIT_COPY, 0},
    {"LD", CLASS_GLOBAL_LOAD, TRAIT_GENERIC, 0},
    {"STG STUL SUST SUSTGA USTGR", CLASS_GLOBAL_STORE, 0, 0},
    {"ST", CLASS_GLOBAL_STORE, TRAIT_GENERIC, 0},
    {"ATOMG SUATOM", CLASS_GLOBAL_ATOMIC, TRAIT_LATE_RESULT, 0},
    {"ATOM", CLASS_GLOBAL_ATOMIC, TRAIT_LATE_RESULT | TRAIT_GENERIC, 0},
    {"RED REDG SURED UREDGR", CLASS_GLOBAL_ATOMIC, 0, 0},
    {"LDL", CLASS_LOCAL_LOAD, 0, 0},
    {"STL", CLASS_LOCAL_STORE, 0, 0},
    {"HGMMA IGMMA QGMMA BGMMA", CLASS_WGMMA, TRAIT_UNMODELLED, 0}, // until a reader finds its commit flag
    {"WARPGROUP.ARRIVE", CLASS_WARPGROUP_BARRIER, 0, 0},
    {"WARPGROUP.DEPBAR", CLASS_NOP, TRAIT_AWAITS_PRODUCTS, 0},
    {"USETMAXREG", CLASS_NOP, TRAIT_SETS_REGISTERS, 0},
    {"UCGABAR_ARV", CLASS_CLUSTER_ARRIVE, 0, 0},
    {"UCGABAR_WAIT", CLASS_CLUSTER_WAIT, 0, 0},
    {"SYNCS.EXCH", CLASS_MBARRIER_INIT, 0, 0},
    {"SYNCS.ARRIVE ARRIVES", CLASS_MBARRIER_ARRIVE, 0, 0},
    {"STAS REDAS", CLASS_MBARRIER_ARRIVE, TRAIT_STORES_REMOTELY, 0},
    {"SYNCS.PHASECHK", CLASS_MBARRIER_CHECK, 0, 0},
    {"UBLKCP.S.S UBLKRED.S.S", CLASS_BULK_LOAD, TRAIT_STORES_REMOTELY, 0},
    {"UTMALDG UBLKCP.S", CLASS_BULK_LOAD, 0, 0},
    {"UTMAPF UBLKPF", CLASS_BULK_LOAD, TRAIT_PREFETCHES, 0},
    {"UTMASTG UTMAREDG UBLKCP UBLKRED", CLASS_BULK_STORE, TRAIT_COPY, 0},
    {"WARPGROUP WARPGROUPSET SYNCS UTMACCTL", CLASS_NOP, 0, 0},
    {"UTCHMMA UTCIMMA UTCOMMA UTCQMMA", CLASS_TENSOR, TENSOR_MEMORY, 0},
    {"LDT LDTM STT STTM", CLASS_SHUFFLE, TENSOR_MEMORY, 0},
    {"UTCATOMSWS UTCCP UTCSHIFT", CLASS_NOP, TENSOR_MEMORY, 0},
    {"UTCBAR", CLASS_NOP, TENSOR_MEMORY | TRAIT_ARRIVES_UNSEEN, 0},
    {"UGETNEXTWORKID", CLASS_NOP, TRAIT_UNMODELLED | TRAIT_ARRIVES_UNSEEN, 0},
    {"UMEMSETS", CLASS_NOP, TRAIT_UNMODELLED, 0},
    {"REPLAY_START", CLASS_NOP, TRAIT_OPENS_SPIN, 0},
    {"REPLAY_END", CLASS_NOP, TRAIT_CLOSES_SPIN, 0},
};

static const Family unknown_family = {"", CLASS_INT, TRAIT_UNKNOWN, 0};

static bool starts_with_part(const char *text, const char *part, size_t length) {
  return !strncmp(text, part, length) && (!text[length] || text[length] == '.');
}

static bool is_in_family(const char *opcode, const Family *family) {
  for (const char *name = family->opcodes; name; name = strchr(name, ' ')) {
    name += *name == ' ';
    if (*name == *opcode && starts_with_part(opcode, name, strcspn(name, " "))) return true;
  }
  return false;
}

static const Family *find_family(const char *opcode) {
  for (size_t i = 0; i < LENGTH(families); i++)
    if (is_in_family(opcode, &families[i])) return &families[i];
  return &unknown_family;
}

const char *opcode_approximation(const char *opcode) {
  const Family *family = find_family(opcode);
  if (family->traits & TRAIT_NAMED_BARRIER) return "a barrier for part of a block holds no warp";
  if (family->traits & TRAIT_SETS_REGISTERS) return "no warp waits for registers";
  if (family->traits & TRAIT_ARRIVES_UNSEEN) return "no warp waits for its arrival at an mbarrier";
  if (family->traits & TRAIT_TENSOR_MEMORY)
    return family->kind == CLASS_TENSOR ? "a product in tensor memory takes only its issue" : "no tensor memory";
  if (family->kind == CLASS_CLUSTER_WAIT) return "a cluster's barrier waits for no other block";
  switch (class_role(family->kind)) {
  case ROLE_WGMMA: return "each wait closes a group of products";
  case ROLE_MBARRIER: return "a check of an mbarrier, if there is any, waits only for its block's own bulk loads";
  case ROLE_BULK_COPY: return "a copy without addresses moves nothing";
  case ROLE_TRANSFER: return "a load without addresses hits";
  default: return NULL;
  }
}

bool opcode_has_modifier(const char *opcode, const char *modifier) {
  for (const char *dot = strchr(opcode, '.'); dot; dot = strchr(dot + 1, '.'))
    if (starts_with_part(dot + 1, modifier, strlen(modifier))) return true;
  return false;
}

// The trace's own width field is a guess, wrong for signed and floating-point types.
static uint8_t access_width(const char *opcode) {
  static const struct {
    const char *modifier;
    uint8_t bytes;
  } widths[] = {{"128", 16}, {"64", 8},  {"F64", 8}, {"S64", 8}, {"U64", 8},
                {"U16", 2},  {"S16", 2}, {"U8", 1},  {"S8", 1}};
  // A matrix load or store moves 128 bytes for each of its one, two or four matrices.
  if (opcode_has_modifier(opcode, "M88") || opcode_has_modifier(opcode, "MT88"))
    return opcode_has_modifier(opcode, "4") ? 16 : opcode_has_modifier(opcode, "2") ? 8 : 4;
  for (size_t i = 0; i < LENGTH(widths); i++)
    if (opcode_has_modifier(opcode, widths[i].modifier)) return widths[i].bytes;
  return 4;
}

void opcode_widen(Operand *operand, uint32_t registers) {
  if (operand->count) operand->count = (uint16_t)min32(max32(registers, 1), 128);
}

// Blackwell's accesses of 256 bits name two runs of four registers. A trace lists a load's second run as its first
// source. An instruction has one result, so only a run that adjoins the first can be awaited.
static void decode_wide_access(Instruction *instruction) {
  Operand *sources = instruction->sources, *result = &instruction->result;
  instruction->width = SECTOR_BYTES;
  if (class_action(instruction->kind) == ACTION_STORE) {
    opcode_widen(&sources[1], QUAD_REGISTERS);
    opcode_widen(&sources[2], QUAD_REGISTERS);
    return;
  }
  opcode_widen(result, QUAD_REGISTERS);
  if (!result->count || !sources[0].count || !sources[1].count) return;
  if (abs(result->first - sources[0].first) == QUAD_REGISTERS)
    *result = (Operand){(uint16_t)min32(result->first, sources[0].first), 2 * QUAD_REGISTERS};
  sources[0] = sources[1];
  sources[1] = (Operand){0};
}

static void decode_width(const char *opcode, Instruction *instruction) {
  if (opcode_has_modifier(opcode, "256") &&
      (starts_with_part(opcode, "LDG", 3) || starts_with_part(opcode, "STG", 3))) {
    decode_wide_access(instruction);
    return;
  }
  instruction->width = access_width(opcode);
  opcode_widen(&instruction->result, instruction->width / 4U);
  if (class_action(instruction->kind) == ACTION_STORE) opcode_widen(&instruction->sources[1], instruction->width / 4U);
}

static void decode_memory(const char *opcode, Instruction *instruction) {
  decode_width(opcode, instruction);
  if (opcode_has_modifier(opcode, "BYPASS") || opcode_has_modifier(opcode, "CG") ||
      opcode_has_modifier(opcode, "STRONG.GPU") || opcode_has_modifier(opcode, "STRONG.SYS"))
    instruction->flags |= FLAG_BYPASS_L1;
  if (opcode_has_modifier(opcode, "LTC128B") || opcode_has_modifier(opcode, "LTC256B"))
    instruction->flags |= FLAG_WHOLE_LINE;
  if (strstr(opcode, ".F16") || opcode_has_modifier(opcode, "F32") || opcode_has_modifier(opcode, "F64"))
    instruction->flags |= FLAG_FLOAT;
}

// F2F names the result's type before the source's. F2I and I2F name only the types that do not have 32 bits.
static void decode_conversion(const char *opcode, Instruction *instruction) {
  bool wide_integer = opcode_has_modifier(opcode, "S64") || opcode_has_modifier(opcode, "U64");
  bool wide_float = opcode_has_modifier(opcode, "F64");
  if (!wide_integer && !wide_float) return;
  instruction->kind = CLASS_CONVERT64;
  bool narrows = opcode_has_modifier(opcode, "F32.F64") || opcode_has_modifier(opcode, "F16.F64") ||
                 opcode_has_modifier(opcode, "BF16.F64");
  if (strstr(opcode, "F2I") ? wide_integer : wide_float && !narrows) opcode_widen(&instruction->result, 2);
}

// A warp waits for a product through its group, so the accumulators do not count. A first source that is not the
// accumulator is the first matrix.
static void decode_wgmma(const char *opcode, Instruction *instruction) {
  Operand first = instruction->sources[0];
  bool a_in_registers = first.count && first.first != instruction->result.first;
  tensor_decode(opcode, instruction);
  memset(instruction->sources, 0, sizeof instruction->sources);
  if (a_in_registers) instruction->sources[0] = (Operand){first.first, WGMMA_A_REGISTERS};
  instruction->result = (Operand){0};
  instruction->amount = tensor_shared_bytes(opcode, a_in_registers);
}

// A tracer writes R0 in place of an address that is in a uniform register.
static void decode_mbarrier(const char *opcode, Instruction *instruction) {
  instruction->width = access_width(opcode);
  if (instruction->sources[0].first == REGISTER_GENERAL) instruction->sources[0] = (Operand){0};
  if (!strncmp(opcode, "ARRIVES", strlen("ARRIVES"))) instruction->flags |= FLAG_AFTER_COPIES;
  if (opcode_has_modifier(opcode, "OPTOUT")) instruction->flags |= FLAG_DROPS;
  if (instruction->kind == CLASS_MBARRIER_CHECK)
    instruction->result = instruction->sources[PHASE_SOURCE] = (Operand){REGISTER_PHASE, 1};
}

static void decode_bulk_copy(const char *opcode, Instruction *instruction) {
  instruction->result = (Operand){0};
  if (!strncmp(opcode, "UTMA", strlen("UTMA"))) instruction->flags |= FLAG_TENSOR_MAP;
}

uint32_t opcode_decode(const char *opcode, Instruction *instruction) {
  const Family *family = find_family(opcode);
  instruction->kind = (uint8_t)family->kind;
  instruction->work = WARP_LANES * max32(family->passes, 1);
  if (family->traits & TRAIT_PAIR || (family->kind == CLASS_CONSTANT && opcode_has_modifier(opcode, "64")))
    opcode_widen(&instruction->result, 2);
  if (!strncmp(opcode, "BSYNC", strlen("BSYNC"))) instruction->flags |= FLAG_RECONVERGES;
  if (!strncmp(opcode, "ULDC", strlen("ULDC")) || !strncmp(opcode, "LDCU", strlen("LDCU")))
    instruction->flags |= FLAG_CONSTANT;
  if (class_has_access(family->kind)) decode_memory(opcode, instruction);
  if (family->kind == CLASS_SFU) decode_conversion(opcode, instruction);
  if (family->traits & TRAIT_TENSOR_MEMORY)
    tensor_memory_decode(opcode, instruction);
  else if (family->kind == CLASS_TENSOR || family->kind == CLASS_TENSOR_FP64)
    tensor_decode(opcode, instruction);
  if (family->kind == CLASS_WGMMA) decode_wgmma(opcode, instruction);
  if (class_role(family->kind) == ROLE_MBARRIER) decode_mbarrier(opcode, instruction);
  if (class_role(family->kind) == ROLE_BULK_COPY) decode_bulk_copy(opcode, instruction);
  return family->traits;
}

bool opcode_lists_result_late(const char *opcode) { return find_family(opcode)->traits & TRAIT_LATE_RESULT; }

static uint64_t add_family(uint64_t digest, const Family *family) {
  const char *kind = class_names[family->kind];
  digest = XXH64(family->opcodes, strlen(family->opcodes), digest);
  digest = XXH64(kind, strlen(kind), digest);
  return XXH64((const uint32_t[]){family->traits, family->passes}, 2 * sizeof(uint32_t), digest);
}

uint32_t opcode_table_digest(void) {
  uint64_t digest = 0;
  for (size_t i = 0; i < LENGTH(families); i++) digest = add_family(digest, &families[i]);
  return (uint32_t)add_family(digest, &unknown_family);
}
