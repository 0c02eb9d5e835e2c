// A rerun is of one launch, the kernel's longest, and its gain is taken to hold for the kernel's other launches. The
// launch before it runs too, to leave the caches as they were. So the cost does not grow with the number of launches.
#include "driver/explain/findings/findings.h"

#include "driver/process/parallel.h"
#include <math.h>
#include <string.h>

static const Fault *const faults[] = {&fault_bank_conflicts, &fault_uncoalesced, &fault_spills, &fault_divergence,
                                      &fault_partial_warps,  &fault_small_grid,  &fault_tail,   &fault_low_occupancy};

enum { KERNELS_EXAMINED = 10, WAITING_SITES = 3 };
static const double LEAST_SHARE = 0.02; // of the time, for a kernel to be examined

typedef struct {
  const Outcome *outcome;
  Finding finding;
} Suspicion;

typedef VECTOR(Suspicion) Suspicions;

static const Part *longest_part(const Outcome *outcome, const RunKernel *kernel) {
  return &outcome_app_parts(outcome, kernel->application)[kernel->longest];
}

static Trial trial_of(const Outcome *outcome, const RunKernel *kernel) {
  const Machine *machine = &outcome->point->machine;
  uint64_t own_sms = outcome->built.programs[kernel->application].sms;
  Trial trial = {.machine = *machine,
                 .launch = *kernel->launch,
                 .sms = own_sms ? min64(own_sms, (uint64_t)machine->sms) : machine_sms_per_app(machine),
                 .warp_instructions = longest_part(outcome, kernel)->warp_instructions};
  trial.machine.stream_overlap = 0;
  return trial;
}

// Runs the trial's launch, behind `earlier` launches (0 or 1). Its part stays zeroed if it has no result.
static bool run_trial(const Suspicion *suspicion, const Trial *trial, size_t earlier, Part *part, Error *error) {
  const RunKernel *kernel = suspicion->finding.kernel;
  const Kernel launches[] = {*(kernel->launch - earlier), trial->launch};
  Program program = suspicion->outcome->built.programs[kernel->application];
  program.launches = launches + 1 - earlier;
  program.count = earlier + 1;
  Part parts[LENGTH(launches)];
  Result result;
  if (!simulate(&trial->machine, &program, &(Options){.parts = parts}, &result, error)) return false;
  *part = result.status == STATUS_OK ? parts[earlier] : (Part){0};
  return true;
}

// Whether the run itself had the launch as a trial has it.
static bool has_baseline(const Outcome *outcome, const RunKernel *kernel, size_t earlier) {
  const Machine *machine = &outcome->point->machine;
  if (outcome->built.launches == 1) return true;
  return outcome->built.count == 1 && kernel->longest == earlier && !machine->stream_overlap && !machine->warmup;
}

// The cycles that the original's work would take at the pace of a rerun with more or fewer blocks. A launch begins
// only once, however many it has.
static double cycles_for_same_work(const Trial *trial, Part before, Part after) {
  bool fetches_code = trial->launch.instructions->code_line;
  uint64_t start = (uint64_t)(trial->machine.launch_latency + (fetches_code ? trial->machine.cold_start_latency : 0));
  start = min64(start, after.cycles);
  return (double)start + (double)(after.cycles - start) * ratio_of(before.warp_instructions, after.warp_instructions);
}

static bool rerun(Arena *arena, void *context, Error *error) {
  Suspicion *suspicion = context;
  Finding *finding = &suspicion->finding;
  const Fault *fault = finding->fault;
  if (!fault->mend) return true;
  Trial original = trial_of(suspicion->outcome, finding->kernel);
  Trial mended = original;
  finding->kernel_gain = NAN;
  if (!fault->mend(arena, finding, &mended)) return true;
  size_t earlier = finding->kernel->longest && mended.machine.grid_scale == original.machine.grid_scale;
  Part before = *longest_part(suspicion->outcome, finding->kernel);
  Part after;
  if (!has_baseline(suspicion->outcome, finding->kernel, earlier) &&
      !run_trial(suspicion, &original, earlier, &before, error))
    return false;
  if (!run_trial(suspicion, &mended, earlier, &after, error)) return false;
  double cycles = fault->changes_work ? cycles_for_same_work(&mended, before, after) : (double)after.cycles;
  finding->kernel_gain = after.warp_instructions ? (double)before.cycles / cycles : 0;
  return true;
}

static void suspect_kernel(Arena *arena, const Outcome *outcome, const RunKernel *kernel, Suspicions *suspicions) {
  Trial trial = trial_of(outcome, kernel);
  for (size_t i = 0; i < LENGTH(faults); i++) {
    Finding finding = {.fault = faults[i], .kernel = kernel};
    if (!faults[i]->suspect(arena, &trial, &finding)) continue;
    if (faults[i]->is_of_grid) {
      finding.sites = sites_by_time(arena, kernel->code->sites);
      finding.sites.count = min64(finding.sites.count, WAITING_SITES);
    }
    *VECTOR_ADD(arena, *suspicions, 1) = (Suspicion){outcome, finding};
  }
}

// The share of the time that has the fault. Only the launches of the same shape have that of a grid.
static double share_of(const Outcome *outcome, const Finding *finding) {
  const RunKernel *kernel = finding->kernel;
  if (!finding->fault->is_of_grid) return kernel->share;
  const Program *program = &outcome->built.programs[kernel->application];
  const Part *parts = outcome_app_parts(outcome, kernel->application);
  uint64_t cycles = 0;
  for (size_t i = 0; i < program->count; i++) {
    const Kernel *launch = &program->launches[i];
    if (launch->blocks == kernel->launch->blocks && launch->warps == kernel->launch->warps &&
        !strcmp(launch->name, kernel->launch->name))
      cycles += parts[i].cycles;
  }
  return kernel->share * ratio_of(cycles, kernel->cycles);
}

// Among equal gains the earlier stays first, and one without a gain goes last.
static void insert_by_gain(Arena *arena, Findings *findings, Finding finding) {
  Finding *place = VECTOR_ADD(arena, *findings, 1);
  for (; place > findings->items && !isnan(finding.gain) && !(place[-1].gain >= finding.gain); place--)
    *place = place[-1];
  *place = finding;
}

bool findings_make(Arena *arena, const Outcome *outcome, RunKernels kernels, Findings *findings, Error *error) {
  Suspicions suspicions = {0};
  for (size_t i = 0; i < min64(kernels.count, KERNELS_EXAMINED) && kernels.items[i].share >= LEAST_SHARE; i++)
    if (kernels.items[i].code->total.issued) suspect_kernel(arena, outcome, &kernels.items[i], &suspicions);
  if (!parallel_for_each(suspicions.items, suspicions.count, sizeof(Suspicion), rerun, error)) return false;
  *findings = (Findings){0};
  for (size_t i = 0; i < suspicions.count; i++) {
    Finding finding = suspicions.items[i].finding;
    if (finding.kernel_gain < finding.fault->least_gain) continue;
    double share = share_of(outcome, &finding);
    finding.gain = 1 / (1 - share + share / finding.kernel_gain);
    insert_by_gain(arena, findings, finding);
  }
  return true;
}
