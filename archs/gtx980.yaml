# The keys in brackets are the sources of docs/reference/archs.md.
title: GeForce GTX 980 (Maxwell, GM204)
aliases: [maxwell, gm204, sm_52]

sms: 16                       # [V16]
clock_mhz: 1266               # [V16] the top boost clock

threads_per_sm: 2048          # [HS]
blocks_per_sm: 32             # [OCC]
registers_per_sm: 65536       # [HS]
max_registers_per_thread: 255 # [HS]
register_partitions: 4        # [OCC]
register_unit: 256            # [OCC]
shared_kib: 96                # [OCC]
shared_unit_bytes: 256        # [OCC]

schedulers: 4                 # [V16]
dispatch_width: 2             # [MAXAS]
pairing: units                # [MAXAS]
issue_limit: 1.5              # [FORUM] the profiler's Max IPC is 6; the cause is not published
issue_gap: 1                  # [V16]
policy: oldest                # estimate: as on Hopper
register_banks: 4             # [MAXAS]
bank_mapping: modulo          # [MAXAS]
bank_ports: 1                 # [MAXAS]
operand_reuse: 1              # [MAXAS]

fp32_lanes: 128               # [PG]
fp32_latency: 6               # [V16]
int_lanes: 128                # [PG]
int_latency: 6                # [MAXAS]
int_shares: fp32              # [MAXAS] the two do not pair
imul_lanes: 43                # [MIX] a 32-bit multiply-add is three XMAD instructions
imul_latency: 13              # estimate: three XMAD, of which two overlap
imul_shares: fp32             # estimate
shift_lanes: 64               # [PG]
shift_shares: fp32            # estimate
compare_lanes: 64             # [PG]
compare_shares: fp32          # estimate
fp64_lanes: 4                 # [PG]
fp64_latency: 48              # estimate
sfu_lanes: 32                 # [PG]
sfu_latency: 13               # [V16]

predicate_latency: 13         # [MAXAS]

ldst_lanes: 32                # estimate: the block diagram
l1_bytes_per_clock: 128       # [V16] 32 banks of 4 bytes
l1_tags_per_clock: 1          # estimate
wavefront_latency: 2          # [MC] 90 cycles with a 32-way conflict
shared_latency: 24            # [V16]
shuffle_lanes: 32             # [PG]
shuffle_latency: 25           # estimate
l1_kib: 24                    # [MC] what a warp sees; each half of an SM has this much
l1_unified: 0                 # [MC]
l1_caches_global: 1           # [MC] true of read-only loads; set 0 for code that has none
l1_latency: 82                # [MC]
loads_in_flight: 512          # estimate
stores_in_flight: 128         # estimate

crossbar_bytes_per_clock: 32  # estimate
l2_kib: 2048                  # estimate: the product's specification
l2_slices: 16                 # estimate: four for each 64 pins
l2_bytes_per_clock: 32        # estimate
l2_latency: 214               # [MC]
dram_latency: 368             # [V16]
dram_gbps: 224                # [MC]
dram_channels: 8              # estimate: one for each 32 pins
dram_efficiency: 0.94         # [V16] from the peak rate of strided loads
dram_row_bytes_lost: 80       # estimate: fitted to the random loads of [V16]
dram_turn_bytes_lost: 24      # estimate: as on Hopper
dram_refresh_latency: 300     # estimate: about the time that Hopper takes

transistor_density: 12.5      # estimate: TSMC 28 nm
dram_mm2_per_gbps: 0.18       # estimate: GDDR5
static_w_per_mm2: 0.1         # estimate
energy_scale: 2.1             # estimate
dram_pj_per_byte: 170         # estimate: GDDR5
