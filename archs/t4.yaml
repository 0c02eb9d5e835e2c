# The keys in brackets are the sources of docs/reference/archs.md.
title: Tesla T4 (Turing, TU104)
aliases: [turing, tu104, sm_75]
base: v100

sms: 40                       # estimate: the product's specification
clock_mhz: 1590               # estimate: the product's top boost clock
reference_clock_mhz: 1590     # estimate
l2_clock_mhz: 1590            # estimate: the SM clock

threads_per_sm: 1024          # [HS]
blocks_per_sm: 16             # [OCC]
shared_kib: 64                # [OCC]

fp64_lanes: 2                 # [PG]
fp64_latency: 54              # [J19] of a multiply-add; an add takes 48
sfu_latency: 15               # [J19]
uniform_lanes: 64             # estimate: one instruction in 2 cycles per scheduler

l1_bytes_per_clock: 64        # [J19]
l1_bank_bytes_per_clock: 128  # estimate: as on cc 8.6
shuffle_lanes: 16             # [PG]
l1_kib: 96                    # [J19]
carveout_step_kib: 32         # [OCC] shared memory takes 32 or 64 KiB
l1_latency: 32                # [J19]

clusters: 5                   # estimate: the product's specification
l2_kib: 4096                  # [J19]
l2_slices: 32                 # estimate: two for each DRAM channel
l2_bytes_per_clock: 25        # estimate
l2_fill_bytes: 32             # estimate: a burst of GDDR6
l2_latency: 188               # [J19]
dram_latency: 435             # estimate
dram_gbps: 320                # [J19]
dram_channels: 16             # estimate: one for each 16 pins
dram_efficiency: 0.85         # estimate
dram_turn_bytes_lost: 24      # estimate: as on Hopper
dram_refresh_latency: 300     # estimate: about the time that Hopper takes

dram_mm2_per_gbps: 0.12       # estimate: GDDR6
static_w_per_mm2: 0.06        # estimate
energy_scale: 1.1             # estimate
dram_pj_per_byte: 60          # estimate: GDDR6
