# The keys in brackets are the sources of docs/reference/archs.md.
title: H100 SXM (Hopper, GH100)
aliases: [hopper, gh100, sm_90]

sms: 132                      # [H100]
clock_mhz: 1980               # [H100] power.csv
reference_clock_mhz: 1980     # [H100]
l2_clock_mhz: 1700            # [H100]

threads_per_sm: 2048          # [H100] kernels.csv
blocks_per_sm: 32             # [OCC]
registers_per_sm: 65536       # [OCC]
max_registers_per_thread: 255 # [OCC]
register_partitions: 4        # [OCC]
register_unit: 256            # [OCC]
shared_kib: 228               # [OCC]
shared_unit_bytes: 128        # [OCC]
shared_reserved_bytes: 1024   # [H100] the compiler's listings

schedulers: 4                 # [H100] chains.csv: a fifth warp shares a scheduler
dispatch_width: 1             # [H100] chains.csv
policy: oldest                # estimate: fitted to kernels.csv
register_banks: 2             # [H100] micro/registers
bank_ports: 1                 # [H100] micro/registers
operand_reuse: 1              # [H100] micro/registers

fp32_lanes: 128               # [PG]
fp32_latency: 4               # [H100] chains.csv
int_lanes: 64                 # [H100] chains.csv
int_latency: 4                # [H100] chains.csv
imul_lanes: 64                # [H100] chains.csv
imul_latency: 4               # [H100] chains.csv
imul_shares: fp32             # estimate: the profiler counts IMAD in the FMA pipe
fp16_lanes: 128               # [PG]
fp16_latency: 6               # estimate: as on Volta
fp16_shares: fp32             # estimate: the profiler counts FP16 in the FMA pipe
fp64_lanes: 64                # [PG]
fp64_latency: 8               # [H100] chains.csv
sfu_lanes: 16                 # [PG]
sfu_latency: 17               # [H100] chains.csv
tensor_lanes: 1365            # [H100] micro/tensor: mma.sync, two thirds of the peak of [WP]
tensor_latency: 17            # [H100] micro/tensor
tensor_fp64_cost: 10.664      # [WP] 128 multiply-adds per cycle, as the profiler counts in a GEMM
tensor_fp64_tile: 512         # [H100] micro/tensor: m8n8k4 runs at half of that rate
uniform_lanes: 64             # estimate: one instruction in 2 cycles per scheduler
constant_lanes: 16            # estimate: a one-off timing showed one LDC or S2R in 2 cycles
constant_latency: 28          # estimate: a one-off timing of a chain of LDC
crossing_latency: 1           # estimate: fitted to kernels.csv

predicate_latency: 13         # [H100] stall counts in the compiler's listings
branch_latency: 11            # estimate: fitted to kernels.csv
fallthrough_latency: 5        # estimate: fitted to kernels.csv
reconverge_latency: 8         # [H100] probes/branch
barrier_latency: 15           # [H100] micro/sync
barrier_interval: 2           # [H100] micro/sync
block_interval: 1.19          # [H100] micro/blocks
warp_start_interval: 2        # [H100] micro/blocks
block_start_latency: 40       # [H100] micro/blocks, with block_end_latency
block_end_latency: 20         # estimate: fitted to scaling.csv
block_turnover_latency: 215   # [H100] micro/blocks
cold_start_latency: 650       # estimate: fitted; the profiler's samples of library kernels show 400 to 1000
code_miss_latency: 18         # [H100] probes/fetch: straight code
code_jump_latency: 38         # [H100] probes/fetch: jumps
code_prefetch_lines: 3        # [H100] probes/fetch
code_cache_kib: 32            # [H100] probes/fetch: a loop of 24 KiB fits, and one of 48 KiB does not
cluster_code_kib: 128         # [H100] probes/fetch: a loop of 96 KiB fits, and one of 160 KiB does not
code_preload_kib: 64          # [H100] probes/fetch
constant_miss_latency: 100    # [H100] probes/fetch: 67 for a lone warp, and more when all schedulers ask
warm_start_saving: 150        # estimate: fitted to the transformer layer

ldst_lanes: 64                # [H100] chains.csv: two warps of a scheduler issue a shared load in 2 cycles
ldst_warp_interval: 4         # [H100] chains.csv
ldst_queue: 5                 # estimate: as on Ampere
l1_bytes_per_clock: 128       # [H100] chains.csv
l1_tags_per_clock: 4          # [H100] micro/l1
wavefront_latency: 2          # [H100] micro/l1, shared
shared_latency: 23            # [H100] chains.csv
shuffle_lanes: 32             # [H100] chains.csv
shuffle_latency: 24           # [H100] chains.csv
l1_kib: 256                   # [LUO]
l1_unified: 1                 # [LUO]
l1_latency: 32                # [H100] latency.csv
l1_reuse_bonus: 14            # estimate: fitted to scaling.csv
constant_interval: 1          # estimate: fitted to the second and third sets
store_wavefronts: 1           # [H200] the profiler counts about two wavefronts per line of a store
store_latency: 40             # estimate: fitted to the second and third sets
loads_in_flight: 1792         # [H100] micro/queues: only the lines of L1 limit them
load_counters: 4              # [H100] the compiler's listings
store_drain_latency: 25       # estimate: fitted to scaling.csv
l1_miss_queue: 24             # estimate: fitted to second/scaling.csv
stores_in_flight: 256         # [H100] micro/atomics
stores_backed_up: 112         # estimate: fitted to second/scaling.csv
sms_await_writes: 1           # [H100] micro/atomics: one_line

crossbar_bytes_per_clock: 128 # [H100] micro/l2
clusters: 8                   # [H100]
cluster_merge_sms: 6          # estimate: a third of a GPC; fitted to the library kernels
cluster_read_bytes_per_clock: 720 # [H100] micro/l2
cluster_write_bytes_per_clock: 430 # [H100] micro/l2
cluster_merge_latency: 100    # estimate: fitted to the L2 traffic of kernels.csv
cluster_merged_reads: 4       # [H100] micro/l2
l2_kib: 51200                 # [H100] latency.csv
l2_partitions: 2              # [H100] latency.csv
l2_slices: 80                 # estimate: one for each DRAM channel
l2_bytes_per_clock: 57        # [H100] micro/l2
l2_link_bytes_per_clock: 29.5 # estimate: fitted to micro/l2 and micro/dram, writes and a copy within L2
atomic_interval: 1.23         # [H100] micro/atomics
float_atomic_interval: 2.93   # [H100] micro/atomics
l2_fill_bytes: 64             # estimate: fitted to the DRAM traffic of kernels.csv
l2_latency: 276               # [H100] latency.csv
l2_far_latency: 200           # estimate: fitted to latency.csv
l2_sector_latency: 3          # [H100] probes/: a whole line against latency.csv
l2_eviction_latency: 150      # estimate: fitted to the kernels; the copy rows of probes/ show such a delay
l2_dirty_share: 0.5           # [H200] micro/write_back
l2_queue_latency: 400         # estimate: fitted to kernels.csv
l2_latency_spread: 55         # [H100] probes/
dram_latency: 679             # [H100] latency.csv
dram_latency_spread: 230      # estimate: fitted to the kernels
dram_bank_factor: 2           # estimate: fitted to the kernels
dram_bank_latency: 450        # estimate: fitted to the kernels
dram_gbps: 3352               # [H100] 2619 MHz on 5120 pins
dram_channels: 160            # estimate: 5 stacks of 32 pseudo-channels
dram_efficiency: 0.94         # [H100] micro/dram
dram_row_bytes_lost: 34       # [H100] micro/dram
dram_turn_bytes_lost: 24      # [H100] micro/dram
dram_refresh_latency: 480     # [H100] probes/: the slowest loads of an idle DRAM

fence_latency: 190            # [H100] probes.csv: cluster_barrier against cluster_barrier_relaxed
block_fence_latency: 20       # [H200] loaded.csv
wgmma_queue: 8                # [H200] loaded.csv: at least so many
tma_lines_in_flight: 2048     # [H200] loaded.csv: no limit shows up to 1536
tma_queue: 5                  # [H200] loaded.csv
tensor_map_latency: 60        # [H200] loaded.csv
wgmma_latency: 35             # [H100] hopper_probes/: only its sum with warpgroup_latency is measured
wgmma_shared_latency: 10      # [H100] hopper_probes/
wgmma_interval: 13            # [H100] hopper_probes/
warpgroup_latency: 8          # estimate: see wgmma_latency
mbarrier_latency: 36          # [H100] hopper_probes/: a wait that is already over
mbarrier_wake_latency: 24     # estimate: fitted to hopper_probes/, where loads need less and signals more
tma_latency: 12               # estimate: fitted to hopper_probes/, where loads need less and stores more
tma_copy_interval: 11         # [H100] hopper_probes/: small stores; small loads take 9
tma_line_interval: 1          # [H100] hopper_probes/: large tensor loads
block_cluster_latency: 53     # [H100] hopper_probes/: relaxed barriers of 4 and 8 blocks
remote_shared_latency: 187    # [H100] hopper_probes/: the mean of 2 and 8 blocks
first_paired_sm: 120          # [H100] probes.csv: the clusters that fit
paired_sms: 12                # [H100] probes.csv

transistor_density: 110       # estimate: TSMC 4N
dram_mm2_per_gbps: 0.025      # estimate: HBM3
tensor_counted_share: 0.66650390625 # [WP] tensor_lanes over the peak of 2048
static_w_per_mm2: 0.199       # [H100] power.csv
energy_scale: 1               # [H100] by definition
dram_pj_per_byte: 56          # estimate: fitted to power.csv
