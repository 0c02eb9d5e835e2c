#include "driver/explain/outcome_json.h"

#include "sim/io/json.h"

static json_t *encode_part(Arena *arena, uint64_t launch, const Part *part) {
  json_t *entry = json_object();
  json_put(arena, entry, "application", json_integer(part->application));
  json_put(arena, entry, "launch", json_integer((json_int_t)launch));
  json_put(arena, entry, "kernel", json_of_text(arena, part->kernel));
  json_put(arena, entry, "cycles", json_integer((json_int_t)part->cycles));
  json_put(arena, entry, "warp_instructions", json_integer((json_int_t)part->warp_instructions));
  json_put(arena, entry, "thread_instructions", json_integer((json_int_t)part->thread_instructions));
  json_put(arena, entry, "active_cycles", json_integer((json_int_t)part->active_cycles));
  return entry;
}

static void write_parts(JsonWriter *writer, const Outcome *outcome) {
  const Mix *mix = outcome->point->mix;
  json_begin_list(writer, "parts");
  for (size_t app = 0; outcome->result.status == STATUS_OK && app < mix->app_count; app++) {
    const Part *parts = outcome_app_parts(outcome, app);
    for (size_t i = 0; i < outcome->built.programs[app].count; i++)
      json_write_item(writer, encode_part(writer->arena, app_launch_number(&mix->apps[app], i), &parts[i]));
  }
  json_end_list(writer);
}

static json_t *encode_ratio(Arena *arena, uint64_t part, uint64_t whole) {
  return json_of_value(arena, (Value){.kind = VALUE_REAL, .real = ratio_of(part, whole)});
}

// Cycles of warps, over `divisor`.
static json_t *encode_stalls(Arena *arena, const Cost *cost, uint64_t divisor) {
  json_t *stalls = json_object();
  for (WarpStall reason = 0; reason < WARP_STALL_COUNT; reason++)
    json_put(arena, stalls, warp_stall_kinds[reason].name, encode_ratio(arena, cost->stalls[reason], divisor));
  return stalls;
}

static json_t *encode_site(Arena *arena, const Kernel *kernel, size_t launch, const Site *site) {
  json_t *entry = json_object();
  json_put(arena, entry, "launch", json_integer((json_int_t)kernel_number(kernel, launch)));
  json_put(arena, entry, "pc", json_integer(site->pc));
  json_put(arena, entry, "text", json_of_text(arena, site->text));
  if (site->line && kernel->source_file) json_put(arena, entry, "file", json_of_text(arena, kernel->source_file));
  if (site->line) json_put(arena, entry, "line", json_integer(site->line));
  return entry;
}

static void put_cost(Arena *arena, json_t *entry, const Cost *cost) {
  json_put(arena, entry, "issued", json_integer((json_int_t)cost->issued));
  json_put(arena, entry, "active_lanes", encode_ratio(arena, cost->lanes, cost->issued));
  if (cost->requests) json_put(arena, entry, "sectors_per_request", encode_ratio(arena, cost->sectors, cost->requests));
  if (cost->shared_accesses)
    json_put(arena, entry, "bank_passes", encode_ratio(arena, cost->passes, cost->shared_accesses));
  json_put(arena, entry, "stalls", encode_stalls(arena, cost, 1));
}

static void write_launch(JsonWriter *writer, uint32_t app, const Kernel *kernel, size_t launch, const Code *code) {
  Sites sites = sites_by_pc(writer->arena, code->sites);
  for (size_t i = 0; i < sites.count; i++) {
    json_t *entry = encode_site(writer->arena, kernel, launch, &sites.items[i]);
    json_put(writer->arena, entry, "application", json_integer(app));
    put_cost(writer->arena, entry, &sites.items[i].cost);
    json_write_item(writer, entry);
  }
}

static json_t *encode_finding(Arena *arena, const Finding *finding) {
  const RunKernel *kernel = finding->kernel;
  json_t *entry = json_object();
  json_put(arena, entry, "kind", json_string(finding->fault->kind));
  json_put(arena, entry, "gain", json_of_value(arena, (Value){.kind = VALUE_REAL, .real = finding->gain}));
  json_put(arena, entry, "kernel_gain",
           json_of_value(arena, (Value){.kind = VALUE_REAL, .real = finding->kernel_gain}));
  json_put(arena, entry, "is_estimate", json_boolean(!finding->fault->mend));
  json_put(arena, entry, "application", json_integer(kernel->application));
  json_put(arena, entry, "kernel", json_of_text(arena, kernel->name));
  json_put(arena, entry, "evidence", json_of_text(arena, finding->evidence));
  json_put(arena, entry, "remedy", json_of_text(arena, finding->remedy));
  json_t *sites = json_array();
  json_put(arena, entry, "instructions", sites);
  for (size_t i = 0; i < finding->sites.count; i++)
    json_append(arena, sites, encode_site(arena, kernel->launch, kernel->longest, &finding->sites.items[i]));
  return entry;
}

static void write_profile(JsonWriter *writer, const Outcome *outcome, Profile *profile, const Findings *findings) {
  bool has_result = outcome->result.status == STATUS_OK;
  json_begin_list(writer, "instructions");
  for (uint32_t app = 0; has_result && app < outcome->built.count; app++) {
    const Program *program = &outcome->built.programs[app];
    for (uint32_t i = 0; i < program->count; i++)
      write_launch(writer, app, &program->launches[i], i, profile_launch(profile, app, i));
  }
  json_end_list(writer);
  const Cost *total = profile_total(profile);
  json_write_entry(writer, "warp_stalls",
                   has_result ? encode_stalls(writer->arena, total, total->issued) : json_null());
  if (!findings) {
    json_write_entry(writer, "findings", json_null());
    return;
  }
  json_begin_list(writer, "findings");
  for (size_t i = 0; i < findings->count; i++)
    json_write_item(writer, encode_finding(writer->arena, &findings->items[i]));
  json_end_list(writer);
}

void outcome_json_print(FILE *out, Arena *arena, const char *arch_name, const Outcome *outcome, Profile *profile,
                        const Findings *findings) {
  JsonWriter writer = json_begin(arena, out);
  json_write_entry(&writer, "workload", json_of_text(arena, outcome->point->mix->name));
  json_write_entry(&writer, "arch", json_of_text(arena, arch_name));
  for (const Metric *metric = metrics; metric < metrics + metric_count; metric++)
    json_write_entry(&writer, metric->name, json_of_value(arena, outcome_metric(outcome, metric)));
  write_parts(&writer, outcome);
  if (profile) write_profile(&writer, outcome, profile, findings);
  json_end(&writer);
}
