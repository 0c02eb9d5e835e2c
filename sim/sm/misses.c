// Between L1 and L2. What misses L1, and every write, becomes a request, whose answer is not known until the window has
// ended. A load that needs such answers, its own or those that fill the sectors that it hit, is kept as a Miss. At the
// start of each window the answers are handed out, and the misses whose data arrive within it are put on the wheel.
#include "sim/sm/wheel.h"
#include "sim/workload/access.h"

// One instruction on its way through L1.
typedef struct {
  Sm *sm;
  Miss *miss;
  Cycle now;
  Fine start;
  bool cached;
} Passage;

// Request n may leave when request n - limit has been answered.
static Fine credit_time(const Chip *chip, const Flow *flow) {
  if (flow->sent - flow->answered >= flow->limit) return fine(NEVER);
  return fine(next_tick(chip, flow->answers[(flow->sent - flow->limit) & flow->mask]));
}

static bool is_answered(const Flow *flow, uint32_t request) {
  return flow->sent - request > flow->sent - flow->answered;
}

static void create_flow(Flow *flow, Arena *arena, int64_t limit) {
  flow->limit = (uint32_t)limit;
  if (flow->answers) return;
  while (flow->mask < limit + 4 * WARP_LANES) flow->mask = 2 * flow->mask + 1; // an instruction may overshoot the limit
  flow->answers = arena_alloc(arena, flow->mask + 1, sizeof *flow->answers);
}

void misses_set_cache(Sm *sm, uint32_t size_kib) {
  const Chip *chip = sm->chip;
  const Machine *machine = chip->machine;
  l1_resize(&sm->l1, chip->run_arena, size_kib);
  sm->l1.starting_age = (uint32_t)machine->l1_reuse_bonus * sm->l1.set_count * L1_TICK;
  create_flow(&sm->reads, chip->run_arena, machine->loads_in_flight);
  create_flow(&sm->writes, chip->run_arena, machine->stores_in_flight);
  // A miss holds a line of L1, and all but one way of a set can be held.
  if (machine->l1_caches_global)
    sm->reads.limit = min32(sm->reads.limit, max32(sm->l1.set_count * (L1_WAYS - 1), WARP_LANES));
  misses_take_answers(sm);
}

// The link to L2 takes a flit a cycle. A read also books its answer's way back.
static inline uint32_t send(const Passage *passage, Request request) {
  Sm *sm = passage->sm;
  Chip *chip = sm->chip;
  bool reads = request.kind == REQUEST_READ;
  Fine leaves = max64(passage->start, sm->out_free);
  if (reads) {
    Fine back = count_sectors(request.sectors) * chip->wiring.return_time;
    leaves = book(&sm->return_free, leaves, back);
    chip->return_busy += back;
  }
  sm->out_free = leaves + fine(request.flits);
  chip->out_busy += fine(request.flits);
  request.cycle = cycle_of(leaves);
  *VECTOR_ADD(chip->run_arena, sm->outbox.requests, 1) = request;
  Warp *warp = &sm->warps[passage->miss->slot];
  warp->done = max64(warp->done, cycle_after(max64(sm->out_free, sm->return_free)) +
                                     (reads ? 0 : (Cycle)chip->machine->store_drain_latency));
  return (reads ? &sm->reads : &sm->writes)->sent++;
}

static inline void await(const Passage *passage, uint32_t request) {
  *VECTOR_ADD(passage->sm->chip->run_arena, passage->sm->awaited, 1) = request;
  passage->miss->unknown++;
}

// A hit waits for the request that fills its sector. Returns whether that has arrived; one that has left the ring has.
static bool await_fill(const Passage *passage, uint32_t request) {
  const Flow *reads = &passage->sm->reads;
  if (!is_answered(reads, request)) {
    await(passage, request);
    return false;
  }
  Cycle answer = reads->sent - request > reads->mask ? 0 : reads->answers[request & reads->mask];
  passage->miss->arrival = max64(passage->miss->arrival, answer);
  return answer <= passage->now;
}

static void await_fills(const Passage *passage, L1Line line, uint32_t sectors) {
  uint32_t sent = passage->sm->reads.sent, request = 0;
  for (bool arrived = false, first = true; sectors; sectors &= sectors - 1, first = false) {
    uint32_t sector = lowest_bit(sectors), fill = sent - 1 - (uint16_t)(sent - 1 - line.fills[sector]);
    if (first || fill != request) arrived = await_fill(passage, request = fill);
    *line.state &= ~((uint32_t)arrived << (L1_ARRIVING_SHIFT + sector));
  }
}

static void load_line(const Passage *passage, uint32_t number, uint32_t sectors) {
  uint32_t bypassing = 0;
  uint16_t unused[LINE_SECTORS];
  L1Line line = passage->cached ? l1_touch(&passage->sm->l1, number, sectors) : (L1Line){&bypassing, unused};
  uint32_t missing = sectors & ~*line.state, arriving = sectors & *line.state >> L1_ARRIVING_SHIFT;
  if (arriving) await_fills(passage, line, arriving);
  if (!missing) return;
  uint32_t request =
      send(passage, (Request){.line = number, .kind = REQUEST_READ, .sectors = (uint8_t)missing, .flits = 1});
  await(passage, request);
  passage->sm->chip->counters->l1_miss_sectors += count_sectors(missing);
  *line.state |= missing | missing << L1_ARRIVING_SHIFT;
  for (; missing; missing &= missing - 1) line.fills[lowest_bit(missing)] = (uint16_t)request;
}

// Whether a write of these sectors is still waiting to leave, so that it takes the new bytes along.
static bool is_queued(const Passage *passage, uint32_t number, uint32_t sectors) {
  const Outbox *outbox = &passage->sm->outbox;
  for (size_t i = outbox->requests.count; i-- && outbox->requests.items[i].cycle > cycle_of(passage->start);) {
    const Request *request = &outbox->requests.items[i];
    if (request->line == number && request->kind == REQUEST_WRITE && !(sectors & ~request->sectors)) return true;
  }
  return false;
}

// Stores write through, a flit a sector. Sectors that L1 does not hold whole need one more, for their byte masks.
static void store_line(const Passage *passage, uint32_t number, uint32_t sectors, uint32_t detail) {
  uint32_t bypassing = 0, partial = access_partial(detail), count = count_sectors(sectors);
  uint32_t *state = passage->cached ? l1_touch(&passage->sm->l1, number, sectors).state : &bypassing;
  if (!(sectors & ~*state) && is_queued(passage, number, sectors)) return;
  // Local memory is read back by the lane that wrote it, so part of a sector serves as all of it, but not the reverse.
  bool local = passage->miss->op->kind == CLASS_LOCAL_STORE;
  partial &= local ? partial : ~*state;
  *state |= local ? sectors : sectors & ~partial;
  send(passage, (Request){.line = number,
                          .kind = REQUEST_WRITE,
                          .sectors = (uint8_t)sectors,
                          .flits = (uint8_t)(count + (partial != 0)),
                          .amount = (uint8_t)(partial ? access_amount(detail) : count * SECTOR_BYTES / 4)});
}

// Atomics are done at L2. One that spans several sectors takes a flit more, for its operation.
static void update_line(const Passage *passage, bool floating, uint32_t number, uint32_t sectors, uint32_t detail) {
  bool returns = passage->miss->op->target != TARGET_SINK;
  uint32_t count = count_sectors(sectors);
  uint32_t request = send(passage, (Request){.line = number,
                                             .kind = floating ? REQUEST_FLOAT_ATOMIC : REQUEST_ATOMIC,
                                             .returns = returns,
                                             .sectors = (uint8_t)sectors,
                                             .flits = (uint8_t)(count + (count > 1)),
                                             .amount = (uint8_t)access_amount(detail)});
  if (returns) await(passage, request);
}

// Each warp slot of the GPU has local memory of its own, above all global lines.
static uint32_t first_local_line(const Sm *sm, uint32_t slot) {
  const Chip *chip = sm->chip;
  return chip->first_local_line + (sm->number * chip->warp_slots + slot) * chip->local_lines;
}

static Flow *flow_of(Sm *sm, const Op *op) { return op->host == PORT_LOAD_CREDIT ? &sm->reads : &sm->writes; }

void misses_access(Sm *sm, Miss *miss, const Instruction *instruction, const uint32_t *access, Cycle now, Fine start) {
  Chip *chip = sm->chip;
  Class kind = miss->op->kind;
  bool local = kind >= CLASS_LOCAL_LOAD;
  Passage passage = {sm, miss, now, start,
                     local || (chip->machine->l1_caches_global && !(instruction->flags & FLAG_BYPASS_L1))};
  uint32_t base = local ? first_local_line(sm, miss->slot) : launch_of(sm, &sm->warps[miss->slot])->first_line,
           stride = access_stride(kind), touched = 0;
  uint32_t shift = sm->warps[miss->slot].line_shift;
  for (uint32_t lines = access_lines(*access++); lines; lines--, access += stride) {
    uint32_t number = base + access_line(*access, shift), sectors = *access & L1_SECTOR_MASK;
    touched += count_sectors(sectors);
    if (stride == 1)
      load_line(&passage, number, sectors);
    else if (kind == CLASS_GLOBAL_ATOMIC)
      update_line(&passage, instruction->flags & FLAG_FLOAT, number, sectors, access[1]);
    else
      store_line(&passage, number, sectors, access[1]);
  }
  *(stride == 1 ? &chip->counters->l1_load_sectors : &chip->counters->l1_store_sectors) += touched;
  sm->ports[miss->op->host] = credit_time(chip, flow_of(sm, miss->op));
}

// Misses that return in one cycle do so in the order of their issue.
static inline void expect_return(Sm *sm, size_t index) {
  Chip *chip = sm->chip;
  Miss *miss = &sm->misses.items[index];
  if (miss->unknown) return;
  Cycle cycle = next_tick(chip, miss->arrival), place = cycle - chip->window_start;
  if (cycle >= chip->window_end) {
    sm->next_return = min64(sm->next_return, cycle);
    return;
  }
  *(chip->first_return[place] ? &sm->misses.items[chip->last_return[place] - 1].next : &chip->first_return[place]) =
      (uint32_t)index + 1;
  chip->last_return[place] = (uint32_t)index + 1;
  wheel_add(chip, cycle, 0, 0, (Mode){.words = chip->words});
  __builtin_prefetch(sm->warps[miss->slot].access);
}

void misses_expect_newest(Sm *sm) { expect_return(sm, sm->misses.count - 1); }

static void empty_outbox(Sm *sm) {
  Outbox *outbox = &sm->outbox;
  Request *requests = outbox->requests.items;
  for (size_t i = 0; i < outbox->served; i++) {
    Flow *flow = requests[i].kind == REQUEST_READ ? &sm->reads : &sm->writes;
    flow->answers[flow->answered++ & flow->mask] = requests[i].cycle;
  }
  outbox->requests.count -= outbox->served;
  memmove(requests, requests + outbox->served, outbox->requests.count * sizeof *requests);
  outbox->served = 0;
}

void misses_take_answers(Sm *sm) {
  if (sm->outbox.served) empty_outbox(sm);
  size_t kept = 0, read = 0, still_awaited = 0;
  sm->next_return = NEVER;
  for (size_t i = 0; i < sm->misses.count; i++) {
    if (!sm->misses.items[i].op) continue;
    Miss *miss = &sm->misses.items[kept];
    *miss = sm->misses.items[i];
    for (size_t end = read + miss->unknown; read < end; read++) {
      const Flow *flow = flow_of(sm, miss->op);
      uint32_t request = sm->awaited.items[still_awaited++] = sm->awaited.items[read];
      if (!is_answered(flow, request)) continue;
      miss->arrival = max64(miss->arrival, flow->answers[request & flow->mask]);
      miss->unknown--;
      still_awaited--;
    }
    expect_return(sm, kept++);
  }
  sm->misses.count = kept;
  sm->awaited.count = still_awaited;
  if (!sm->chip->reaches_l1) return;
  sm->ports[PORT_LOAD_CREDIT] = credit_time(sm->chip, &sm->reads);
  sm->ports[PORT_STORE_CREDIT] = credit_time(sm->chip, &sm->writes);
}
