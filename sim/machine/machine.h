// A machine is one value for each row of params.def, and nothing else: generations differ only by these numbers.
#pragma once
#include "sim/base/value.h"
#include "sim/machine/traits.h"

typedef enum {
#define POLICY(name, pick, issued) POLICY_##name,
#include "sim/machine/policies.def"
#undef POLICY
} Policy;

typedef enum {
  REPLACEMENT_native,
#define REPLACEMENT(name, worth) REPLACEMENT_##name,
#include "sim/machine/replacements.def"
#undef REPLACEMENT
} CachePolicy;

// The ways of the built-in archs' caches. Prices start from these, and the engine has code of its own for them.
enum { USUAL_L1_WAYS = 8, USUAL_L2_WAYS = 16 };

typedef enum { PAIRING_ANY, PAIRING_UNITS } Pairing;                              // "any", "units"
typedef enum { BANKS_MODULO, BANKS_SKIP_BIT1 } BankMapping;                       // "modulo", "skip_bit1"
typedef enum { LENDER_NONE, LENDER_FP32, LENDER_INT } Lender;                     // "none", "fp32", "int"
typedef enum { BINDING_ROUND_ROBIN, BINDING_SHUFFLED, BINDING_NONE } WarpBinding; // "round_robin", "shuffled", "none"

// A GPU with few SMs has few clusters, not thin ones: SMs are dealt out this many at a time.
enum { SMS_DEALT = 8 };

typedef struct {
#define INTEGER(name, ...) int64_t name;
#define REAL(name, ...) double name;
#define WORD(name, ...) int64_t name;
#include "sim/machine/params.def"
#undef INTEGER
#undef REAL
#undef WORD
} Machine;

typedef struct {
  const char *name;
  const char *unit;
  ValueKind kind;
  double least;
  double most;
  double fallback;          // the default; of a word, its index
  const char *const *words; // of a VALUE_WORD; NULL ends the list
  size_t offset;            // in Machine
  const char *description;
  Traits traits; // it affects only the simulations of points with one of these; 0 means of all points
} Param;

extern const Param machine_params[];
extern const size_t machine_param_count;

const Param *machine_find_param(const char *name); // or NULL
Machine machine_defaults(void);
Value machine_get(const Machine *machine, const Param *param);
// These check kind and range. The caller locates the error.
bool machine_check(const Param *param, Value value, Error *error);
bool machine_set(Machine *machine, const Param *param, Value value, Error *error);
bool machine_parse(const Param *param, const char *text, Value *value, Error *error);
// machine_set for a value that has passed that check.
void machine_assign(Machine *machine, const Param *param, Value value);

// The SMs that one application may use.
static inline uint64_t machine_sms_per_app(const Machine *machine) {
  bool is_limited = machine->sms_per_app && machine->sms_per_app < machine->sms;
  return (uint64_t)(is_limited ? machine->sms_per_app : machine->sms);
}

// The parts of an SM that each have warps of their own: one for each scheduler, or one for all if it is fully
// connected.
static inline uint32_t machine_sub_cores(const Machine *machine) {
  return machine->warp_binding == BINDING_NONE ? 1 : (uint32_t)machine->schedulers;
}

// The schedulers that share the warps of one sub-core.
static inline uint32_t machine_sub_core_schedulers(const Machine *machine) {
  return machine->warp_binding == BINDING_NONE ? (uint32_t)machine->schedulers : 1;
}

// Per cycle. The banks are never narrower than the data path behind them.
static inline int64_t machine_bank_bytes(const Machine *machine) {
  bool are_wider = machine->l1_bank_bytes_per_clock > machine->l1_bytes_per_clock;
  return are_wider ? machine->l1_bank_bytes_per_clock : machine->l1_bytes_per_clock;
}

// L2's clock as a multiple of the arch's own.
static inline double machine_l2_speed(const Machine *machine) {
  return machine->l2_clock_mhz / machine->reference_l2_clock_mhz;
}

// The most warp instructions per cycle that an SM can sustain, whatever the code.
static inline double machine_max_ipc(const Machine *machine) {
  double width = (double)machine->dispatch_width;
  return (double)machine->schedulers * (width < machine->issue_limit ? width : machine->issue_limit) /
         (double)machine->issue_period;
}
