#include "sim/engine/plan/route.h"

#include "sim/base/bits.h"
#include <math.h>

int64_t route_unit_lanes(const Machine *m, Unit unit) {
  const int64_t lanes_of[UNIT_COUNT] = {
#define UNIT(name, meaning, kind, lanes, lender) lanes,
#include "sim/metrics/units.def"
#undef UNIT
  };
  return lanes_of[unit];
}

Port route_lender(const Machine *m, Port port) {
  if (port == PORT_LOAD_CREDIT || port == PORT_STORE_CREDIT) return PORT_LDST_QUEUE;
  if (!port_is_pipe(port)) return PORT_NONE;
  const int64_t lender_of[UNIT_COUNT] = {
#define UNIT(name, meaning, kind, lanes, lender) lender,
#include "sim/metrics/units.def"
#undef UNIT
  };
  static const Port lender_ports[] = {[LENDER_NONE] = PORT_NONE, [LENDER_FP32] = UNIT_fp32, [LENDER_INT] = UNIT_int};
  Port lender = lender_ports[lender_of[port]];
  return lender == port ? PORT_NONE : lender;
}

// All schedulers pool a pipe that cannot be divided evenly among them.
uint32_t route_port_units(const Machine *m, Port port) {
  if (port == PORT_LOAD_CREDIT || port == PORT_STORE_CREDIT) return 1;
  if (!port_is_pipe(port)) return (uint32_t)m->schedulers;
  if (route_unit_lanes(m, (Unit)port) < m->schedulers || m->schedulers % m->schedulers_per_unit) return 1;
  return (uint32_t)(m->schedulers / m->schedulers_per_unit);
}

uint32_t route_port_copies(const Machine *m, Port port) {
  return m->warp_binding == BINDING_NONE && port_is_pipe(port) ? 1 : route_port_units(m, port);
}

static Route direct(uint32_t port, int64_t latency) { return (Route){(Port)port, latency, 1, NULL}; }

static Route if_present(const Machine *m, Unit unit, int64_t latency, Route otherwise) {
  return route_unit_lanes(m, unit) ? direct(unit, latency) : otherwise;
}

static Route route_access(const Machine *m, Class kind) {
  if (!class_has_lines(kind)) return direct(PORT_LDST_QUEUE, m->shared_latency);
  return direct(class_action(kind) == ACTION_LOAD ? PORT_LOAD_CREDIT : PORT_STORE_CREDIT, m->l1_latency);
}

// A 64-bit conversion runs on the narrower of the special-function unit and the FP64 unit.
static Route route_convert64(const Machine *m) {
  bool on_fp64 = m->fp64_lanes && m->fp64_lanes < m->sfu_lanes;
  return on_fp64 ? direct(UNIT_fp64, m->fp64_latency) : direct(UNIT_sfu, m->sfu_latency);
}

static Route route_fp64(const Machine *m) {
  return if_present(m, UNIT_fp64, m->fp64_latency, (Route){UNIT_fp32, m->fp32_latency, 64, "64 FP32 operations"});
}

static Route route_tensor_fp64(const Machine *m) {
  Route scalar = route_fp64(m);
  scalar.substitute = m->fp64_lanes ? "FP64 multiply-adds" : "64 FP32 operations for each multiply-add";
  return if_present(m, UNIT_tensor, m->tensor_latency, scalar);
}

Route route_class(const Machine *m, Class kind) {
  Route integer = direct(UNIT_int, m->int_latency);
  switch (kind) {
  case CLASS_FP32: return direct(UNIT_fp32, m->fp32_latency);
  case CLASS_INT: return integer;
  case CLASS_IMUL:
    return if_present(m, UNIT_imul, m->imul_latency, (Route){UNIT_int, m->imul_latency, 4, "four integer operations"});
  case CLASS_IMUL_ADD: return m->imul_lanes >= m->int_lanes ? direct(UNIT_imul, m->imul_latency) : integer;
  case CLASS_SHIFT: return if_present(m, UNIT_shift, m->int_latency, integer);
  case CLASS_COMPARE: return if_present(m, UNIT_compare, m->int_latency, integer);
  case CLASS_FP16:
    return if_present(m, UNIT_fp16, m->fp16_latency, (Route){UNIT_fp32, m->fp32_latency, 2, "two FP32 operations"});
  case CLASS_FP64: return route_fp64(m);
  case CLASS_SFU: return direct(UNIT_sfu, m->sfu_latency);
  case CLASS_CONVERT64: return route_convert64(m);
  case CLASS_TENSOR:
    return if_present(m, UNIT_tensor, m->tensor_latency, (Route){UNIT_fp32, m->fp32_latency, 1, "FP32 multiply-adds"});
  case CLASS_TENSOR_FP64: return route_tensor_fp64(m);
  case CLASS_UNIFORM:
    return if_present(m, UNIT_uniform, m->int_latency, (Route){UNIT_int, m->int_latency, 1, "an integer operation"});
  case CLASS_CONSTANT: return direct(UNIT_constant, m->constant_latency);
  case CLASS_SHUFFLE:
    return m->shuffle_lanes ? direct(PORT_LDST_QUEUE, m->shuffle_latency)
                            : (Route){PORT_LDST_QUEUE, 2 * m->shared_latency, 2, "a shared store and a shared load"};
  case CLASS_WGMMA:
    return (Route){PORT_WGMMA_QUEUE, m->wgmma_latency, 1, m->tensor_lanes ? NULL : "FP32 multiply-adds"};
  case CLASS_MBARRIER_INIT:
  case CLASS_MBARRIER_ARRIVE:
  case CLASS_MBARRIER_CHECK: return direct(PORT_LDST_QUEUE, m->mbarrier_latency);
  default: return class_has_access(kind) ? route_access(m, kind) : direct(PORT_NONE, 1);
  }
}

uint64_t route_work(const Machine *m, const Instruction *instruction) {
  Route route = route_class(m, instruction->kind);
  if (instruction->kind == CLASS_TENSOR_FP64 && route.port == UNIT_tensor)
    return (uint64_t)llround((double)max64(instruction->work, (uint64_t)m->tensor_fp64_tile) * m->tensor_fp64_cost);
  return (uint64_t)instruction->work * route.passes;
}
