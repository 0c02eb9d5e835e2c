# Written by `warpfarm probe`. What is not set here is the base's, until `warpfarm fit` adjusts it.
base: h100
title: 'NVIDIA H200'
aliases: [sm_90]

sms: 132                      # device
clock_mhz: 1974               # device: cycles counted against its timer
reference_clock_mhz: 1974     # device: the clock of the measurements
launch_latency: 0             # device: the measurements leave it out
threads_per_sm: 2048          # device
blocks_per_sm: 32             # device
registers_per_sm: 65536       # device
shared_kib: 228               # device
shared_reserved_bytes: 1024   # device
l2_kib: 61440                 # device
l2_slices: 96                 # estimate: of the size that they have in h100
dram_gbps: 4814               # device: 3201 MHz on 6016 pins
dram_channels: 188            # estimate: one for each 32 pins
