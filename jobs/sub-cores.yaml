meta:
  title: Sub-cores against a fully connected SM
  about: |
    After Barnes et al. (HPCA 2023), on one SM of a V100. If every fourth warp computes,
    round_robin gives all the work to one scheduler. A shuffle spreads most of it. A fully
    connected SM (none) spreads all, but takes more area. Balanced work gains nothing.

workloads: [imbalance, matmul]
arch: v100
set: {sms_per_app: 1, size: 64}
sweep:
  busy: [first, every_fourth]
  warp_binding: [round_robin, shuffled, none]
print: [workload, busy, warp_binding, cycles, ipc, area_mm2]
