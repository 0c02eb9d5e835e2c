meta:
  title: Fewer warps, so that L1 keeps their data
  about: |
    After Rogers et al. (MICRO 2012), on two SMs of a V100 with their share of L2 and DRAM.
    A warp reads its 4 KiB again and again. If all 64 of an SM may issue, they evict each
    other's data from L1 and L2. If too few may, they cannot hide the latency of a hit.

workloads: [kmeans]
arch: v100
set: {sms: 2, l2_kib: 154, l2_slices: 2, dram_gbps: 22.5, dram_channels: 1}
sweep:
  policy: [lrr, gto]
  warp_limit: 1..64x2
print: [policy, warp_limit, cycles, l1_hit_rate, bottleneck]
