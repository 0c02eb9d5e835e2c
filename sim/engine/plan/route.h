// Which unit runs each class of instruction on a machine, and what stands in for a unit that the machine lacks.
#pragma once
#include "sim/engine/plan/port.h"

typedef struct {
  Port port;
  int64_t latency;        // from issue to a dependent issue
  uint32_t passes;        // how many times over the unit does the instruction's work
  const char *substitute; // in words, what runs in the instruction's place; NULL if the machine has its unit
} Route;

// A wgmma uses all multipliers of the tensor cores, also those that tensor_lanes does not count.
typedef struct {
  Port pipe;
  double work_share; // of its multiply-adds, what counts against the pipe's lanes
} WgmmaRoute;

static inline WgmmaRoute route_wgmma(const Machine *machine) {
  return machine->tensor_lanes ? (WgmmaRoute){UNIT_tensor, machine->tensor_counted_share} : (WgmmaRoute){UNIT_fp32, 1};
}

Route route_class(const Machine *machine, Class kind);
// The work that an instruction gives its unit, counted like that unit's lanes.
uint64_t route_work(const Machine *machine, const Instruction *instruction);
// Results per cycle per SM; 0 if the machine lacks the unit, or if the unit has no lanes.
int64_t route_unit_lanes(const Machine *machine, Unit unit);
Port route_lender(const Machine *machine, Port port); // or PORT_NONE
// Into how many units an SM's share of a port is divided. An instruction runs on the lanes of one.
uint32_t route_port_units(const Machine *machine, Port port);
// How many copies of a port an SM has. Scheduler s uses copy s mod that. Each unit has a copy, except in a fully
// connected SM, where one copy of a pipe books the turns of all its units.
uint32_t route_port_copies(const Machine *machine, Port port);
