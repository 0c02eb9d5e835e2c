# A matrix product's tiles together with the SM that runs them. Many blocks do not fit.
workloads: [matmul]
arch: a100
set: {size: 64, dram_gbps: 100, l2_kib: 512, l2_slices: 8}
sweep:
  tile: 8..32x2
  outputs: 1..8x2
  sms: 1..16
  schedulers: 1..8
  dispatch_width: 1..2
  fp32_lanes: 16..256+16
  int_lanes: 8..128x2
  ldst_lanes: 4..64x2
  l1_bytes_per_clock: 16..512x2
  threads_per_sm: 128..2048+128
  registers_per_sm: 8192..131072x2
  tensor_lanes: 128..2048x2
  policy: [lrr, gto]
