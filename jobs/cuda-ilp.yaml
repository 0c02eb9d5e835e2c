meta:
  title: ILP and block size of a real CUDA kernel, against SMs and schedulers
  about: |
    The problem is the same in every row. ILP saves instructions and fills a scheduler with fewer
    warps, but leaves fewer blocks for the SMs. It needs nvcc, and compiles each of its 8 variants once.
    The source: warpfarm show cuda_nbody. To change the job: warpfarm show cuda-ilp > mine.yaml.

workloads:
  - {path: cuda_nbody, defines: [ILP, BLOCK], args: [65536], flags: [--use_fast_math]}
arch: h100
sweep:
  sms: 8..128x4
  schedulers: [2, 4]
  BLOCK: [64, 256]
  ILP: 1..8x2
print: [sms, schedulers, BLOCK, ILP, time_us, ipc, bottleneck]
