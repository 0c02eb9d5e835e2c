#include "sim/engine/plan/plan.h"

#include "sim/engine/host/registers.h"
#include "sim/engine/plan/load_counters.h"
#include "sim/engine/plan/route.h"
#include "sim/kernel/async_words.h"

enum { BANK_READ_LIMIT = 3 };     // per instruction
enum { FIRST_CONSTANT_MISS = 4 }; // counts uniform loads of constants, in the order in which they first run

// One instruction on its way to becoming an Op.
typedef struct {
  const SmConfig *config;
  const Machine *machine;
  const uint16_t *register_numbers;
  const Kernel *kernel;
  SharedWaits shared_waits;
  const Instruction *instruction;
  Route route;
} Planner;

static bool is_general(Operand operand) { return operand.count && operand.first >= REGISTER_GENERAL; }
static bool is_predicate(Operand operand) { return operand.count && operand.first < REGISTER_COPY_GROUP; }

// The time that the instruction takes on one of so many equal parts of a pipe's lanes.
static Fine pipe_time(const Planner *planner, Port port, uint32_t parts) {
  if (!port_is_pipe(port)) return 0;
  uint64_t work = route_work(planner->machine, planner->instruction);
  return fine_duration((double)(work * parts), (double)route_unit_lanes(planner->machine, (Unit)port));
}

static Path path_of(Class kind, Port port) {
  if (kind == CLASS_WGMMA || class_has_async_words(kind)) return PATH_ASYNC;
  switch (port) {
  case PORT_LDST_QUEUE: return PATH_SHARED;
  case PORT_LOAD_CREDIT: return PATH_LOAD;
  case PORT_STORE_CREDIT: return PATH_STORE;
  default: return PATH_PIPE;
  }
}

static Stall stall_of(Port port) {
  if (port == PORT_NONE) return STALL_issue;
  return port_is_arithmetic(port) || port == PORT_WGMMA_QUEUE ? STALL_unit : STALL_memory_queue;
}

static void plan_ports(const Planner *planner, Op *op) {
  op->port = planner->route.port;
  op->lender = planner->config->lenders[op->port];
  op->ports = port_bit(op->port) | port_bit(op->lender);
  op->path = (uint8_t)path_of(op->kind, op->port);
  op->port_time = pipe_time(planner, op->port, planner->config->copies[op->port]);
  op->lender_time = pipe_time(planner, op->lender, planner->config->copies[op->lender]);
  op->port_stall = (uint8_t)stall_of(op->port);
  op->waits_for_ldst_queue = port_is_pipe(op->port) && unit_kind((Unit)op->port) == UNIT_KIND_CONSTANT;
}

// Appends the operand's registers to a list that has each only once, and returns its new length.
static uint32_t list_registers(const Planner *planner, Operand operand, uint16_t *list, uint32_t count) {
  for (uint32_t i = 0; i < operand.count; i++) {
    uint16_t number = planner->register_numbers[operand.first + i];
    uint32_t at = 0;
    while (at < count && list[at] != number) at++;
    if (at == count && number) list[count++] = number;
  }
  return count;
}

static uint32_t list_shared_waits(const Planner *planner, uint16_t *list, uint32_t count) {
  const Instruction *instructions = planner->kernel->instructions;
  SharedWaits waits = planner->shared_waits;
  for (uint32_t load = waits.first[planner->instruction - instructions]; load; load = waits.next[load - 1])
    count = list_registers(planner, (Operand){instructions[load - 1].result.first, 1}, list, count);
  return count;
}

// An instruction waits for its sources, for an earlier write to a general register that it overwrites, and for the
// loads that share a counter with one of those.
static void plan_operands(const Planner *planner, Arena *arena, Op *op) {
  const Instruction *instruction = planner->instruction;
  uint16_t list[REGISTER_LIMIT];
  uint32_t count = 0;
  for (uint32_t i = 0; i < SOURCE_LIMIT; i++) count = list_registers(planner, instruction->sources[i], list, count);
  if (is_general(instruction->result)) count = list_registers(planner, instruction->result, list, count);
  if (planner->shared_waits.first) count = list_shared_waits(planner, list, count);
  memcpy(op->operands, list, min32(count, FIRST_OPERANDS) * sizeof *list);
  if (count > FIRST_OPERANDS) {
    uint16_t *more = arena_alloc(arena, count - FIRST_OPERANDS + 1, sizeof *more);
    op->more_operands = memcpy(more, list + FIRST_OPERANDS, (count - FIRST_OPERANDS) * sizeof *more);
  }
  op->bypass = config_bypass(planner->config, op->port);
}

// A source needs no bank if the reuse cache has it, or if an earlier source is the same register.
static bool reads_bank(const Planner *planner, uint32_t source) {
  const Instruction *instruction = planner->instruction;
  if (planner->machine->operand_reuse && instruction->reused >> source & 1) return false;
  for (uint32_t earlier = 0; earlier < source; earlier++)
    if (instruction->sources[earlier].first == instruction->sources[source].first) return false;
  return is_general(instruction->sources[source]);
}

static uint32_t bank_of(const Machine *machine, Operand operand) {
  uint32_t number = operand.first - (uint32_t)REGISTER_GENERAL;
  if (machine->bank_mapping == BANKS_SKIP_BIT1) number = (number & 1) | (number >> 2) << 1;
  return number % (uint32_t)machine->register_banks;
}

// Only a pipe reads its operands as it issues.
static void plan_bank_reads(const Planner *planner, Op *op) {
  if (!planner->machine->register_banks || !port_is_pipe(op->port)) return;
  uint32_t reads = 0;
  for (uint32_t source = 0; source < SOURCE_LIMIT && reads < BANK_READ_LIMIT; source++) {
    if (!reads_bank(planner, source)) continue;
    op->bank_reads[bank_of(planner->machine, planner->instruction->sources[source])]++;
    reads++;
  }
}

static void plan_gap(const Planner *planner, Op *op) {
  const Machine *machine = planner->machine;
  const Instruction *instruction = planner->instruction;
  int64_t branch_latency = instruction->flags & FLAG_TAKEN ? machine->branch_latency : machine->fallthrough_latency;
  if (instruction->flags & FLAG_RECONVERGES) branch_latency += machine->reconverge_latency;
  op->gap = wait_until((Cycle)machine->issue_gap, STALL_issue);
  if (op->kind == CLASS_BRANCH) wait_extend(&op->gap, wait_until((Cycle)branch_latency, STALL_branch));
  op->synchronises = class_synchronises(op->kind);
  op->ends_group = op->kind == CLASS_BRANCH || op->synchronises || op->path == PATH_ASYNC;
  op->waits_at_barrier = op->kind == CLASS_BARRIER && !(instruction->flags & FLAG_ARRIVE_ONLY);
}

// A result is not ready before its last lane has been through the pipe. A tensor core's latency only starts then.
static void plan_latency(const Planner *planner, Op *op) {
  const Machine *machine = planner->machine;
  const uint8_t *units = planner->config->units;
  Cycle held = cycle_after(
      max64(pipe_time(planner, op->port, units[op->port]), pipe_time(planner, op->lender, units[op->lender])));
  Cycle latency =
      (Cycle)(planner->instruction->flags & FLAG_REMOTE ? machine->remote_shared_latency : planner->route.latency);
  latency = op->port == UNIT_tensor ? held + latency : max64(held, latency);
  if (port_is_arithmetic(op->port))
    op->latency =
        wait_until(latency + (Cycle)machine->crossing_latency, STALL_dependency) | planner->config->producers[op->port];
  else
    op->latency = wait_until(latency, class_has_lines(op->kind) ? STALL_memory : STALL_shared);
  int64_t guard_cycles = machine->predicate_latency - machine->int_latency - machine->crossing_latency;
  if (is_predicate(planner->instruction->result) && guard_cycles > 0) op->guard_delay = wait_at((Cycle)guard_cycles);
}

// A wgmma waits for a place in a queue, not for its pipe, so port_time is here its time in the pipe behind that queue.
static void plan_wgmma(const Planner *planner, Op *op) {
  const Machine *machine = planner->machine;
  WgmmaRoute route = route_wgmma(machine);
  op->wgmma_pipe = route.pipe;
  op->ports |= port_bit(route.pipe);
  op->port_time = fine_duration(planner->instruction->work * route.work_share * planner->config->copies[route.pipe],
                                (double)route_unit_lanes(machine, (Unit)route.pipe));
  int64_t from_shared = is_general(planner->instruction->sources[0]) ? 0 : machine->wgmma_shared_latency;
  op->latency = wait_until((Cycle)(machine->wgmma_latency + from_shared), STALL_dependency);
}

static void plan_result(const Planner *planner, Op *op) {
  Operand result = planner->instruction->result;
  // Nothing waits to overwrite these, so a pipe and a load must never write the same one.
  assert(!result.count || is_general(result) || is_predicate(result) == (op->path == PATH_PIPE));
  op->first_result = planner->register_numbers[result.count ? result.first : REGISTER_SINK];
  op->last_result = result.count ? planner->register_numbers[result.first + result.count - 1] : op->first_result;
  op->result_count = (uint16_t)(result.count ? op->last_result - op->first_result + 1 : 0);
}

static RequestKind request_kind_of(const Instruction *instruction) {
  if (class_action(instruction->kind) == ACTION_ATOMIC)
    return instruction->flags & FLAG_FLOAT ? REQUEST_FLOAT_ATOMIC : REQUEST_ATOMIC;
  return class_action(instruction->kind) == ACTION_STORE ? REQUEST_WRITE : REQUEST_READ;
}

static void plan_access(const Planner *planner, Op *op) {
  const Instruction *instruction = planner->instruction;
  op->lane_words = (uint8_t)max32(instruction->width / 4U, 1);
  op->is_local = class_space(op->kind) == MEMORY_LOCAL;
  op->uses_l1 = op->is_local || (planner->machine->l1_caches_global && !(instruction->flags & FLAG_BYPASS_L1));
  op->is_timed = op->kind == CLASS_GLOBAL_LOAD && is_general(instruction->result);
  op->request_kind = (uint8_t)request_kind_of(instruction);
  op->copies_past_l1 = op->kind == CLASS_GLOBAL_LOAD && instruction->flags & FLAG_BYPASS_L1 &&
                       instruction->result.count && !is_general(instruction->result);
  op->fetches_line = instruction->flags & FLAG_WHOLE_LINE;
}

static bool is_simple(const SmConfig *config, const Op *op) {
  Cycle held = config->issue.period + cycle_after(max64(op->port_time, op->lender_time));
  bool outlasts_pipe = op->port == PORT_NONE || held <= min64(wait_cycle(op->latency), SIMPLE_PIPE_CYCLES);
  return op->path == PATH_PIPE && !(op->ports & config->issue.pooled_ports) && !op->synchronises &&
         op->result_count <= 2 && outlasts_pipe;
}

// A trace does not say which constant an instruction reads. In library kernels, the lines of constants grow by about
// one each time that the number of such instructions doubles. The first line comes with the start of the launch.
static const bool *guess_constant_misses(Arena *arena, const Plan *plan) {
  bool *misses = arena_alloc(arena, plan->code_lines + 1, sizeof *misses);
  uint32_t loads = 0;
  for (uint32_t i = 0, next_miss = FIRST_CONSTANT_MISS; i < plan->kernel->instruction_count; i++) {
    const Instruction *instruction = &plan->kernel->instructions[i];
    if (!(instruction->flags & FLAG_CONSTANT) || ++loads < next_miss) continue;
    misses[instruction->code_line] = true;
    next_miss *= 2;
  }
  return misses;
}

void plan_create(Plan *plan, Arena *arena, const SmConfig *config, const Kernel *kernel, uint32_t code_start) {
  uint16_t register_numbers[REGISTER_LIMIT];
  Op *ops = align_to_host_line(arena_resize(arena, NULL, kernel->instruction_count + 1, sizeof *ops));
  *plan = (Plan){.kernel = kernel,
                 .ops = ops,
                 .code_start = code_start,
                 .register_count = registers_renumber(kernel, register_numbers)};
  SharedWaits shared_waits = load_counters_assign(arena, kernel, (uint32_t)config->machine->load_counters);
  for (uint32_t i = 0; i < kernel->instruction_count; i++) {
    const Instruction *instruction = &kernel->instructions[i];
    Planner planner = {config,
                       config->machine,
                       register_numbers,
                       kernel,
                       shared_waits,
                       instruction,
                       route_class(config->machine, instruction->kind)};
    Op *op = &ops[i];
    *op = (Op){.kind = instruction->kind, .code_line = code_start + instruction->code_line};
    plan_ports(&planner, op);
    plan_operands(&planner, arena, op);
    plan_bank_reads(&planner, op);
    plan_gap(&planner, op);
    plan_latency(&planner, op);
    if (op->kind == CLASS_WGMMA) plan_wgmma(&planner, op);
    plan_result(&planner, op);
    plan_access(&planner, op);
    op->is_simple = is_simple(config, op);
    plan->code_lines = max32(plan->code_lines, instruction->code_line);
  }
  plan->constant_misses = guess_constant_misses(arena, plan);
}
