meta:
  title: What should 250 mm2 be spent on? SMs x resident threads x schedulers x ILP
  about: |
    Run it with -o study.h5; then warpfarm best study.h5 --min time_us names the
    best designs.

workloads: [chain, matmul, saxpy]   # bound by arithmetic, by shared memory and by DRAM
arch: v100
set:
  dram_gbps: 450                    # half of a V100's memory system
  l2_kib: 3072
  warps: 8                          # chain and saxpy
  blocks: 192                       # chain
  length: 384
  size: 192                         # matmul
  elements: 524288                  # saxpy
sweep:
  sms: 4..24+4
  threads_per_sm: 256..2048x2
  schedulers: 1..8x2
  ilp_level: 1..4x2                 # a free variable: each kernel has its own name for it
derive:
  fp32_lanes: 16 * schedulers       # each scheduler brings its lanes, as on Volta
  int_lanes: 16 * schedulers
  imul_lanes: 16 * schedulers
  ldst_lanes: 8 * schedulers
  ilp: ilp_level                    # chain: independent chains per warp
  outputs: ilp_level                # matmul: results per thread
  vector: ilp_level                 # saxpy: floats per load
where: area_mm2 <= 250
print: [workload, sms, threads_per_sm, schedulers, ilp_level, time_us, area_mm2, bottleneck]
