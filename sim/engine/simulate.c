#include "sim/engine/simulate.h"

#include "sim/engine/plan/route.h"
#include "sim/engine/simulation.h"

bool simulate_together(const Machine *machine, const Program *programs, size_t count, const Options *options,
                       Result *result, Error *error) {
  Simulation *simulation = simulation_open(machine, options, result, error);
  if (!simulation) return false;
  bool ran = !machine->extrapolate || simulation_extrapolate(simulation, programs, count, error);
  for (int64_t warmups = machine->warmup; warmups >= 0 && ran && result->status == STATUS_OK; warmups--) {
    simulation_restart_count(simulation, warmups == 0);
    ran = simulation_launch(simulation, programs, count, options ? options->parts : NULL, error);
  }
  if (ran) simulation_finish(simulation);
  simulation_close(simulation);
  return ran;
}

bool simulate(const Machine *machine, const Program *program, const Options *options, Result *result, Error *error) {
  return simulate_together(machine, program, 1, options, result, error);
}

bool simulate_may_extrapolate(const Machine *machine, const Program *programs, size_t count) {
  return simulation_may_extrapolate(machine, programs, count);
}

bool simulate_substitutes(const Machine *machine, const Program *program, Error *warning) {
  bool used[CLASS_COUNT] = {0};
  for (size_t i = 0; i < program->count; i++)
    for (uint32_t j = 0; j < program->launches[i].instruction_count; j++)
      used[program->launches[i].instructions[j].kind] = true;
  bool any = false;
  error_format(warning, "the machine lacks a unit");
  for (Class kind = 0; kind < CLASS_COUNT; kind++) {
    const char *substitute = used[kind] ? route_class(machine, kind).substitute : NULL;
    if (!substitute) continue;
    error_append(warning, "%s each %s instruction runs as %s", any ? ";" : ":", class_names[kind], substitute);
    any = true;
  }
  return any;
}
