# The keys in brackets are the sources of docs/reference/archs.md.
# Cycles are those of the shader clock, which runs twice as fast as the schedulers.
title: GeForce GTX 480 (Fermi, GF100)
aliases: [fermi, gf100, sm_20]

sms: 15                       # [CLP]
clock_mhz: 1401               # estimate: the product's specification
l2_clock_mhz: 700             # estimate: half the shader clock

threads_per_sm: 1536          # [HS]
blocks_per_sm: 8              # [HS]
registers_per_sm: 32768       # [HS]
max_registers_per_thread: 63  # [HS]
register_partitions: 2        # [HS]
register_unit: 64             # [HS]
shared_kib: 48                # [HS]
shared_unit_bytes: 128        # [HS]

schedulers: 2                 # [V16]
dispatch_width: 1             # [V16]
issue_period: 2               # [V16]
issue_gap: 6                  # [V16]
policy: lrr                   # estimate
register_banks: 0             # estimate: no mapping is published

fp32_lanes: 32                # [PG]
fp32_latency: 18              # [V16]
int_lanes: 32                 # [PG]
int_latency: 18               # [V16]
int_shares: fp32              # estimate: a core does either
imul_lanes: 16                # [PG]
imul_latency: 18              # estimate
imul_shares: fp32             # estimate
shift_lanes: 16               # [PG]
shift_shares: fp32            # estimate
fp64_lanes: 4                 # [CLP] the Tesla products have 16
fp64_latency: 22              # estimate
sfu_lanes: 4                  # [PG]
sfu_latency: 30               # estimate: reports run from 22 to 40
constant_lanes: 16            # estimate
constant_latency: 46          # estimate

predicate_latency: 24         # estimate
branch_latency: 32            # [V16]
fallthrough_latency: 28       # [V16]
barrier_latency: 34           # [V16]
block_turnover_latency: 225   # estimate: the middle of the 150 to 300 of [V16]

ldst_lanes: 16                # estimate: the block diagram
l1_bytes_per_clock: 64        # [V16] a bank serves every second cycle
l1_tags_per_clock: 1          # estimate
wavefront_latency: 38         # estimate: as on the GTX 560 Ti
shared_latency: 26            # estimate
shuffle_lanes: 0              # [PG]
l1_kib: 16                    # estimate: the driver's default split of 64 KiB
l1_unified: 0                 # estimate: the split does not follow the launch
l1_latency: 96                # estimate: as on the GTX 560 Ti
loads_in_flight: 128          # estimate
stores_in_flight: 64          # estimate

crossbar_bytes_per_clock: 16  # estimate: 32 bytes an L2 clock
l2_kib: 768                   # estimate: the product's specification
l2_slices: 12                 # estimate: two for each 64 pins
l2_bytes_per_clock: 32        # estimate
atomic_interval: 9            # estimate: Kepler is advertised as nine times as fast
float_atomic_interval: 9      # estimate: as for integers
l2_latency: 260               # estimate: the time of the GTX 560 Ti
dram_latency: 513             # [V16]
dram_gbps: 177                # [V10]
dram_channels: 6              # estimate: one for each 64 pins
dram_efficiency: 0.9          # estimate
dram_row_bytes_lost: 20       # estimate
dram_turn_bytes_lost: 24      # estimate: as on Hopper
dram_refresh_latency: 300     # estimate: about the time that Hopper takes

transistor_density: 5.7       # estimate: TSMC 40 nm
dram_mm2_per_gbps: 0.3        # estimate: early GDDR5
static_w_per_mm2: 0.17        # estimate
energy_scale: 7               # estimate
dram_pj_per_byte: 250         # estimate: early GDDR5
