# The keys in brackets are the sources of docs/reference/archs.md.
title: L40 (Ada, AD102)
aliases: [ada, lovelace, ad102, sm_89]
base: a40

sms: 142                      # [RRZE]
clock_mhz: 2490               # [RRZE]
reference_clock_mhz: 2490     # [RRZE]
l2_clock_mhz: 2000            # estimate

blocks_per_sm: 24             # [OCC]

tensor_lanes: 256             # [WP] the L40S has 512
tensor_fp64_cost: 128         # estimate: no faster than the FP64 lanes

block_turnover_latency: 270   # estimate: fitted to the stream at 2 warps per SM of [RRZE]

l1_latency: 34                # [RRZE]

clusters: 12                  # estimate: the product's specification
l2_kib: 98304                 # [RRZE]
l2_slices: 96                 # estimate: four for each DRAM channel
l2_bytes_per_clock: 27.2      # [RRZE] 5220 GB/s over these slices
l2_latency: 274               # [RRZE]
dram_latency: 624             # [RRZE]
dram_gbps: 864                # estimate: the product's specification
dram_efficiency: 0.978        # [RRZE] 845 GB/s
dram_turn_bytes_lost: 80      # estimate: fitted to the scale kernel of [RRZE]

transistor_density: 110       # estimate: TSMC 4N
dram_mm2_per_gbps: 0.065      # estimate: GDDR6
tensor_counted_share: 0.5     # [WP] the die is the L40S's
static_w_per_mm2: 0.195       # estimate: as on the A40, and nearly as on the H100
energy_scale: 0.6             # estimate
