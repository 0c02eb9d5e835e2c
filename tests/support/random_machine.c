// Draws a machine from the parameter table itself, so that a new parameter is covered without a change here.
#include "tests/support/random.h"

#include "sim/io/text.h"
#include "sim/machine/occupancy.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

uint64_t random_seed_count(uint64_t usual) {
  const char *text = getenv("WARPFARM_TEST_EFFORT");
  int64_t effort;
  return text && text_to_integer(text, &effort) && effort > 0 ? usual * (uint64_t)effort : usual;
}

// Each doubling is about as likely as the next.
static uint32_t draw_spread(Random *random, uint32_t least, uint32_t most) {
  uint32_t halvings = random_below(random, 33 - (uint32_t)__builtin_clz((most - least) | 1));
  return least + random_below(random, ((most - least) >> halvings) + 1);
}

static Value draw(Random *random, const Param *param) {
  uint32_t least = (uint32_t)param->least;
  if (param->kind == VALUE_WORD)
    return (Value){VALUE_WORD, .word = param->words[random_between(random, least, (uint32_t)param->most)]};
  if (param->kind == VALUE_REAL)
    return (Value){VALUE_REAL, .real = fmax(param->fallback, 1) * random_between(random, 8, 128) / 32};
  uint32_t most = (uint32_t)fmin(param->most, fmax(4 * param->fallback, fmax(8, sqrt(param->most))));
  return (Value){VALUE_INTEGER,
                 .integer = one_in(random, 2) ? random_between(random, least, most) : draw_spread(random, least, most)};
}

static void shorten_latencies(Random *random, Machine *machine) {
  Error refused;
  for (const Param *param = machine_params; param < machine_params + machine_param_count; param++)
    if (strstr(param->name, "_latency"))
      machine_set(machine, param, (Value){VALUE_REAL, .real = param->least + one_in(random, 4)}, &refused);
}

// An SM like those since Volta, in which each scheduler mostly has whole units of its own.
static void make_like_volta(Random *random, Machine *machine) {
  machine->schedulers = one_in(random, 2) ? 4 : random_between(random, 1, 3);
  machine->dispatch_width = machine->issue_period = 1;
  machine->policy = POLICY_oldest;
  if (one_in(random, 4)) return;
  machine->schedulers_per_unit = 1;
  int64_t *lanes[] = {&machine->fp32_lanes, &machine->int_lanes, &machine->imul_lanes, &machine->sfu_lanes,
                      &machine->constant_lanes};
  for (size_t i = 0; i < LENGTH(lanes); i++) *lanes[i] = machine->schedulers << random_between(random, 2, 5);
}

// The engine has code of its own for these.
static void give_usual_caches(Machine *machine) {
  machine->l1_ways = USUAL_L1_WAYS;
  machine->l2_ways = USUAL_L2_WAYS;
  machine->l1_replacement = machine->l2_replacement = REPLACEMENT_native;
}

Machine random_machine(Random *random) {
  Machine machine = machine_defaults();
  uint32_t changed_in_four = random_between(random, 1, 4);
  Error refused; // a value that is out of range, or between a parameter's steps, is drawn again
  for (const Param *param = machine_params; param < machine_params + machine_param_count; param++) {
    if (param->offset == offsetof(Machine, max_cycles) || param->offset == offsetof(Machine, extrapolate)) continue;
    if (param->kind != VALUE_WORD && random_below(random, 4) >= changed_in_four) continue;
    for (int tries = 0; tries < 100 && !machine_set(&machine, param, draw(random, param), &refused);) tries++;
  }
  // Few SMs, so that a small kernel fills them, and a cluster or two.
  machine.sms = one_in(random, 8) ? random_between(random, 9, 20) : draw_spread(random, 1, 8);
  machine.warmup = one_in(random, 4) ? random_between(random, 1, 2) : 0;
  machine.sms_per_app = one_in(random, 4) ? random_between(random, 1, 5) : 0;
  machine.grid_scale = one_in(random, 4) ? random_between(random, 2, 3) : 1;
  machine.apps_per_sm = random_below(random, 3);
  // Most machines must have neither of these, or the ready table would seldom be tried.
  machine.warp_binding = one_in(random, 6) ? BINDING_NONE : one_in(random, 4) ? BINDING_SHUFFLED : BINDING_ROUND_ROBIN;
  machine.warp_limit = one_in(random, 5) ? draw_spread(random, 1, 12) : 0;
  // Short latencies and slow units seldom meet by chance.
  if (one_in(random, 6)) shorten_latencies(random, &machine);
  if (one_in(random, 4)) machine.threads_per_sm = WARP_LANES * random_between(random, 65, 256);
  if (one_in(random, 3)) make_like_volta(random, &machine);
  if (one_in(random, 2)) give_usual_caches(&machine);
  return machine;
}

Machine random_machine_for(Random *random, const Program *program) {
  for (;;) {
    Machine machine = random_machine(random);
    bool fits = true;
    Error why;
    for (const Kernel *kernel = program->launches; kernel < program->launches + program->count; kernel++)
      fits &= occupancy_compute(&machine, kernel->warps, kernel->registers, kernel->shared_bytes, &why).blocks > 0;
    if (fits) return machine;
  }
}
