meta:
  title: What should a GPU of at most 300 mm2 and 300 W be made of?

workloads:                          # traces from a real H100
  - ../../tests/validation/h100/kernels/nbody
  - ../../tests/validation/h100/kernels/sgemm_tiled
  - ../../tests/validation/h100/second/kernels/layernorm
arch: h100
sweep:
  sms: 8..96+2
  schedulers: 1..8x2
  fp32_lanes: 32..256+32
  fp64_lanes: 2..64x2
  ldst_lanes: 16..128x2
  l1_bytes_per_clock: 32..256x2
  threads_per_sm: 512..2048+512
  registers_per_sm: 32768..131072x2
  l2_kib: 2048..32768x2
  l2_slices: 16..96+16
  dram_gbps: 400..3200+400
  policy: [lrr, gto, oldest]
where: area_mm2 <= 300              # drops designs without simulating them
search:
  min: [time_us, area_mm2]
  subject_to: power_w <= 300
  budget: 80                        # designs, each run on all three traces
