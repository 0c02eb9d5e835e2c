# The keys in brackets are the sources of docs/reference/archs.md.
title: GeForce GTX 680 (Kepler, GK104)
aliases: [gk104, sm_30]

sms: 8                        # [V16]
clock_mhz: 1124               # [V16] the top boost clock

threads_per_sm: 2048          # [HS]
blocks_per_sm: 16             # [OCC]
registers_per_sm: 65536       # [HS]
max_registers_per_thread: 63  # [HS]
register_partitions: 4        # [OCC]
register_unit: 256            # [OCC]
shared_kib: 48                # [OCC]
shared_unit_bytes: 256        # [OCC]

schedulers: 4                 # [V16]
dispatch_width: 2             # [V16]
pairing: any                  # [MESA] two FP32 instructions or two integer adds may pair
issue_limit: 1.75             # estimate: 16 bytes of code per cycle, with 7 instructions in 64 bytes
issue_gap: 3                  # [V16]
policy: oldest                # estimate: as on Hopper
register_banks: 4             # [KAS]
bank_mapping: skip_bit1       # [KAS] its tuned kernel has no conflict under this mapping
bank_ports: 1                 # estimate
operand_reuse: 0              # estimate

schedulers_per_unit: 2        # estimate: each has 32 lanes of its own, and two share a third group
fp32_lanes: 192               # [PG]
fp32_latency: 9               # [V16]
int_lanes: 160                # [PG]
int_latency: 9                # [V16]
int_shares: fp32              # estimate: a core does either
imul_lanes: 32                # [PG]
imul_latency: 9               # estimate
imul_shares: fp32             # estimate
shift_lanes: 32               # [PG]
shift_shares: fp32            # estimate
fp64_lanes: 8                 # [PG]
fp64_latency: 24              # estimate
sfu_lanes: 32                 # [PG]
sfu_latency: 18               # estimate

block_turnover_latency: 201   # [V16]

ldst_lanes: 32                # estimate: the block diagram
l1_bytes_per_clock: 256       # [V16] banks are 8 bytes wide
l1_tags_per_clock: 1          # estimate
wavefront_latency: 15         # [MC] 484 cycles with a 32-way conflict, on a GTX 780
shared_latency: 33            # estimate: reports run from 24 to 33
shuffle_lanes: 32             # [PG]
shuffle_latency: 26           # estimate
l1_kib: 16                    # estimate: the driver's default split of 64 KiB
l1_unified: 0                 # estimate: the split does not follow the launch
l1_caches_global: 0           # estimate: L1 serves local memory only
l1_latency: 35                # estimate
loads_in_flight: 256          # estimate
stores_in_flight: 128         # estimate

crossbar_bytes_per_clock: 64  # estimate
l2_kib: 512                   # estimate: the product's specification
l2_slices: 16                 # estimate: four for each 64 pins
l2_bytes_per_clock: 32        # estimate
atomic_interval: 1            # estimate: advertised as one per cycle
l2_latency: 175               # estimate: the GTX 780's share of the DRAM latency
dram_latency: 301             # [V16]
dram_gbps: 192                # estimate: the product's specification
dram_channels: 8              # estimate: one for each 32 pins
dram_efficiency: 0.8          # [V16] 154 GB/s
dram_row_bytes_lost: 20       # estimate
dram_turn_bytes_lost: 0       # [V16] a vector add is as fast as a read
dram_refresh_latency: 300     # estimate: about the time that Hopper takes

transistor_density: 12.5      # estimate: TSMC 28 nm
dram_mm2_per_gbps: 0.18       # estimate: GDDR5
static_w_per_mm2: 0.14        # estimate
energy_scale: 3.2             # estimate
dram_pj_per_byte: 190         # estimate: GDDR5
