# The keys in brackets are the sources of docs/reference/archs.md.
title: GeForce RTX 4090 (Ada, AD102)
base: l40

sms: 128                      # [WP]
clock_mhz: 2520               # [WP] the boost clock
reference_clock_mhz: 2520     # [WP]

l1_latency: 32                # [LUO]

clusters: 11                  # estimate: the product's specification
l2_kib: 73728                 # [WP]
l2_slices: 72                 # estimate: 1 MiB each, as on the L40
l2_bytes_per_clock: 32        # estimate: a sector, which makes 4600 GB/s
l2_latency: 273               # [LUO]
dram_latency: 571             # [LUO]
dram_gbps: 1008               # [WP]
dram_efficiency: 0.95         # estimate

dram_mm2_per_gbps: 0.056      # estimate: the die is the L40's
dram_pj_per_byte: 70          # estimate: GDDR6X
