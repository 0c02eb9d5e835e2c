# Written by tests/validation/h200.py --fit. The keys in brackets are the sources of docs/reference/archs.md.
title: H200 SXM (Hopper, GH100)
base: h100

fp16_lanes: 117               # [PROBE] fitted to measured.csv: +-1.2, was 128
fp16_latency: 8               # [PROBE] fitted to measured.csv: +-0.064, was 6
branch_latency: 13            # [PROBE] fitted to measured.csv: +-4.6, was 11; indistinguishable from several others together
barrier_latency: 13           # [PROBE] fitted to measured.csv: +-0.64, was 15
crossbar_bytes_per_clock: 122 # [PROBE] fitted to measured.csv: +-0.92, was 128
l2_link_bytes_per_clock: 28.25 # [PROBE] fitted to measured.csv: +-0.49, was 29.5
dram_row_bytes_lost: 49       # [PROBE] fitted to measured.csv: +-2.6, was 34
sms: 132                      # [PROBE] device
clock_mhz: 1974               # [PROBE] device: cycles counted against its timer
reference_clock_mhz: 1974     # [PROBE] device: the clock of the measurements
threads_per_sm: 2048          # [PROBE] device
blocks_per_sm: 32             # [PROBE] device
registers_per_sm: 65536       # [PROBE] device
shared_kib: 228               # [PROBE] device
shared_reserved_bytes: 1024   # [PROBE] device
l2_kib: 61440                 # [PROBE] device
dram_gbps: 4814               # [PROBE] device: 3201 MHz on 6016 pins
launch_latency: 0             # [PROBE] device: the measurements leave it out
l2_slices: 96                 # estimate: of the size that they have in h100
dram_channels: 188            # estimate: one for each 32 pins
