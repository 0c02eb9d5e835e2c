# The memory system of an H100 with few SMs, and how many loads a kernel keeps in flight.
workloads: [reduction]
arch: h100
set: {length: 16, warps: 4, blocks: 32}
sweep:
  ilp: 1..8x2
  sms: 1..16
  blocks_per_sm: 1..32x2
  ldst_lanes: 4..64x2
  l1_bytes_per_clock: 16..256x2
  loads_in_flight: 16..1024x2
  crossbar_bytes_per_clock: 8..128x2
  l2_kib: 512..32768x2
  l2_slices: 4..128x2
  l2_bytes_per_clock: 8..64x2
  dram_gbps: 50..1600+50
