# The keys in brackets are the sources of docs/reference/archs.md.
title: GeForce RTX 5090 (Blackwell, GB202)
aliases: [gb202, sm_120]
base: l40

sms: 170                      # [WP]
clock_mhz: 2407               # [WP] the boost clock
reference_clock_mhz: 2407     # [WP]

ldst_lanes: 16                # [CLP] an RTX 5060 loads 32 bits per lane at half the bandwidth of 128
l1_bytes_per_clock: 128       # [CLP] an RTX 5060 attains 111
l1_latency: 36                # [DEW]

clusters: 11                  # estimate: the product's specification
l2_bytes_per_clock: 45        # estimate: 8600 GB/s over the slices
l2_latency: 352               # [DEW]
dram_latency: 928             # [DEW]
dram_gbps: 1792               # [WP]
dram_channels: 64             # estimate: one for each 8 pins
dram_efficiency: 0.94         # [CLP] of an RTX 5060
dram_turn_bytes_lost: 22      # estimate: as on the A40

dram_mm2_per_gbps: 0.042      # estimate: GDDR7, with the area per pin of the L40
dram_pj_per_byte: 55          # estimate: GDDR7
