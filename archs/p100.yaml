# The keys in brackets are the sources of docs/reference/archs.md.
# Half a GP104's schedulers and lanes, in front of a load/store unit as wide as the whole one's.
title: Tesla P100 (Pascal, GP100)
aliases: [gp100, sm_60]
base: gtx1080

sms: 56                       # [WP]
clock_mhz: 1328               # [J18]
reference_clock_mhz: 1328     # [J18]
l2_clock_mhz: 1328            # estimate: the SM clock

register_partitions: 2        # [OCC]
shared_kib: 64                # [OCC]

schedulers: 2                 # [WP]
fp32_lanes: 64                # [PG]
int_lanes: 64                 # [PG]
imul_lanes: 21                # estimate: half of GP104's
shift_lanes: 32               # [PG]
compare_lanes: 32             # [PG]
fp16_lanes: 64                # [PG]
fp16_latency: 6               # estimate
fp16_shares: fp32             # estimate
fp64_lanes: 32                # [PG]
fp64_latency: 8               # [J18]
sfu_lanes: 16                 # [PG]

ldst_lanes: 32                # estimate: 16 per scheduler, as two of them attain the 32 shuffles per cycle of [PG]
l1_bytes_per_clock: 128       # estimate: 32 banks of 4 bytes
l1_kib: 24                    # estimate: the product's specification
l1_latency: 82                # [J18]

l2_kib: 4096                  # [J18]
l2_slices: 32                 # estimate: one for each DRAM channel
l2_bytes_per_clock: 38        # estimate
l2_latency: 234               # [J18]
dram_latency: 450             # estimate
dram_gbps: 732                # [J18]
dram_channels: 32             # estimate: 4 stacks of 8
dram_efficiency: 0.78         # estimate
dram_row_bytes_lost: 34       # estimate: as on Hopper

dram_mm2_per_gbps: 0.07       # estimate: HBM2
static_w_per_mm2: 0.07        # estimate
dram_pj_per_byte: 62          # estimate: HBM2
