// What a machine's parameters come to for an SM, in the units that the rules use. It is the same for all SMs and
// launches.
#pragma once
#include "sim/engine/memory/l1.h"
#include "sim/engine/plan/port.h"
#include "sim/engine/time/wait.h"

enum { SCHEDULER_LIMIT = 16, REGISTER_BANK_LIMIT = 8 };
enum { BYPASS_ROW = UINT8_MAX + 1 }; // the values of a Wait's low byte

typedef struct {
  uint32_t schedulers;
  uint32_t dispatch_width;
  uint32_t bank_ports; // reads of a register bank per tick
  Policy policy;
  uint32_t order_length; // of each scheduler's WarpOrder, in this round
  bool has_hooks;        // an observer or the policy has a function that is called at each issue
  Cycle period;          // 1 or 2: a scheduler acts in the cycles that are multiples of this, which are its ticks
  Fine issue_time;       // of one instruction against issue_limit
  PortSet pair_ports;    // those that two instructions of one issue group cannot both use
  PortSet pooled_ports;  // those that schedulers compete for
} IssueConfig;

typedef struct {
  uint32_t queue_length;
  Fine address_time;                // of an instruction on its scheduler's address lanes
  Fine warp_address_time;           // between two memory instructions of one warp
  Fine wavefront_time;              // of a word for each lane, on the data path
  Fine bank_time;                   // of one pass through the banks; at most wavefront_time
  Fine replay_time;                 // of each further pass, in an access's latency
  Fine constant_time;               // of a register from a constant or a special register, at the tags
  Fine read_out_time;               // of each sector of a write, on the data path
  Fine shuffle_time;                // on the data path
  Fine miss_queue_time;             // the backlog on the link to L2 that does not hold up the tags
  Fine flit_time;                   // of a flit to L2
  Fine return_time;                 // of a sector from L2
  Fine store_time;                  // from a write at the tags until a later read may leave
  Cycle store_drain_latency;        // from a warp's last store leaving until the warp may end
  uint32_t tag_ports[L1_TAG_BANKS]; // for each bank, a 1 in the byte of the port that looks up its lines
} LdstConfig;

typedef struct {
  IssueConfig issue;
  LdstConfig ldst;
  const Machine *machine;
  uint32_t sub_cores; // see machine_sub_cores
  Port lenders[PORT_COUNT];
  uint8_t copies[PORT_COUNT];                       // see route_port_copies
  uint8_t units[PORT_COUNT];                        // see route_port_units
  uint8_t producers[PORT_COUNT];                    // the number that a port's results have in a Wait
  Delay bypasses[BYPASS_ROW + WAIT_PRODUCER_LIMIT]; // see config_bypass
} SmConfig;

void config_create(SmConfig *config, const Machine *machine);

// A table for the instructions of a port: by the low byte of a register's Wait, how much sooner they can read it.
// Ready times include crossing_latency, and a pipe that reads its own result takes that off again.
const Delay *config_bypass(const SmConfig *config, Port port);

HOT Cycle ticks_in(const IssueConfig *config, Cycle cycles) { return cycles >> (config->period - 1); }
// The last tick up to `cycle`, and the first from `cycle` on.
HOT Cycle last_tick(const IssueConfig *config, Cycle cycle) { return cycle & -config->period; }
HOT Cycle next_tick(const IssueConfig *config, Cycle cycle) { return last_tick(config, cycle + config->period - 1); }

// A scheduler may use a port that comes free before its next tick.
HOT Cycle port_ready_cycle(const IssueConfig *config, Fine free) { return last_tick(config, cycle_of(free)); }
