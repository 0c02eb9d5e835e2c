meta:
  title: How do 1,536 warps run on 4 SMs that hold 80 each?
  about: |
    They take turns. MacSim's max_threads_per_core 80 is threads_per_sm 2560: the
    warps that an SM holds at a time, not all that it may run. Each SM holds 10 of
    the 192 blocks of 8 warps, and gets the next when one ends. All 1,536 finish.

    With sms_per_app 1, which is MacSim's max_num_core_per_appl, one SM does all
    the work, and takes four times as long. apps_per_sm is the other reading of
    that knob, and changes nothing for one application.

    'warpfarm sim ... --finish-log FILE' lists when each warp ended, and where.

workloads: [chain]
arch: gtx480
set: {sms: 4, threads_per_sm: 2560, blocks_per_sm: 16, warps: 8, blocks: 192, length: 256, registers: 8}
points:
  - {design: no limit}
  - {design: one SM an application, sms_per_app: 1}
  - {design: one application an SM, apps_per_sm: 1}
print: [design, sms_used, resident_blocks, occupancy, warp_instructions, cycles]
