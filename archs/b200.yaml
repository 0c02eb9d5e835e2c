# The keys in brackets are the sources of docs/reference/archs.md.
title: B200 (Blackwell, two GB100)
aliases: [blackwell, gb100, sm_100]
base: h100

sms: 148                      # [DQ]
clock_mhz: 1965               # estimate: the product's top boost clock
reference_clock_mhz: 1965     # estimate

tensor_lanes: 1024            # estimate: mma.sync, a quarter of the peak, which takes tensor memory
tensor_fp64_cost: 16          # estimate: no faster than the FP64 lanes
tensor_fp64_tile: 1           # estimate

cluster_read_bytes_per_clock: 1240 # estimate: 17 TB/s in all
cluster_write_bytes_per_clock: 740 # estimate: in proportion, as on Hopper
l2_kib: 129536                # [DQ]
l2_slices: 184                # estimate: 704 KiB each
l2_latency: 287               # [DEW]
l2_far_latency: 400           # estimate: fitted to the curve of [DEW]; the far half is on the other die
dram_latency: 852             # [DEW]
dram_gbps: 7672               # [DQ] 3996 MHz on 7680 pins
dram_channels: 240            # estimate: one for each 32 pins, as on Hopper

first_paired_sm: 0            # estimate: none are known
paired_sms: 0                 # estimate

transistor_density: 72        # estimate: fitted to two dies of 800 mm2, whose tensor memory and link have no price
dram_mm2_per_gbps: 0.018      # estimate: HBM3e
tensor_counted_share: 0.25    # estimate: tensor_lanes over the peak of 4096
static_w_per_mm2: 0.13        # estimate
energy_scale: 0.7             # estimate: a stream stays below the board's 1000 W
dram_pj_per_byte: 35          # estimate: HBM3e
