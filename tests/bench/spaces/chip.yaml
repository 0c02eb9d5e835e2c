# A whole small GPU, for one kernel bound by arithmetic and one by DRAM.
workloads: [chain, saxpy]
arch: v100
set: {op: fp32+fp32+sfu, ilp: 2, warps: 4, blocks: 16, length: 96, elements: 16384}
sweep:
  sms: 1..12
  schedulers: 1..8x2
  fp32_lanes: 8..256x2
  sfu_lanes: 2..64x2
  fp64_lanes: 2..64x2
  tensor_lanes: 64..1024x2
  threads_per_sm: 256..2048+256
  registers_per_sm: 16384..262144x2
  l2_kib: 256..8192x2
  l2_slices: 2..64x2
  dram_gbps: 25..1600x2
  policy: [lrr, gto, oldest]
