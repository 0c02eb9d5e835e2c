// A mix is what runs at a point: 1 to APPLICATION_LIMIT applications that share the GPU and start together.
//
// It also decides what a parameter's name means. The name is a kernel's parameter if any kernel of the mix has one of
// that name, and the machine's otherwise. A kernel's value goes to every kernel that has the name, and without a value
// each keeps its own default. A mix is constant once it is made, so threads share it.
#pragma once
#include "sim/api/needs.h"
#include "sim/base/value.h"
#include "sim/engine/simulate.h"
#include "sim/workload/workload.h"

// One application.
typedef struct {
  const char *name;
  const Workload *workload;
  const uint64_t *launches; // the chosen ones, counted from 1 and rising; NULL means all
  size_t launch_count;
  uint32_t sms;       // its own limit, in place of sms_per_app; or 0
  const Needs *needs; // of the chosen launches of a trace, if they have been worked out; or NULL
} App;

typedef struct {
  const char *name;
  const App *apps;
  size_t app_count;
  const KernelParam *params; // of all kernels, each name once. The first kernel that has a name describes it
  const Value *defaults;     // for each of `params`; missing where the kernels disagree
  size_t param_count;
} Mix;

// What a name means in one mix: a kernel's parameter, a machine's, or nothing.
typedef struct {
  const KernelParam *kernel; // one of Mix.params, or NULL
  const Param *machine;      // NULL if a kernel has the name
} Binding;

// The name, the apps and their workloads must outlive the mix.
Mix mix_make(Arena *arena, const char *name, const App *apps, size_t app_count);

Binding mix_bind(const Mix *mix, const char *name);
// Fails, with a suggestion, if the name means nothing.
bool mix_require(const Mix *mix, const char *name, Binding *binding, Error *error);
// Offers every name that mix_bind knows.
void mix_offer_names(const Mix *mix, Suggestion *suggestion);
// Whether the parameter may have this value, in each kernel that has it or in any machine.
bool mix_check(const Mix *mix, Binding binding, Value value, Error *error);
// Adds to an error which application it is about, if there are several. It is always false.
bool mix_blame(const Mix *mix, const App *app, Error *error);

// The kind of value that the parameter takes, or VALUE_MISSING if the name means nothing.
static inline ValueKind binding_kind(Binding binding) {
  if (binding.kernel) return binding.kernel->fallback.kind;
  return binding.machine ? binding.machine->kind : VALUE_MISSING;
}

// Missing where the kernels disagree.
static inline Value mix_default(const Mix *mix, const KernelParam *param) { return mix->defaults[param - mix->params]; }

// The number that users know a launch by: its place in the whole workload, from 1. `index` counts the chosen, from 0.
static inline uint64_t app_launch_number(const App *app, size_t index) {
  return app->launches ? app->launches[index] : index + 1;
}

// The SMs that the application may use.
static inline uint64_t app_sms(const App *app, const Machine *machine) {
  if (!app->sms) return machine_sms_per_app(machine);
  return app->sms < machine->sms ? app->sms : (uint64_t)machine->sms;
}

// The chosen launches of a program, which is that of the application's workload.
Program app_choose_launches(const App *app, Arena *arena, Program whole);
