// Each rule reads knobs and sets a parameter. A knob that the file lacks has MacSim's default, since that is what
// MacSim would have simulated. Reading a knob adds it to the remark of the next parameter, so the remarks and the
// list of ignored knobs cannot drift from what the rules do.
#include "driver/job/import/translate.h"

#include "sim/base/bits.h"
#include "sim/base/value.h"
#include "sim/kernel/kernel.h"
#include <assert.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
  Arena *arena;
  const Knobs *knobs;
  Translation *translation;
  const char *sources; // the knobs read since the last parameter was set
  Error *error;
  bool failed; // only the first fault is reported
} Rules;

#define TEXT(rules, ...) arena_printf((rules)->arena, __VA_ARGS__)

static void refuse(Rules *rules, const Knob *knob, const char *cause) {
  if (!rules->failed) rules->failed = !error_at(rules->error, rules->knobs->path, knob ? knob->line : 0, "%s", cause);
}

static void add_source(Rules *rules, const char *source) {
  rules->sources = TEXT(rules, "%s%s%s", rules->sources, *rules->sources ? ", " : "", source);
}

static bool has(const Rules *rules, const char *name) { return knobs_find(rules->knobs, name) != NULL; }

static const char *word(Rules *rules, const char *name, const char *fallback) {
  Knob *knob = knobs_find(rules->knobs, name);
  if (knob) knob->used = true;
  add_source(rules, TEXT(rules, "%s %.40s%s", name, knob ? knob->value : fallback, knob ? "" : " (default)"));
  return knob ? knob->value : fallback;
}

// MacSim drops what follows the digits, and so reads 16K as 16.
static double read_number(Rules *rules, const char *name, const char *fallback, const char *letters) {
  const char *text = word(rules, name, fallback);
  const Knob *knob = knobs_find(rules->knobs, name);
  char *end;
  char *digits = TEXT(rules, "%.*s", (int)min64(strspn(text, letters), 40), text);
  double value = strtod(digits, &end);
  if (end == digits || !isfinite(value)) {
    refuse(rules, knob, TEXT(rules, "%s must be a number, not '%.40s'", name, text));
    return 1;
  }
  if (text[end - digits])
    words_add(rules->arena, &rules->translation->warnings,
              TEXT(rules, "%s:%zu: %s '%.40s' is read as %.15g, as MacSim reads it", rules->knobs->path, knob->line,
                   name, text, value));
  return value;
}

static double number(Rules *rules, const char *name, const char *fallback) {
  return read_number(rules, name, fallback, "+-0123456789");
}

static double gigahertz(Rules *rules, const char *name, const char *fallback) {
  double value = read_number(rules, name, fallback, "+-0123456789.eE");
  if (value > 0) return value;
  refuse(rules, knobs_find(rules->knobs, name), TEXT(rules, "%s must be above 0", name));
  return 1;
}

// The knobs are read in their order, which C does not promise for the factors of one expression.
static double product(Rules *rules, const char *const (*knobs)[2]) {
  double value = 1;
  for (; (*knobs)[0]; knobs++) value *= number(rules, (*knobs)[0], (*knobs)[1]);
  return value;
}
#define PRODUCT(rules, ...) product(rules, (const char *const[][2]){__VA_ARGS__, {0}})

static void set_value(Rules *rules, const char *name, Value value, const char *note) {
  const char *remark = TEXT(rules, "%s%s%s", rules->sources, *rules->sources && *note ? "; " : "", note);
  *VECTOR_ADD(rules->arena, rules->translation->settings, 1) = (Translated){machine_find_param(name), value, remark};
  rules->sources = "";
}

static void set(Rules *rules, const char *name, double wanted, const char *note) {
  const Param *param = machine_find_param(name);
  assert(param);
  wanted = param->kind == VALUE_INTEGER ? round(wanted) : round(wanted * 1000) / 1000;
  double value = fmin(fmax(wanted, param->least), param->most);
  if (value != wanted) {
    note = TEXT(rules, "%s%sclamped from %.15g", note, *note ? "; " : "", wanted);
    words_add(rules->arena, &rules->translation->warnings,
              TEXT(rules, "%s would be %.15g, and is clamped to %.15g", name, wanted, value));
  }
  set_value(rules, name, param->kind == VALUE_INTEGER ? value_of_integer((int64_t)value) : value_of_real(value), note);
}

static void choose_arch(Rules *rules) {
  Translation *translation = rules->translation;
  const char *traced = translation->trace_format;
  const char *type = has(rules, "core_type") ? word(rules, "core_type", "") : traced ? traced : "nvbit";
  bool ptx = !strcasecmp(type, "ptx") || !strcasecmp(type, "newptx");
  if (!ptx && strcasecmp(type, "nvbit") != 0)
    refuse(rules, knobs_find(rules->knobs, "core_type"),
           TEXT(rules, "core_type is '%.40s', so the small cores are no SMs; it must be ptx or nvbit", type));
  translation->arch = ptx ? "gtx480" : "v100";
  translation->arch_remark =
      TEXT(rules, "%s%sgives all that is not set below", rules->sources, *rules->sources ? "; " : "");
  rules->sources = "";
}

static void translate_cores(Rules *rules) {
  double sms;
  if (has(rules, "num_sim_small_cores")) {
    sms = number(rules, "num_sim_small_cores", "");
  } else {
    sms = number(rules, "num_sim_cores", "80");
    if (has(rules, "num_sim_medium_cores")) sms -= number(rules, "num_sim_medium_cores", "");
    if (has(rules, "num_sim_large_cores")) sms -= number(rules, "num_sim_large_cores", "");
  }
  if (sms < 1)
    refuse(rules, knobs_find(rules->knobs, "num_sim_small_cores"), "there are no small cores, and only those are SMs");
  set(rules, "sms", sms, "");
  set(rules, "threads_per_sm", WARP_LANES * number(rules, "max_threads_per_core", "3"), "it counts warps");
  if (has(rules, "max_num_core_per_appl"))
    set(rules, "sms_per_app", number(rules, "max_num_core_per_appl", ""), "for applications an SM, see apps_per_sm");
}

// For a newptx trace, MacSim takes the limit from the trace.
static void translate_blocks(Rules *rules) {
  uint32_t traced = rules->translation->trace_blocks_per_sm;
  double forced = traced && has(rules, "max_block_per_core_super") ? number(rules, "max_block_per_core_super", "") : 0;
  if (forced > 0)
    set(rules, "blocks_per_sm", forced, "");
  else if (traced)
    set(rules, "blocks_per_sm", traced, "the least that the trace's headers give");
  else
    set(rules, "blocks_per_sm", number(rules, "max_block_per_core", "4"), "");
}

static void translate_issue(Rules *rules) {
  set(rules, "schedulers", number(rules, "num_warp_scheduler", "1"), "");
  set(rules, "issue_period", number(rules, "schedule_ratio", "1"), "");
  if (strcasecmp(word(rules, "fetch_policy", "rr"), "rr") != 0)
    refuse(rules, knobs_find(rules->knobs, "fetch_policy"),
           "MacSim has only the fetch_policy rr; import that, then set 'policy' in the job");
  set_value(rules, "policy", value_of_word("lrr"), "");
}

static void translate_clocks(Rules *rules) {
  set(rules, "clock_mhz", 1000 * gigahertz(rules, "clock_gpu", "1.5"), "");
  set(rules, "reference_clock_mhz", 1000 * gigahertz(rules, "clock_gpu", "1.5"), "the clock of the latencies below");
  set(rules, "l2_clock_mhz", 1000 * gigahertz(rules, "clock_llc", "1.0"), "");
}

static void translate_caches(Rules *rules) {
  const Knob *type = knobs_find(rules->knobs, "memory_type");
  bool no_cache = type && !strcasecmp(type->value, "no_cache");
  if (no_cache) word(rules, "memory_type", "");
  bool no_l1 = no_cache || (has(rules, "l1_small_bypass") && number(rules, "l1_small_bypass", "") != 0);
  double l1_bytes =
      no_l1 ? 0 : PRODUCT(rules, {"l1_small_num_set", "64"}, {"l1_small_assoc", "8"}, {"l1_small_line_size", "64"});
  set(rules, "l1_kib", l1_bytes / 1024, "");
  set(rules, "l1_unified", 0, "MacSim keeps shared memory apart from L1");
  if (no_cache) word(rules, "memory_type", "");
  double l2_bytes = no_cache ? 0
                             : PRODUCT(rules, {"num_llc", "1"}, {"llc_num_set", "8192"}, {"llc_assoc", "16"},
                                       {"llc_line_size", "64"});
  set(rules, "l2_kib", l2_bytes / 1024, "");
  set(rules, "l2_slices", number(rules, "num_llc", "1"), "");
}

static double in_sm_cycles(Rules *rules, double cycles, const char *clock, const char *fallback) {
  const char *sources = rules->sources;
  double ratio = gigahertz(rules, "clock_gpu", "1.5");
  rules->sources = sources; // it stands above, and would lengthen each remark
  return cycles * ratio / gigahertz(rules, clock, fallback);
}

// MacSim gives each level's own time, and ours run from load to use.
static void translate_latencies(Rules *rules) {
  double latency = number(rules, "l1_small_latency", "3");
  set(rules, "l1_latency", latency, "");
  latency += in_sm_cycles(rules, number(rules, "llc_latency", "25"), "clock_llc", "1.0");
  set(rules, "l2_latency", latency, "plus l1_latency, without the network");
  double row = number(rules, "dram_activate", "6");
  latency += in_sm_cycles(rules, row + number(rules, "dram_column", "6"), "clock_mc", "0.8");
  set(rules, "dram_latency", latency, "plus l2_latency");
}

static void translate_dram(Rules *rules) {
  double channels = PRODUCT(rules, {"dram_num_mc", "1"}, {"dram_num_channel", "1"});
  set(rules, "dram_channels", channels, "");
  double bytes = number(rules, "dram_bus_width", "8");
  set(rules, "dram_gbps", channels * bytes * gigahertz(rules, "clock_mc", "0.8"), "times the channels");
}

bool translate(Arena *arena, const Knobs *knobs, Translation *translation, Error *error) {
  Rules rules = {arena, knobs, translation, "", error, false};
  choose_arch(&rules);
  translate_cores(&rules);
  translate_blocks(&rules);
  translate_issue(&rules);
  translate_clocks(&rules);
  translate_caches(&rules);
  translate_latencies(&rules);
  translate_dram(&rules);
  size_t used = 0;
  for (size_t i = 0; i < knobs->count; i++) used += knobs->items[i].used;
  if (!used)
    refuse(&rules, NULL,
           "there is no knob of MacSim's GPU in it, such as 'num_sim_small_cores 16', and no option of GPGPU-Sim");
  return !rules.failed;
}

const char *translate_why_ignored(const Knob *knob) {
  static const struct {
    const char *patterns[8];
    const char *reason;
  } reasons[] = {
      {{"*large*", "*medium*", "num_sim_cores", "clock_cpu"}, "only the small cores become SMs"},
      {{"max_insts", "sim_cycle_count", "blocks_to_simulate", "forward_progress_limit"},
       "a workload runs to its end; see max_cycles and launches"},
      {{"width", "fetch_wdith", "fetch_latency", "fetch_ratio", "alloc_latency", "rob_size", "?sched_rate"},
       "there is no front end, and each scheduler issues in order; see dispatch_width"},
      {{"schedule", "gpu_sched", "ptx_exec_ratio", "dram_ddr_factor"}, "these do nothing to an SM in MacSim either"},
      {{"max_block_per_core*"}, "MacSim does not apply it to this kind of trace"},
      {{"shared_mem_*"}, "shared memory is the arch's; see shared_kib and shared_latency"},
      {{"debug_*", "bug_detector_enable", "heartbeat_interval"}, "MacSim's own logging"}};
  if (!*knob->value) return "the line has no value";
  if (knob->earlier) return "a repeat; the first value counts, as in MacSim";
  for (size_t i = 0; i < LENGTH(reasons); i++)
    for (const char *const *pattern = reasons[i].patterns; *pattern; pattern++)
      if (!fnmatch(*pattern, knob->name, 0)) return reasons[i].reason;
  return "no counterpart in the model";
}
