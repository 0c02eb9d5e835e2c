#!/usr/bin/env bash
# Prints the median of five runs of each pair's kernels, as in measured-h200.csv. It needs nvcc, ncu and a Hopper GPU.
set -euo pipefail
cd "$(dirname "$0")"
programs=$(mktemp -d)
trap 'rm -r "$programs"' EXIT

cycles() {
  ncu --clock-control none --metrics sm__cycles_active.max --csv "$1" |
    awk -F '","' '/sm__cycles_active.max/ { gsub(/[",]/, "", $NF); print int($NF) }' | sort -n | sed -n 3p
}

for source in *.cu; do
  for mended in 0 1; do
    nvcc -O3 -arch=sm_90 -DMENDED=$mended -DLAUNCHES=5 -o "$programs/${source%.cu}$mended" "$source" &
  done
done
wait
echo fault,active_cycles,mended_active_cycles
for source in *.cu; do
  echo "${source%.cu},$(cycles "$programs/${source%.cu}0"),$(cycles "$programs/${source%.cu}1")"
done
