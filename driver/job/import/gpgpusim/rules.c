// Each rule reads options and sets parameters. A parameter for which the files have no option keeps the base's value.
// An option that is only one factor of a parameter has GPGPU-Sim's default.
// GPGPU-Sim counts all latencies in cycles of the core, also those of L2 and DRAM. Only the timings of DRAM's banks
// are in DRAM's clock. Accel-Sim's tuner writes each level as the difference of two pointer chases, so they add up.
#include "driver/job/import/gpgpusim/rules.h"

#include "driver/job/import/gpgpusim/reading.h"
#include "sim/base/bits.h"
#include "sim/kernel/kernel.h"
#include "sim/machine/cards.h"
#include <math.h>
#include <string.h>

#define TEXT(reading, ...) arena_printf((reading)->arena, __VA_ARGS__)

static const char *const CLOCKS = "-gpgpu_clock_domains";
static const char *const L1 = "-gpgpu_cache:dl1";
static const char *const L2 = "-gpgpu_cache:dl2";
static const char *const FLIT = "-icnt_flit_size";
static const char *const DRAM_TIMING = "-gpgpu_dram_timing_opt";

enum { PACKET_HEADER_BYTES = 8, DEFAULT_SM = 70 };

static void copy_number(Reading *reading, const char *param, const char *name, double factor) {
  if (reading_has(reading, name)) reading_set(reading, param, factor * reading_number(reading, name, ""), "");
}

static double count_sms(Reading *reading) {
  double clusters = reading_number(reading, "-gpgpu_n_clusters", "");
  return clusters * reading_number(reading, "-gpgpu_n_cores_per_cluster", "3");
}

static double read_generation(Reading *reading) {
  if (reading_has(reading, "-gpgpu_compute_capability_major")) {
    double major = reading_number(reading, "-gpgpu_compute_capability_major", "");
    return 10 * major + reading_number(reading, "-gpgpu_compute_capability_minor", "0");
  }
  double sm = reading_number(reading, "-gpgpu_ptx_force_max_capability", "0");
  return sm > 0 ? sm : DEFAULT_SM;
}

static bool choose_base(Reading *reading) {
  ImportedArch *arch = reading->arch;
  double sms = count_sms(reading);
  reading_set(reading, "sms", sms, "");
  uint32_t sm = (uint32_t)fmin(read_generation(reading), UINT16_MAX);
  if (reading->failed || !cards_nearest(sm, (int64_t)sms, NULL, &arch->base, reading->error)) return false;
  arch->base_remark = TEXT(reading, "%s; gives all that is not set below", reading->sources);
  reading->sources = "";
  if (sm / 10 != arch->base.sm / 10)
    words_add(
        reading->arena, &arch->warnings,
        TEXT(reading, "no built-in arch has compute capability %u.x, so the base is %s", sm / 10, arch->base.name));
  return true;
}

static void set_clocks(Reading *reading) {
  double *const clocks[] = {&reading->core_mhz, &reading->network_mhz, &reading->l2_mhz, &reading->dram_mhz};
  for (size_t i = 0; i < LENGTH(clocks); i++)
    if ((*clocks[i] = reading_field(reading, CLOCKS, i, "")) == 0) reading_refuse(reading, "four clocks above 0");
  reading->cycles_per_tick = (double)reading->arch->base.machine.issue_period;
  double mhz = reading->core_mhz * reading->cycles_per_tick;
  reading_set(reading, "clock_mhz", mhz,
              reading->cycles_per_tick > 1 ? "the shader clock, twice the first" : "the first");
  reading_set(reading, "reference_clock_mhz", mhz, "the latencies below hold at this clock");
  reading_set(reading, "l2_clock_mhz", reading->l2_mhz, "the third of those clocks");
}

static void set_residency(Reading *reading) {
  const char *pipeline = "-gpgpu_shader_core_pipeline";
  if (reading_has(reading, pipeline)) {
    if (reading_field(reading, pipeline, 1, "") != WARP_LANES) reading_refuse(reading, "THREADS:32");
    reading_set(reading, "threads_per_sm", reading_field(reading, pipeline, 0, ""), "");
  }
  copy_number(reading, "blocks_per_sm", "-gpgpu_shader_cta", 1);
  copy_number(reading, "registers_per_sm", "-gpgpu_shader_registers", 1);
  copy_number(reading, "registers_per_block", "-gpgpu_registers_per_block", 1);
  copy_number(reading, "shared_kib", "-gpgpu_shmem_size", 1.0 / 1024);
}

static bool starts_with(const char *text, const char *prefix) { return !strncmp(text, prefix, strlen(prefix)); }

static void set_policy(Reading *reading, double schedulers) {
  const char *name = "-gpgpu_scheduler", *policy = reading_text(reading, name, "gto");
  if (!strcmp(policy, "lrr") || !strcmp(policy, "gto")) {
    reading_set_word(reading, "policy", policy);
  } else if (starts_with(policy, "old")) {
    reading_set_word(reading, "policy", "oldest");
  } else if (starts_with(policy, "two_level_active")) {
    reading_set_word(reading, "policy", "two_level");
    reading_set(reading, "active_warps", reading_field(reading, name, 1, ""), "");
  } else if (starts_with(policy, "warp_limiting")) {
    reading_set_word(reading, "policy", "gto");
    reading_set(reading, "warp_limit", schedulers * reading_field(reading, name, 2, ""), "for each scheduler");
  } else {
    reading_lose(reading, name, "warpfarm has no such policy");
    reading->sources = "";
  }
}

// Without sub-cores, the schedulers pool their units and their register banks.
static void set_sub_cores(Reading *reading, double schedulers) {
  const char *banks = "-gpgpu_num_reg_banks", *ports = "-gpgpu_reg_file_port_throughput";
  bool has_sub_cores = reading_flag(reading, "-gpgpu_sub_core_model", "0");
  reading_set(reading, "schedulers_per_unit", has_sub_cores ? 1 : schedulers, "");
  double own_banks = reading_number(reading, banks, "8") / schedulers;
  if (has_sub_cores && own_banks >= 1 && own_banks <= machine_find_param("register_banks")->most) {
    reading_set(reading, "register_banks", own_banks, "per scheduler");
    reading_set(reading, "bank_ports", reading_number(reading, ports, "1"), "");
    return;
  }
  reading->sources = "";
  reading_lose(reading, banks, "warpfarm's register banks belong to one scheduler, which has up to 8");
}

static void set_issue(Reading *reading) {
  const char *pairing = "-gpgpu_dual_issue_diff_exec_units";
  double schedulers = reading_number(reading, "-gpgpu_num_sched_per_core", "1");
  reading_set(reading, "schedulers", schedulers, "");
  copy_number(reading, "dispatch_width", "-gpgpu_max_insn_issue_per_warp", 1);
  if (reading_has(reading, pairing))
    reading_set_word(reading, "pairing", reading_flag(reading, pairing, "") ? "units" : "any");
  set_policy(reading, schedulers);
  set_sub_cores(reading, schedulers);
}

typedef struct {
  const char *ours; // as in fp32_lanes
  const char *sass; // as in -gpgpu_num_sp_units and -trace_opcode_latency_initiation_sp
  const char *ptx;  // as in -ptx_opcode_latency_fp
  size_t ptx_field; // in the list of add, max, multiply, multiply-add and divide
} UnitOptions;

// A latency in these files may leave out the stages around the unit: Volta's FP32 has 2, where a chain measures 4.
static void set_unit_latency(Reading *reading, const UnitOptions *unit, const char *name, size_t field) {
  const Param *param = machine_find_param(TEXT(reading, "%s_latency", unit->ours));
  double least = value_as_real(machine_get(&reading->arch->base.machine, param));
  double latency = reading_field(reading, name, field, "") * reading->cycles_per_tick;
  reading_set(reading, param->name, fmax(latency, least), latency < least ? "the base's, which is more" : "");
  if (latency < least)
    reading_lose(reading, name, "A latency below the base's is taken to leave out stages of the pipeline");
}

// A trace.config wins over the options for PTX, as it does when Accel-Sim runs a trace.
static void set_unit(Reading *reading, const UnitOptions *unit) {
  const char *count = TEXT(reading, "-gpgpu_num_%s_units", unit->sass);
  const char *traced = TEXT(reading, "-trace_opcode_latency_initiation_%s", unit->sass);
  const char *ptx_interval = TEXT(reading, "-ptx_opcode_initiation_%s", unit->ptx);
  const char *ptx_latency = TEXT(reading, "-ptx_opcode_latency_%s", unit->ptx);
  bool is_traced = reading_has(reading, traced);
  double units = reading_number(reading, count, "0");
  if (units == 0 || !(is_traced || (reading_has(reading, ptx_interval) && reading_has(reading, ptx_latency)))) {
    const char *const names[] = {count, traced, ptx_interval, ptx_latency};
    for (size_t i = 0; i < LENGTH(names); i++)
      reading_lose(reading, names[i], "A class that lacks units of its own, or their timing, runs as on the base");
    reading->sources = "";
    return;
  }
  double interval = reading_field(reading, is_traced ? traced : ptx_interval, is_traced ? 1 : unit->ptx_field, "");
  double lanes = ceil(units * WARP_LANES / interval / reading->cycles_per_tick);
  reading_set(reading, TEXT(reading, "%s_lanes", unit->ours), lanes, "");
  set_unit_latency(reading, unit, is_traced ? traced : ptx_latency, is_traced ? 0 : unit->ptx_field);
  if (!is_traced) return;
  reading_lose(reading, ptx_interval, "The options for traces take their place");
  reading_lose(reading, ptx_latency, "The options for traces take their place");
}

static void set_units(Reading *reading) {
  static const UnitOptions units[] = {{"fp32", "sp", "fp", 3},
                                      {"int", "int", "int", 0},
                                      {"imul", "int", "int", 3},
                                      {"fp64", "dp", "dp", 3},
                                      {"sfu", "sfu", "sfu", 0}};
  for (size_t i = 0; i < LENGTH(units); i++) set_unit(reading, &units[i]);
  if (!reading_flag(reading, "-gpgpu_tensor_core_avail", "1")) reading_set(reading, "tensor_lanes", 0, "");
  reading->sources = "";
}

static void set_cache_shape(Reading *reading, const char *level, const char *name, const CacheOption *cache) {
  const Param *ways = machine_find_param(TEXT(reading, "%s_ways", level));
  reading_set(reading, ways->name, fmin(cache->ways, ways->most),
              cache->ways > ways->most ? TEXT(reading, "%s has more than warpfarm allows", name) : name);
  reading->sources = name;
  reading_set_word(reading, TEXT(reading, "%s_replacement", level), cache->replacement == 'L' ? "lru" : "fifo");
  reading_lose(reading, name, "A cache's lines, writes, allocation, hash and queues are warpfarm's");
}

static void set_l1(Reading *reading) {
  const char *unified_size = "-gpgpu_unified_l1d_size";
  const char *skip = reading_name(reading, "-gpgpu_gmem_skip_L1D", "-gmem_skip_L1D");
  const char *adaptive = reading_name(reading, "-gpgpu_adaptive_cache_config", "-adaptive_volta_cache_config");
  bool is_unified = reading_flag(reading, reading_name(reading, adaptive, "-adaptive_cache_config"), "0");
  reading_set(reading, "l1_unified", is_unified, "");
  CacheOption cache = reading_cache(reading, L1);
  double kib = cache.kib;
  if (is_unified && reading_has(reading, unified_size)) {
    reading->sources = "";
    kib = reading_number(reading, unified_size, "");
  } else if (is_unified) {
    kib += reading_number(reading, "-gpgpu_shmem_size", "16384") / 1024;
  }
  reading_set(reading, "l1_kib", kib, "");
  reading_set(reading, "l1_caches_global", !reading_flag(reading, skip, "0"), "");
  if (cache.kib == 0) return;
  cache = reading_cache(reading, L1);
  reading_set(reading, cache.is_sectored ? "sectors_in_flight" : "loads_in_flight", cache.mshrs, "its MSHRs");
  cache.ways *= kib / cache.kib; // a unified L1 keeps its sets, and grows by ways
  set_cache_shape(reading, "l1", L1, &cache);
}

// Bytes of data per microsecond on one port of the interconnect. A packet has a header, and takes whole flits.
static double port_rate(Reading *reading, const CacheOption *l2) {
  double bytes = l2->is_sectored ? SECTOR_BYTES : l2->line_bytes;
  return reading->network_mhz * bytes / ceil((bytes + PACKET_HEADER_BYTES) / reading_number(reading, FLIT, ""));
}

static void set_network(Reading *reading, const CacheOption *l2) {
  reading_set(reading, "l2_partitions", 1, "GPGPU-Sim's L2 has no halves");
  reading_set(reading, "cluster_read_bytes_per_clock", 0, "and its crossbar has no links that a GPC shares");
  reading_set(reading, "cluster_write_bytes_per_clock", 0, "for reads or for writes");
  if (!reading_has(reading, FLIT)) {
    reading_set(reading, "l2_bytes_per_clock", l2->port_bytes, TEXT(reading, "the port of %s", L2));
    reading_lose(reading, CLOCKS, "The interconnect's clock needs -icnt_flit_size");
    return;
  }
  double rate = port_rate(reading, l2);
  reading_set(reading, "l2_bytes_per_clock", fmin(l2->port_bytes, rate / reading->l2_mhz),
              "at the interconnect's clock, and at most the cache's port");
  double sm_rate = port_rate(reading, l2) / reading_number(reading, "-gpgpu_n_cores_per_cluster", "3");
  double bytes = sm_rate / reading->core_mhz / reading->cycles_per_tick;
  reading_set(reading, "crossbar_bytes_per_clock", bytes, "at the interconnect's clock");
  reading_set(reading, "crossbar_write_bytes_per_clock", bytes, "the same port");
}

static void set_l2(Reading *reading) {
  double slices = reading_number(reading, "-gpgpu_n_mem", "8");
  slices *= reading_number(reading, "-gpgpu_n_sub_partition_per_mchannel", "1");
  reading_set(reading, "l2_slices", slices, "");
  CacheOption cache = reading_cache(reading, L2);
  if (cache.kib == 0) {
    reading->sources = "";
    words_add(reading->arena, &reading->arch->warnings, "the configuration has no L2, but the arch keeps the base's");
    reading_lose(reading, L2, "warpfarm always has an L2");
    return;
  }
  reading_set(reading, "l2_kib", slices * cache.kib, "in each slice");
  set_cache_shape(reading, "l2", L2, &cache);
  set_network(reading, &cache);
}

// The DRAM cycles from opening a row to its first data.
static double read_row_access(Reading *reading) {
  static const char *const names[] = {":RCD=", ":CL="};
  const size_t places[] = {3, 7}; // in the older form, which is a list without names
  const char *timing = TEXT(reading, ":%s", reading_text(reading, DRAM_TIMING, "4:2:8:12:21:13:34:9:4:5:13:1:0:0"));
  double cycles = 0;
  for (size_t i = 0; i < LENGTH(names); i++) {
    const char *value = strstr(timing, names[i]);
    int64_t number;
    if (value) value += strlen(names[i]);
    if (!strchr(timing, '='))
      cycles += reading_field(reading, DRAM_TIMING, places[i], timing + 1);
    else if (value && text_to_integer(TEXT(reading, "%.*s", (int)strcspn(value, ":"), value), &number) && number >= 0)
      cycles += (double)number;
    else
      reading_refuse(reading, "a list with RCD= and CL=");
  }
  reading_lose(reading, DRAM_TIMING, "Of DRAM's timings only RCD and CL count; dram_efficiency stands for the rest");
  return cycles;
}

static void set_latencies(Reading *reading) {
  double tick = reading->cycles_per_tick, latency = (double)reading->arch->base.machine.l1_latency;
  const char *l1 = reading_name(reading, "-gpgpu_l1_latency", "-l1_latency");
  copy_number(reading, "shared_latency", reading_name(reading, "-gpgpu_smem_latency", "-smem_latency"), tick);
  if (reading_has(reading, l1)) {
    latency = tick * reading_number(reading, l1, "");
    reading_set(reading, "l1_latency", latency, "");
  }
  latency += tick * reading_number(reading, reading_name(reading, "-gpgpu_l2_rop_latency", "-rop_latency"), "85");
  reading_set(reading, "l2_latency", latency, "after l1_latency");
  latency += tick * reading_number(reading, "-dram_latency", "30");
  const char *sources = reading->sources;
  double row_access = read_row_access(reading);
  reading->sources = sources;
  reading_set(reading, "dram_latency", latency + row_access * tick * reading->core_mhz / reading->dram_mhz,
              TEXT(reading, "after l2_latency, and RCD + CL = %.15g cycles of DRAM's clock", row_access));
}

static void set_dram(Reading *reading) {
  reading_set(reading, "dram_channels", reading_number(reading, "-gpgpu_n_mem", "8"), "");
  double bytes = reading_number(reading, "-gpgpu_n_mem", "8");
  bytes *= reading_number(reading, "-gpgpu_n_mem_per_ctrlr", "1");
  bytes *= reading_number(reading, "-gpgpu_dram_buswidth", "4");
  bytes *= reading_number(reading, "-dram_data_command_freq_ratio", "2");
  reading_set(reading, "dram_gbps", bytes * reading->dram_mhz / 1000, TEXT(reading, "at %.15g MHz", reading->dram_mhz));
}

static void set_run(Reading *reading) {
  copy_number(reading, "launch_latency", "-gpgpu_kernel_launch_latency", reading->cycles_per_tick);
  const char *copies = reading_name(reading, "-gpgpu_perf_sim_memcpy", "-perf_sim_memcpy");
  if (reading_has(reading, copies)) reading_set(reading, "copies_fill_l2", reading_flag(reading, copies, ""), "");
}

// A file that was cut off still reads as a whole one.
static void warn_of_gaps(Reading *reading, const char *path) {
  const char *const usual[] = {"-gpgpu_n_cores_per_cluster", "-gpgpu_n_mem", "-gpgpu_dram_buswidth", DRAM_TIMING};
  const char *lacking = NULL;
  for (size_t i = 0; i < LENGTH(usual); i++)
    if (!reading_has(reading, usual[i])) lacking = lacking ? TEXT(reading, "%s, %s", lacking, usual[i]) : usual[i];
  if (lacking)
    words_add(reading->arena, &reading->arch->warnings,
              TEXT(reading, "%s lacks %s; GPGPU-Sim's defaults are taken", path, lacking));
  if (reading_has(reading, "-config"))
    words_add(reading->arena, &reading->arch->warnings,
              "-config names another file, which was not read; give it as the second file");
}

bool rules_apply(Arena *arena, const char *path, const Options *options, ImportedArch *arch, Error *error) {
  Reading reading = {.arena = arena, .options = options, .arch = arch, .sources = "", .error = error};
  *arch = (ImportedArch){0};
  const char *const needed[] = {"-gpgpu_n_clusters", CLOCKS};
  for (size_t i = 0; i < LENGTH(needed); i++)
    if (!reading_has(&reading, needed[i]))
      return error_at(error, path, 0, "has no %s; give a whole gpgpusim.config, and then its trace.config", needed[i]);
  if (!choose_base(&reading)) return false;
  set_clocks(&reading);
  set_residency(&reading);
  set_issue(&reading);
  set_units(&reading);
  set_l1(&reading);
  set_l2(&reading);
  set_latencies(&reading);
  set_dram(&reading);
  set_run(&reading);
  warn_of_gaps(&reading, path);
  return !reading.failed;
}
