// What the machine makes of a kernel, worked out once a launch: for each static instruction an Op that holds its
// units, costs and latencies, so that the issue loop looks nothing up.
#pragma once
#include "sim/base/arena.h"
#include "sim/clock.h"
#include "sim/result.h"

// A stamp says when something is ready, and what a warp that waits for it is waiting for, so one max() finds both:
//     loads on their way (16 bits) | cycle (40) | Stall (4) | 1 + the arithmetic unit that computed it (4)
// With a load on its way, it is later than any cycle.
typedef uint64_t Stamp;
#define STAMP_PENDING ((Stamp)1 << 48)

static inline Stamp stamp(Cycle cycle, Stall cause) { return cycle << 8 | (Stamp)cause << 4; }
static inline Cycle stamp_cycle(Stamp at) { return at >> 8; }
static inline Stall stamp_cause(Stamp at) { return (Stall)(at >> 4 & 0xf); }

// An instruction needs its port and its host port to be free. The first ports are the units of the same number.
enum { PORT_QUEUE = UNIT_ldst, PORT_LOAD_CREDIT, PORT_STORE_CREDIT, PORT_NONE, PORT_COUNT };
enum { SCHEDULER_LIMIT = 16, QUICK_WAITS = 4, BANK_READS = 3 };

#define EACH_BANK ((uint64_t)0x0101010101010101)

typedef enum { TARGET_GENERAL, TARGET_SPECIAL, TARGET_SINK } Target; // what kind of register the result is

// Registers are renumbered without gaps, so that a warp's take few lines of the host's cache. 0 is still none.
typedef struct {
  uint16_t waits[QUICK_WAITS]; // registers that must be ready; the rest are in `more_waits`, ended by a 0
  const uint16_t *more_waits;
  const Stamp *forwarding; // by the unit in a stamp: what to take off, as it reaches this op without crossing
  uint64_t bank_reads;     // a byte for each register bank
  Fine cost, host_cost;
  uint64_t issued, lanes; // counted by the issue loop
  uint32_t latency;       // as a stamp relative to the issue cycle
  uint32_t gap;           // likewise, until the warp's next issue
  uint32_t code_line;
  uint16_t result, result_count;
  uint32_t second_delay; // of the result's second register, which for a predicate is the guard
  uint8_t kind, port, host, target;
  uint8_t busy_cause; // the Stall while its ports are busy
  bool pooled;        // schedulers compete for one of its ports
  bool ends_group;    // nothing issues behind it in the same cycle
} Op;

// The part that is the same for all kernels.
typedef struct {
  const Machine *machine;
  uint8_t port_index[SCHEDULER_LIMIT][PORT_COUNT]; // schedulers that pool a unit have the same index for it
  Stamp forwarding[2 * PORT_COUNT + 1];
  uint64_t bank_ports;                                          // in each byte
  Fine issue_time;                                              // of one instruction against issue_limit
  Fine address_time, wavefront_time, shuffle_time, return_time; // the last for a sector from L2
} Wiring;

typedef struct {
  const Kernel *kernel;
  Op *ops;
  uint32_t code_lines, register_count;
  bool reaches_l1;
} Plan;

void wiring_create(Wiring *wiring, const Machine *machine);
// The kernel's lines of code are numbered from `code_start` on.
void plan_create(Plan *plan, Arena *arena, const Wiring *wiring, const Kernel *kernel, uint32_t code_start);
// Adds what the ops counted to the result.
void plan_tally(const Plan *plan, const Machine *machine, Result *result);
int64_t plan_unit_lanes(const Machine *machine, Unit unit); // of a unit up to UNIT_ldst
// The words for what runs a class in place of its missing unit, or NULL if the machine has that unit.
const char *plan_substitute(const Machine *machine, Class kind);
