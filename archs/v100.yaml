# The keys in brackets are the sources of docs/reference/archs.md.
title: Tesla V100 PCIe (Volta, GV100)
aliases: [volta, gv100, sm_70]

sms: 80                       # [RRZE]
clock_mhz: 1380               # [RRZE]

threads_per_sm: 2048          # [HS]
blocks_per_sm: 32             # [OCC]
registers_per_sm: 65536       # [HS]
max_registers_per_thread: 255 # [HS]
register_partitions: 4        # [OCC]
register_unit: 256            # [OCC]
shared_kib: 96                # [OCC]
shared_unit_bytes: 256        # [OCC]

schedulers: 4                 # [FORUM]
dispatch_width: 1             # [FORUM]
policy: oldest                # estimate: as on Hopper
register_banks: 2             # [J18]
bank_mapping: modulo          # [J18]
bank_ports: 1                 # [J18] two operands in the two cycles of an instruction
operand_reuse: 1              # [J18]

fp32_lanes: 64                # [PG]
fp32_latency: 4               # [J18]
int_lanes: 64                 # [PG]
int_latency: 4                # [J18]
imul_lanes: 64                # [PG]
imul_latency: 5               # [J18]
imul_shares: fp32             # [FORUM] IMAD runs in the FMA pipe
fp16_lanes: 64                # [PG]
fp16_latency: 6               # [J18]
fp64_lanes: 32                # [PG]
fp64_latency: 8               # [J18]
sfu_lanes: 16                 # [PG]
sfu_latency: 14               # [J18]
tensor_lanes: 512             # [WP]
tensor_latency: 17            # estimate: as on Hopper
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

ldst_lanes: 32                # [FORUM] one instruction per cycle per SM
l1_bytes_per_clock: 128       # [RRZE]
l1_tags_per_clock: 4          # [FORUM]
shared_latency: 19            # [J18]
shuffle_lanes: 32             # [PG]
shuffle_latency: 22           # estimate
l1_kib: 128                   # [J18]
l1_unified: 1                 # [J18]
l1_latency: 28                # [RRZE]
carveout_step_kib: 8          # [RRZE] 120 KiB all hit
l1_protection: 1.75           # estimate: fitted to the cache benchmark of [RRZE]
loads_in_flight: 1792         # estimate: as on Hopper
sectors_in_flight: 1024       # estimate: as on the A100
store_drain_latency: 25       # estimate: as on Hopper

crossbar_bytes_per_clock: 64  # estimate
clusters: 6                   # estimate: the product's specification
cluster_read_bytes_per_clock: 720 # estimate: as on Hopper
cluster_write_bytes_per_clock: 430 # estimate: as on Hopper
l2_kib: 6144                  # [J18]
l2_slices: 64                 # estimate: two for each DRAM channel
l2_bytes_per_clock: 27.6      # [RRZE] 2440 GB/s over these slices
l2_fill_bytes: 64             # estimate: a burst of HBM2
l2_latency: 212               # [RRZE]
l2_sector_latency: 2          # estimate: about the time that Hopper takes
l2_eviction_latency: 210      # estimate: about the time that Hopper takes
l2_latency_spread: 55         # estimate: as on Hopper
dram_latency: 425             # [RRZE]
dram_latency_spread: 100      # estimate: about the time that Hopper takes
dram_gbps: 900                # [J18]
dram_channels: 32             # estimate: 4 stacks of 8
dram_efficiency: 0.96         # [RRZE] 867 GB/s
dram_row_bytes_lost: 34       # estimate: as on Hopper
dram_turn_bytes_lost: 60      # estimate: fitted to the scale kernel of [RRZE]
dram_refresh_latency: 280     # estimate: what the rate of a stream leaves for it

transistor_density: 25.5      # estimate: TSMC 12 nm
dram_mm2_per_gbps: 0.06       # estimate: HBM2
static_w_per_mm2: 0.055       # estimate
energy_scale: 1.3             # estimate
dram_pj_per_byte: 62          # estimate: HBM2
