# The keys in brackets are the sources of docs/reference/archs.md.
title: GeForce RTX 3070 (Ampere, GA104)
aliases: [ga104]
base: a40

sms: 46                       # [WP]
clock_mhz: 1725               # [WP] the boost clock
reference_clock_mhz: 1725     # [WP]
l2_clock_mhz: 1725            # estimate: the SM clock

tensor_lanes: 256             # [WP] with FP32 sums
tensor_fp64_cost: 128         # estimate: no faster than the FP64 lanes

clusters: 6                   # estimate: the product's specification
l2_kib: 4096                  # [WP]
l2_slices: 32                 # [ACC]
l2_latency: 220               # [ACC] 187 more than L1
dram_latency: 515             # estimate: the time that the A40 takes beyond L2
dram_gbps: 448                # [WP]
dram_channels: 16             # [ACC]
dram_efficiency: 0.95         # estimate

dram_mm2_per_gbps: 0.083      # estimate: two thirds of the A40's pins
tensor_counted_share: 0.5     # [WP] FP16 sums run twice as fast
