#include "driver/explain/remedies.h"

#include "sim/base/bits.h"
#include <string.h>

// A parameter's name as text, which does not compile if the machine has no such parameter.
#define PARAM(name) (&#name[0 * offsetof(Machine, name)])

const Remedy unit_remedies[UNIT_COUNT] = {
    [UNIT_fp32] = {"twice the FP32 lanes", 2, {PARAM(fp32_lanes)}},
    [UNIT_int] = {"twice the integer lanes", 2, {PARAM(int_lanes)}},
    [UNIT_imul] = {"twice the multiply lanes", 2, {PARAM(imul_lanes)}},
    [UNIT_fp16] = {"twice the FP16 lanes", 2, {PARAM(fp16_lanes)}},
    [UNIT_fp64] = {"twice the FP64 lanes", 2, {PARAM(fp64_lanes)}},
    [UNIT_sfu] = {"twice the SFU lanes", 2, {PARAM(sfu_lanes)}},
    [UNIT_ldst] = {"twice the load/store lanes", 2, {PARAM(ldst_lanes)}},
    [UNIT_l1] = {"twice the L1 bandwidth",
                 2,
                 {PARAM(l1_bytes_per_clock), PARAM(l1_bank_bytes_per_clock), PARAM(l1_tags_per_clock),
                  PARAM(shuffle_lanes)}},
    [UNIT_crossbar] = {"twice the crossbar bandwidth",
                       2,
                       {PARAM(crossbar_bytes_per_clock), PARAM(crossbar_write_bytes_per_clock),
                        PARAM(cluster_read_bytes_per_clock), PARAM(cluster_write_bytes_per_clock)}},
    [UNIT_l2] = {"twice the L2 bandwidth", 2, {PARAM(l2_slices)}},
    [UNIT_dram] = {"twice the DRAM bandwidth", 2, {PARAM(dram_gbps)}},
    [UNIT_issue] = {"twice the schedulers", 2, {PARAM(schedulers)}},
};

// A busy unit, a lack of warps and warp_limit have no row: the reruns for units and for warps cover them.
const Remedy stall_remedies[STALL_COUNT] = {
    [STALL_issue] = {"half the gap between issues", 0.5, {PARAM(issue_gap)}},
    [STALL_branch] = {"half the branch latency", 0.5, {PARAM(branch_latency), PARAM(fallthrough_latency)}},
    [STALL_dependency] = {"half the arithmetic latency",
                          0.5,
                          {PARAM(fp32_latency), PARAM(int_latency), PARAM(imul_latency), PARAM(fp16_latency),
                           PARAM(fp64_latency), PARAM(sfu_latency), PARAM(tensor_latency), PARAM(predicate_latency),
                           PARAM(wgmma_latency)}},
    [STALL_shared] = {"half the on-chip load latency",
                      0.5,
                      {PARAM(shared_latency), PARAM(shuffle_latency), PARAM(constant_latency),
                       PARAM(mbarrier_latency)}},
    [STALL_memory] = {"half the memory latency",
                      0.5,
                      {PARAM(l1_latency), PARAM(l2_latency), PARAM(l2_far_latency), PARAM(dram_latency),
                       PARAM(fence_latency)}},
    [STALL_barrier] = {"half the barrier latency",
                       0.5,
                       {PARAM(barrier_latency), PARAM(barrier_interval), PARAM(warpgroup_latency),
                        PARAM(mbarrier_wake_latency), PARAM(block_cluster_latency)}},
    [STALL_fetch] = {"half the code fetch latency", 0.5, {PARAM(cold_start_latency), PARAM(code_miss_latency)}},
    [STALL_launch] = {"half the block start latency",
                      0.5,
                      {PARAM(block_start_latency), PARAM(warp_start_interval), PARAM(block_turnover_latency)}},
    [STALL_register_bank] = {"no register bank conflicts", 0, {PARAM(register_banks)}},
    [STALL_memory_queue] = {"twice the memory queues",
                            2,
                            {PARAM(ldst_queue), PARAM(loads_in_flight), PARAM(stores_in_flight), PARAM(tma_queue)}},
};

const Remedy block_rate_remedy = {"twice the block launch rate", 0.5, {PARAM(block_interval)}};
const Remedy warp_limit_remedy = {"twice the warp limit", 2, {PARAM(warp_limit)}};
const Remedy tma_remedy = {"twice the TMA's rate", 0.5, {PARAM(tma_line_interval), PARAM(tma_copy_interval)}};

// The classes that a parameter concerns. A parameter without a row concerns every run.
// clang-format off
static const struct {
  const char *param;
  Class kind;
} CONCERNS[] = {
    {PARAM(fp32_latency), CLASS_FP32},
    {PARAM(int_latency), CLASS_INT},
    {PARAM(int_latency), CLASS_IMUL_ADD},
    {PARAM(int_latency), CLASS_SHIFT},
    {PARAM(int_latency), CLASS_COMPARE},
    {PARAM(imul_latency), CLASS_IMUL},
    {PARAM(imul_latency), CLASS_IMUL_ADD},
    {PARAM(fp16_latency), CLASS_FP16},
    {PARAM(fp64_latency), CLASS_FP64},
    {PARAM(fp64_latency), CLASS_CONVERT64},
    {PARAM(sfu_latency), CLASS_SFU},
    {PARAM(sfu_latency), CLASS_CONVERT64},
    {PARAM(tensor_latency), CLASS_TENSOR},
    {PARAM(tensor_latency), CLASS_TENSOR_FP64},
    {PARAM(predicate_latency), CLASS_COMPARE},
    {PARAM(shared_latency), CLASS_SHARED_LOAD},
    {PARAM(shared_latency), CLASS_SHARED_ATOMIC},
    {PARAM(shuffle_latency), CLASS_SHUFFLE},
    {PARAM(shuffle_lanes), CLASS_SHUFFLE},
    {PARAM(constant_latency), CLASS_CONSTANT},
    {PARAM(wgmma_latency), CLASS_WGMMA},
    {PARAM(warpgroup_latency), CLASS_WARPGROUP_BARRIER},
    {PARAM(mbarrier_latency), CLASS_MBARRIER_CHECK},
    {PARAM(mbarrier_wake_latency), CLASS_MBARRIER_CHECK},
    {PARAM(block_cluster_latency), CLASS_CLUSTER_WAIT},
    {PARAM(fence_latency), CLASS_FENCE},
    {PARAM(tma_queue), CLASS_BULK_LOAD},
    {PARAM(tma_queue), CLASS_BULK_STORE},
};
// clang-format on

bool remedy_param_matters(const char *param, const Counters *counters) {
  bool has_rows = false;
  bool may_serve_substitutes = false; // which run on arithmetic units, or through shared memory
  for (size_t i = 0; i < LENGTH(CONCERNS); i++) {
    if (strcmp(CONCERNS[i].param, param) != 0) continue;
    if (counters->class_instructions[CONCERNS[i].kind]) return true;
    has_rows = true;
    may_serve_substitutes |= class_is_arithmetic(CONCERNS[i].kind) || class_role(CONCERNS[i].kind) == ROLE_TRANSFER;
  }
  return !has_rows || (counters->substituted_instructions && may_serve_substitutes);
}
