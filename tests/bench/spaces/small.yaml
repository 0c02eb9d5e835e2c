# Small enough to run whole.
workloads: [chain, saxpy]
arch: v100
set: {ilp: 2, warps: 4, blocks: 12, length: 64, elements: 8192, l2_kib: 512}
sweep:
  sms: 1..6
  schedulers: 1..4x2
  fp32_lanes: 16..128x2
  threads_per_sm: 256..2048x2
  l2_slices: 4..32x2
  dram_gbps: 50..800x2
  policy: [lrr, gto]
