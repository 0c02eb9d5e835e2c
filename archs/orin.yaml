# The keys in brackets are the sources of docs/reference/archs.md.
title: Jetson AGX Orin (Ampere, GA10B)
aliases: [ga10b, sm_87]
base: a40

sms: 16                       # [DQ] the module with 64 GB
clock_mhz: 1300               # [DQ]
reference_clock_mhz: 1300     # [DQ]
l2_clock_mhz: 1300            # estimate: the SM clock

shared_kib: 164               # [OCC]

fp16_lanes: 128               # estimate: the product's specification
tensor_lanes: 1024            # [WP] 170 TOPS of sparse INT8
tensor_fp64_cost: 512         # estimate: no faster than the FP64 lanes

l1_bytes_per_clock: 128       # estimate: as on the A100, whose L1 has this size
l1_kib: 192                   # [WP]

clusters: 2                   # [WP]
l2_kib: 4096                  # [DQ]
l2_slices: 16                 # estimate: one for each DRAM channel
l2_latency: 200               # estimate
dram_latency: 750             # estimate: memory is shared with the CPU
dram_gbps: 204.8              # estimate: the product's specification
dram_channels: 16             # estimate: one for each 16 pins
dram_efficiency: 0.88         # estimate

dram_mm2_per_gbps: 0.1        # estimate: LPDDR5
static_w_per_mm2: 0.06        # estimate
energy_scale: 0.6             # estimate: a low-voltage part
dram_pj_per_byte: 45          # estimate: LPDDR5
