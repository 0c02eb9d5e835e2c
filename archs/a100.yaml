# The keys in brackets are the sources of docs/reference/archs.md.
title: A100 80 GB PCIe (Ampere, GA100)
aliases: [ampere, ga100, sm_80]

sms: 108                      # [RRZE]
clock_mhz: 1410               # [RRZE]

threads_per_sm: 2048          # [HS]
blocks_per_sm: 32             # [OCC]
registers_per_sm: 65536       # [HS]
max_registers_per_thread: 255 # [HS]
register_partitions: 4        # [OCC]
register_unit: 256            # [OCC]
shared_kib: 164               # [OCC]
shared_unit_bytes: 128        # [OCC]
shared_reserved_bytes: 1024   # [OCC]

schedulers: 4                 # [H25]
dispatch_width: 1             # [H25]
policy: oldest                # estimate: as on Hopper
register_banks: 2             # estimate: as on Volta
bank_mapping: modulo          # estimate: as on Volta
bank_ports: 1                 # estimate: as on cc 8.6 and Hopper
operand_reuse: 1              # [H25]

fp32_lanes: 64                # [PG]
fp32_latency: 4               # [AB]
int_lanes: 64                 # [PG]
int_latency: 4                # [AB]
imul_lanes: 64                # [PG]
imul_latency: 4               # estimate
imul_shares: fp32             # estimate: as on Volta
fp16_lanes: 128               # [PG]
fp16_latency: 6               # estimate: as on Volta
fp64_lanes: 32                # [PG]
fp64_latency: 8               # estimate: as on Volta and Hopper
sfu_lanes: 16                 # [PG]
sfu_latency: 17               # estimate: as on Hopper
tensor_lanes: 1024            # [WP]
tensor_latency: 17            # estimate: as on Hopper
tensor_fp64_cost: 16          # [WP]
uniform_lanes: 64             # estimate: one instruction in 2 cycles per scheduler
constant_lanes: 16            # estimate: as on Hopper
constant_latency: 28          # estimate: as on Hopper
crossing_latency: 1           # estimate: as on Hopper

barrier_latency: 15           # estimate: as on Hopper
barrier_interval: 2           # estimate: as on Hopper
block_interval: 1.19          # estimate: as on Hopper
warp_start_interval: 2        # estimate: as on Hopper
block_start_latency: 40       # estimate: as on Hopper
block_end_latency: 20         # estimate: as on Hopper
block_turnover_latency: 215   # estimate: as on Hopper

ldst_lanes: 32                # [H25] a scheduler passes on one instruction in 4 cycles
ldst_queue: 5                 # [H25]
l1_bytes_per_clock: 128       # estimate: as on Volta and Hopper
l1_tags_per_clock: 4          # [FORUM]
shared_latency: 23            # [AB]
shuffle_lanes: 32             # [PG]
shuffle_latency: 24           # estimate: as on Hopper
l1_kib: 192                   # [AB]
l1_unified: 1                 # [AB]
l1_latency: 33                # [RRZE]
carveout_step_kib: 8          # estimate: as on Volta and cc 8.6
l1_protection: 2.25           # estimate: fitted to the cache benchmark of [RRZE] on an A40
loads_in_flight: 1792         # estimate: as on Hopper
sectors_in_flight: 1024       # estimate: fitted to the L2 benchmark of [RRZE]; also the link's width times dram_latency
store_drain_latency: 25       # estimate: as on Hopper

crossbar_bytes_per_clock: 64  # estimate
clusters: 8                   # estimate: the die's, four for each half of L2
cluster_read_bytes_per_clock: 720 # estimate: as on Hopper
cluster_write_bytes_per_clock: 430 # estimate: as on Hopper
l2_kib: 40960                 # [RRZE]
l2_partitions: 2              # [RRZE] latency has a second step
l2_slices: 80                 # estimate: two for each DRAM channel
l2_bytes_per_clock: 48        # [RRZE] 5400 GB/s over these slices
l2_link_bytes_per_clock: 34   # estimate: as on Hopper
l2_fill_bytes: 64             # estimate: a burst of HBM2
l2_latency: 206               # [RRZE]
l2_far_latency: 207           # [RRZE] 413 in all
l2_sector_latency: 2          # estimate: about the time that Hopper takes
l2_eviction_latency: 210      # estimate: about the time that Hopper takes
l2_latency_spread: 55         # estimate: as on Hopper
dram_latency: 536             # [RRZE]
dram_latency_spread: 100      # estimate: about the time that Hopper takes
dram_gbps: 1935               # estimate: the product's specification
dram_channels: 40             # estimate: 5 stacks of 8
dram_efficiency: 0.92         # [RRZE] 1776 GB/s
dram_row_bytes_lost: 34       # estimate: as on Hopper
dram_turn_bytes_lost: 4       # estimate: fitted to the scale kernel of [RRZE]
dram_refresh_latency: 300     # estimate: about the time that Hopper takes

transistor_density: 65        # estimate: TSMC 7 nm
dram_mm2_per_gbps: 0.035      # estimate: HBM2e
static_w_per_mm2: 0.104       # estimate: fitted to the roofline benchmark of [RRZE], on a board with 40 GB
energy_scale: 0.78            # estimate: fitted likewise
dram_pj_per_byte: 34          # estimate: fitted likewise
