// A row is here only if the two sides mean the same: per SM or in all, over active or elapsed cycles, loads alone or
// with stores. Names with blanks are the labels of Nsight Compute's details page.
#include "analysis/compare/profiler/metrics.h"

#include "sim/base/bits.h"
#include <ctype.h>

#define NCU(name, quantity, own)                                                                                       \
  { TOOL_NSIGHT_COMPUTE, name, QUANTITY_##quantity, own, AS_IT_IS, NULL }
#define NCU_SUM(name, addend, own)                                                                                     \
  { TOOL_NSIGHT_COMPUTE, name, QUANTITY_PLAIN, own, AS_IT_IS, addend }
#define ROW(tool, name, quantity, own, conversion)                                                                     \
  { TOOL_##tool, name, QUANTITY_##quantity, own, conversion, NULL }

// clang-format off
const ProfilerMetric profiler_metrics[] = {
  NCU("sm__cycles_active.max", PLAIN, "active_cycles"),
  NCU("sm__active_cycles_max", PLAIN, "active_cycles"),

  NCU("sm__cycles_elapsed.max", PLAIN, "cycles"),
  NCU("gpc__cycles_elapsed.max", PLAIN, "cycles"),
  NCU("gpc__elapsed_cycles_max", PLAIN, "cycles"),
  NCU("Elapsed Cycles", PLAIN, "cycles"),
  NCU("Cycles", PLAIN, "cycles"),
  NCU("sm__cycles_elapsed.avg", PLAIN, "cycles"),
  NCU("gpc__cycles_elapsed.avg", PLAIN, "cycles"),
  NCU("sm__elapsed_cycles_avg", PLAIN, "cycles"),
  ROW(NSIGHT_COMPUTE, "sm__cycles_elapsed.sum", PLAIN, "cycles", PER_SM),
  ROW(NVPROF, "elapsed_cycles_sm", PLAIN, "cycles", PER_SM),

  NCU("gpu__time_duration.sum", TIME, "time_us"),
  NCU("gpu__time_duration.avg", TIME, "time_us"),
  NCU("gpu__time_duration.max", TIME, "time_us"),
  NCU("gpu__time_duration", TIME, "time_us"),
  NCU("Duration", TIME, "time_us"),
  ROW(NVPROF, "Duration", TIME, "time_us", AS_IT_IS),
  ROW(NVPROF, "Avg", TIME, "time_us", AS_IT_IS),
  ROW(NSIGHT_SYSTEMS, "Duration", TIME, "time_us", AS_IT_IS),
  ROW(NSIGHT_SYSTEMS, "Total Time", TIME, "time_us", PER_CALL),
  ROW(NSIGHT_SYSTEMS, "Avg", TIME, "time_us", AS_IT_IS),

  NCU("smsp__inst_executed.sum", PLAIN, "warp_instructions"),
  NCU("sm__inst_executed.sum", PLAIN, "warp_instructions"),
  NCU("Executed Instructions", PLAIN, "warp_instructions"),
  ROW(NVPROF, "inst_executed", PLAIN, "warp_instructions", AS_IT_IS),

  NCU("smsp__thread_inst_executed_pred_on.sum", PLAIN, "thread_instructions"),
  NCU("smsp__thread_inst_executed_not_pred_off_sum", PLAIN, "thread_instructions"),
  ROW(NVPROF, "not_predicated_off_thread_inst_executed", PLAIN, "thread_instructions", AS_IT_IS),

  NCU("sm__inst_executed.avg.per_cycle_active", PLAIN, "ipc"),
  NCU("sm__inst_executed_avg_per_active_cycle", PLAIN, "ipc"),
  NCU("Executed Ipc Active", PLAIN, "ipc"),
  ROW(NVPROF, "ipc", PLAIN, "ipc", AS_IT_IS),
  NCU("sm__inst_executed.sum.per_cycle_elapsed", PLAIN, "gpu_ipc"),

  NCU("sm__warps_active.avg.pct_of_peak_sustained_active", SHARE, "achieved_occupancy"),
  NCU("sm__active_warps_avg_per_active_cycle_pct", SHARE, "achieved_occupancy"),
  NCU("Achieved Occupancy", SHARE, "achieved_occupancy"),
  ROW(NVPROF, "achieved_occupancy", PLAIN, "achieved_occupancy", AS_IT_IS),
  NCU("sm__maximum_warps_per_active_cycle_pct", SHARE, "occupancy"),
  NCU("Theoretical Occupancy", SHARE, "occupancy"),
  NCU("launch__waves_per_multiprocessor", PLAIN, "grid_waves"),
  NCU("Waves Per SM", PLAIN, "grid_waves"),

  NCU("l1tex__data_pipe_lsu_wavefronts_mem_shared.sum", PLAIN, "shared_wavefronts"),
  NCU_SUM("l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", "l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum", "l1_load_sectors"),
  NCU_SUM("l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_miss.sum", "l1tex__t_sectors_pipe_lsu_mem_local_op_ld_lookup_miss.sum", "l1_miss_sectors"),
  NCU("l1tex__t_sector_pipe_lsu_mem_global_op_ld_hit_rate.pct", SHARE, "l1_hit_rate"),
  ROW(NVPROF, "global_hit_rate", SHARE, "l1_hit_rate", AS_IT_IS),

  NCU("lts__t_sectors_srcunit_tex_op_read.sum", PLAIN, "l2_read_sectors"),
  ROW(NVPROF, "l2_tex_read_transactions", PLAIN, "l2_read_sectors", AS_IT_IS),
  NCU("lts__t_sectors_srcunit_tex_op_read_lookup_miss.sum", PLAIN, "l2_miss_sectors"),
  NCU("lts__t_sectors_srcunit_tex_op_write.sum", PLAIN, "l2_write_sectors"),
  ROW(NVPROF, "l2_tex_write_transactions", PLAIN, "l2_write_sectors", AS_IT_IS),
  ROW(NVPROF, "l2_tex_read_hit_rate", SHARE, "l2_hit_rate", AS_IT_IS),

  NCU("dram__bytes_read.sum", BYTES, "dram_read_bytes"),
  NCU("dram__read_bytes", BYTES, "dram_read_bytes"),
  ROW(NSIGHT_COMPUTE, "dram__sectors_read.sum", PLAIN, "dram_read_bytes", FROM_SECTORS),
  ROW(NVPROF, "dram_read_bytes", PLAIN, "dram_read_bytes", AS_IT_IS),
  ROW(NVPROF, "dram_read_transactions", PLAIN, "dram_read_bytes", FROM_SECTORS),
  NCU("dram__bytes_write.sum", BYTES, "dram_write_bytes"),
  NCU("dram__write_bytes", BYTES, "dram_write_bytes"),
  ROW(NSIGHT_COMPUTE, "dram__sectors_write.sum", PLAIN, "dram_write_bytes", FROM_SECTORS),
  ROW(NVPROF, "dram_write_bytes", PLAIN, "dram_write_bytes", AS_IT_IS),
  ROW(NVPROF, "dram_write_transactions", PLAIN, "dram_write_bytes", FROM_SECTORS),
  NCU("dram__bytes.sum.per_second", BANDWIDTH, "dram_gbps_used"),
  NCU("dram__bytes_per_sec", BANDWIDTH, "dram_gbps_used"),
  NCU("Memory Throughput", BANDWIDTH, "dram_gbps_used"), // the one in % is that of the busiest part of memory
  NCU("gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed", SHARE, "util_dram"),
  NCU("dram__throughput.avg.pct_of_peak_sustained_elapsed", SHARE, "util_dram"),
  NCU("DRAM Throughput", SHARE, "util_dram"),

  // The clock is not compared, but explains a difference in time.
  NCU("gpc__cycles_elapsed.avg.per_second", FREQUENCY, "clock_mhz"),
  NCU("sm__cycles_elapsed.avg.per_second", FREQUENCY, "clock_mhz"),
  NCU("gpc__frequency", FREQUENCY, "clock_mhz"),
  NCU("SM Frequency", FREQUENCY, "clock_mhz"),
};

const FalseFriend false_friends[] = {
  {TOOL_NSIGHT_COMPUTE, "sm__cycles_active.avg", "active_cycles", "is a mean that includes idle SMs"},
  {TOOL_NSIGHT_COMPUTE, "SM Active Cycles", "active_cycles", "is a mean that includes idle SMs"},
  {TOOL_NVPROF, "active_cycles", "active_cycles", "is a sum over the SMs"},
  {TOOL_NSIGHT_COMPUTE, "smsp__thread_inst_executed.sum", "thread_instructions", "counts lanes whose predicate is off"},
  {TOOL_NVPROF, "thread_inst_executed", "thread_instructions", "counts lanes whose predicate is off"},
  {TOOL_NSIGHT_COMPUTE, "l1tex__t_sector_hit_rate.pct", "l1_hit_rate", "counts stores too"},
  {TOOL_NSIGHT_COMPUTE, "L1/TEX Hit Rate", "l1_hit_rate", "counts stores too"},
  {TOOL_NSIGHT_COMPUTE, "lts__t_sector_hit_rate.pct", "l2_hit_rate", "counts writes too"},
  {TOOL_NSIGHT_COMPUTE, "L2 Hit Rate", "l2_hit_rate", "counts writes too"},
};
// clang-format on

const size_t profiler_metric_count = LENGTH(profiler_metrics);
const size_t false_friend_count = LENGTH(false_friends);

static int plain_letter(char letter) { return letter == '.' ? '_' : tolower((unsigned char)letter); }

bool profiler_names_agree(const char *a, const char *b) {
  while (*a && plain_letter(*a) == plain_letter(*b)) a++, b++;
  return !*a && !*b;
}

bool profiler_metric_is_known(Tool tool, const char *name) {
  for (const ProfilerMetric *metric = profiler_metrics; metric < profiler_metrics + profiler_metric_count; metric++)
    if (metric->tool == tool &&
        (profiler_names_agree(metric->name, name) || (metric->addend && profiler_names_agree(metric->addend, name))))
      return true;
  return false;
}
