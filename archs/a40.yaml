# The keys in brackets are the sources of docs/reference/archs.md.
title: A40 (Ampere, GA102)
aliases: [ga102, sm_86]
base: a100

sms: 84                       # [RRZE]
clock_mhz: 1740               # [RRZE]
reference_clock_mhz: 1740     # [RRZE]
l2_clock_mhz: 1740            # estimate: the SM clock

threads_per_sm: 1536          # [HS]
blocks_per_sm: 16             # [OCC]
shared_kib: 100               # [OCC]

register_banks: 2             # [H25]
bank_mapping: modulo          # [H25]
bank_ports: 1                 # [H25]

fp32_lanes: 128               # [PG]
fp16_lanes: 64                # [PG] some editions say twice as many
fp16_latency: 5               # [H25]
fp64_lanes: 2                 # [PG]
fp64_latency: 54              # estimate: as on Turing
tensor_lanes: 512             # [WP]
tensor_fp64_cost: 256         # estimate: no faster than the FP64 lanes

l1_bytes_per_clock: 64        # [H25] also [RRZE]
l1_bank_bytes_per_clock: 128  # [RRZE] each pass of a conflict takes one cycle
shared_latency: 24            # [H25]
l1_kib: 128                   # [RRZE]

clusters: 7                   # estimate: the product's specification
l2_kib: 6144                  # [RRZE] where latency steps up
l2_partitions: 1              # [RRZE]
l2_slices: 48                 # estimate: two for each DRAM channel
l2_bytes_per_clock: 29.7      # [RRZE] 2480 GB/s over these slices
l2_fill_bytes: 32             # estimate: a burst of GDDR6
l2_latency: 250               # [RRZE]
l2_far_latency: 0             # [RRZE]
dram_latency: 547             # [RRZE]
dram_gbps: 696                # estimate: the product's specification
dram_channels: 24             # estimate: one for each 16 pins
dram_efficiency: 0.975        # [RRZE] 680 GB/s
dram_turn_bytes_lost: 22      # estimate: fitted to the scale kernel of [RRZE]
dram_refresh_latency: 160     # estimate: what the rate of a stream leaves for it

transistor_density: 45        # estimate: Samsung 8 nm
dram_mm2_per_gbps: 0.08       # estimate: GDDR6
static_w_per_mm2: 0.195       # estimate: fitted to the roofline benchmark of [RRZE]
energy_scale: 1               # estimate
dram_pj_per_byte: 60          # estimate: GDDR6
