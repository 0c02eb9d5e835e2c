meta:
  title: The best tiles of a CUDA matrix product, for three GPUs
  about: |
    A larger PATCH per thread needs fewer loads, but more registers. A larger TILE per block
    needs less traffic, but makes fewer blocks. It needs nvcc, and compiles each of its 21 variants once.
    With -o tiles.h5, one GPU's best: warpfarm best tiles.h5 --where "arch = 't4'".
    The source: warpfarm show cuda_sgemm. To change the job: warpfarm show cuda-gemm-tiles > mine.yaml.

workloads:
  - {path: cuda_sgemm, defines: [TILE, PATCH, DEPTH], args: [768, 128]}
arch: [t4, a100, h100]
set: {DEPTH: 16}
sweep:
  TILE: [32, 64, 128]
  PATCH: [2, 4, 8]
where: 4 * PATCH < TILE && TILE <= 32 * PATCH   # 64 to 1,024 threads per block
print: [arch, TILE, PATCH, time_us, achieved_occupancy, bottleneck]
