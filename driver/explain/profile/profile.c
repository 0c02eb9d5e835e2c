#include "driver/explain/profile/profile.h"

typedef struct {
  const Kernel *kernel;  // NULL until its first issue
  Arena scratch;         // holds the costs until its last block has ended
  Cost *costs;           // one for each instruction
  uint64_t *fixed_waits; // one for each instruction
  uint64_t ended_blocks;
  Code *code; // if it is kept
} LaunchProfile;

struct Profile {
  Arena *arena;
  uint64_t grid_scale;
  bool keeps_launches;
  VECTOR(SmHistory *) sms;
  VECTOR(LaunchProfile) launches[APPLICATION_LIMIT];
  VECTOR(Code *) kernels;
  Map kernel_places; // 1 + the index of each
  Cost total;
};

Profile *profile_create(Arena *arena, const Point *point, bool keeps_launches) {
  Profile *profile = arena_alloc(arena, 1, sizeof *profile);
  profile->arena = arena;
  profile->grid_scale = (uint64_t)point->machine.grid_scale;
  profile->keeps_launches = keeps_launches;
  return profile;
}

static SmHistory *sm_of(Profile *profile, uint32_t sm) {
  while (profile->sms.count <= sm)
    *VECTOR_ADD(profile->arena, profile->sms, 1) = arena_alloc(profile->arena, 1, sizeof(SmHistory));
  return profile->sms.items[sm];
}

static LaunchProfile *launch_of(Profile *profile, uint32_t application, uint32_t number) {
  while (profile->launches[application].count <= number)
    *VECTOR_ADD(profile->arena, profile->launches[application], 1) =
        (LaunchProfile){.scratch = arena_scratch(profile->arena)};
  return &profile->launches[application].items[number];
}

static Code *kernel_of(Profile *profile, uint32_t application, const char *name) {
  uint64_t *place = map_slot(profile->arena, &profile->kernel_places, map_key(name) + application);
  if (!*place) {
    *VECTOR_ADD(profile->arena, profile->kernels, 1) = arena_alloc(profile->arena, 1, sizeof(Code));
    *place = profile->kernels.count;
  }
  return profile->kernels.items[*place - 1];
}

static void note_issue(void *context, const IssueEvent *event) {
  LaunchProfile *launch = launch_of(context, event->application, event->launch);
  if (!launch->kernel) {
    launch->kernel = event->kernel;
    launch->costs = arena_alloc(&launch->scratch, event->kernel->instruction_count, sizeof(Cost));
    launch->fixed_waits = arena_alloc(&launch->scratch, event->kernel->instruction_count, sizeof(uint64_t));
  }
  ptrdiff_t index = event->instruction - event->kernel->instructions;
  cost_count_issue(&launch->costs[index], event);
  warp_stalls_charge(sm_of(context, event->sm), event, &launch->fixed_waits[index], launch->costs[index].stalls);
}

static void note_warp_end(void *context, const WarpEvent *event) {
  const LaunchProfile *launch = launch_of(context, event->application, event->launch);
  WarpHistory *history = &sm_of(context, event->sm)->warps[event->slot];
  if (!history->last) return; // it had no instruction
  warp_stalls_charge_end(history, event, launch->costs[history->last - launch->kernel->instructions].stalls);
}

static void note_block_end(void *context, const BlockEvent *event) {
  Profile *profile = context;
  LaunchProfile *launch = launch_of(profile, event->application, event->launch);
  const Kernel *kernel = launch->kernel;
  launch->ended_blocks++;
  if (!kernel || launch->ended_blocks < kernel->blocks * profile->grid_scale) return;
  code_add(profile->arena, kernel_of(profile, event->application, kernel->name), kernel, launch->costs);
  for (uint32_t i = 0; i < kernel->instruction_count; i++) cost_add(&profile->total, &launch->costs[i]);
  if (profile->keeps_launches) {
    launch->code = arena_alloc(profile->arena, 1, sizeof(Code));
    code_add(profile->arena, launch->code, kernel, launch->costs);
  }
  arena_free(&launch->scratch);
}

Observer profile_observer(Profile *profile) {
  return (Observer){
      .context = profile, .issued = note_issue, .block_ended = note_block_end, .warp_ended = note_warp_end};
}

void profile_end_run(Profile *profile) {
  for (size_t app = 0; profile && app < APPLICATION_LIMIT; app++)
    for (size_t i = 0; i < profile->launches[app].count; i++) arena_free(&profile->launches[app].items[i].scratch);
}

const Cost *profile_total(const Profile *profile) { return &profile->total; }

const Code *profile_kernel(Profile *profile, uint32_t application, const char *name) {
  return kernel_of(profile, application, name);
}

const Code *profile_launch(Profile *profile, uint32_t application, uint32_t launch) {
  static const Code none;
  const Code *code = launch_of(profile, application, launch)->code;
  return code ? code : &none;
}
