#include "sim/engine/plan/config.h"

#include "sim/engine/plan/route.h"

enum {
  ARITHMETIC_UNIT_COUNT = 0
#define UNIT(name, meaning, kind, ...) +(UNIT_KIND_##kind == UNIT_KIND_ARITHMETIC) // NOLINT(bugprone-macro-parentheses)
#include "sim/metrics/units.def"
#undef UNIT
};

// The rows of config_bypass overlap in one array, whose only entry that is not 0 is at this producer.
enum { BYPASSED_PRODUCER = WAIT_PRODUCER_LIMIT - 1 };
static_assert((int)ARITHMETIC_UNIT_COUNT < (int)BYPASSED_PRODUCER, "a Wait has no room for so many producers");

const Delay *config_bypass(const SmConfig *config, Port port) {
  return config->bypasses + (config->producers[port] ? BYPASSED_PRODUCER - config->producers[port] : 0);
}

static void configure_ports(SmConfig *config, const Machine *machine) {
  uint8_t numbers[PORT_COUNT];
  uint8_t count = 0;
  for (Port port = 0; port < (Port)PORT_COUNT; port++) numbers[port] = port_is_arithmetic(port) ? ++count : 0;
  for (Port port = 0; port < (Port)PORT_COUNT; port++) {
    Port lender = route_lender(machine, port);
    config->lenders[port] = lender;
    config->copies[port] = (uint8_t)route_port_copies(machine, port);
    config->units[port] = (uint8_t)route_port_units(machine, port);
    if (config->copies[port] < machine->schedulers) config->issue.pooled_ports |= port_bit(port);
    // Units that share lanes pass results to each other as one unit does.
    config->producers[port] = numbers[port_is_arithmetic(lender) ? lender : port];
  }
  config->issue.pair_ports = machine->pairing == PAIRING_UNITS ? ~port_bit(PORT_NONE) : port_bit(PORT_LDST_QUEUE);
  config->bypasses[wait_until(0, STALL_dependency) + BYPASSED_PRODUCER] = wait_at((Cycle)machine->crossing_latency);
}

static void configure_ldst(LdstConfig *config, const Machine *machine) {
  Fine wavefront_time = fine_duration(LINE_BYTES, (double)machine->l1_bytes_per_clock);
  config->queue_length = (uint32_t)machine->ldst_queue;
  config->address_time = fine_duration((double)(WARP_LANES * machine->schedulers), (double)machine->ldst_lanes);
  config->warp_address_time = fine((Cycle)machine->ldst_warp_interval);
  config->wavefront_time = wavefront_time;
  config->bank_time = fine_duration(LINE_BYTES, (double)machine_bank_bytes(machine));
  config->replay_time = max64(fine((Cycle)machine->wavefront_latency), config->bank_time);
  config->constant_time = fine((Cycle)machine->constant_interval);
  config->read_out_time = (Fine)machine->store_wavefronts * config->bank_time / LINE_SECTORS;
  config->shuffle_time = machine->shuffle_lanes
                             ? max64(fine_duration(WARP_LANES, (double)machine->shuffle_lanes), wavefront_time)
                             : 2 * wavefront_time;
  // A miss that only waits out store_latency is no backlog, and must not hold up the tags.
  config->miss_queue_time = fine((Cycle)(machine->l1_miss_queue + machine->store_latency));
  config->store_time = fine((Cycle)machine->store_latency);
  config->flit_time = fine_duration(SECTOR_BYTES, (double)machine->crossbar_write_bytes_per_clock);
  config->return_time = fine_duration(SECTOR_BYTES, (double)machine->crossbar_bytes_per_clock);
  config->store_drain_latency = (Cycle)machine->store_drain_latency;
  for (uint32_t bank = 0; bank < L1_TAG_BANKS; bank++)
    config->tag_ports[bank] = 1U << 8 * (bank * machine->l1_tags_per_clock / L1_TAG_BANKS);
}

void config_create(SmConfig *config, const Machine *machine) {
  assert(machine->schedulers <= SCHEDULER_LIMIT && machine->register_banks <= REGISTER_BANK_LIMIT);
  assert(machine->issue_period == 1 || machine->issue_period == 2);
  *config = (SmConfig){.machine = machine, .sub_cores = machine_sub_cores(machine)};
  config->issue = (IssueConfig){.schedulers = (uint32_t)machine->schedulers,
                                .dispatch_width = (uint32_t)machine->dispatch_width,
                                .bank_ports = (uint32_t)machine->bank_ports,
                                .policy = (Policy)machine->policy,
                                .period = (Cycle)machine->issue_period,
                                .issue_time = fine_duration((double)machine->issue_period, machine->issue_limit)};
  configure_ports(config, machine);
  configure_ldst(&config->ldst, machine);
}
