# The keys in brackets are the sources of docs/reference/archs.md.
title: GeForce RTX 3090 (Ampere, GA102)
base: a40

sms: 82                       # [WP]
clock_mhz: 1695               # [WP] the boost clock
reference_clock_mhz: 1695     # [WP]
l2_clock_mhz: 1695            # estimate: the SM clock

tensor_lanes: 256             # [WP] with FP32 sums
tensor_fp64_cost: 128         # estimate: no faster than the FP64 lanes

dram_latency: 540             # estimate: the time that the A40 takes beyond L2
dram_gbps: 936                # estimate: the product's specification
dram_efficiency: 0.95         # estimate

dram_mm2_per_gbps: 0.06       # estimate: the die is the A40's
tensor_counted_share: 0.5     # [WP] the die is the A40's
dram_pj_per_byte: 70          # estimate: GDDR6X
