#!/bin/bash
# Measures every case of measured.csv on this machine's GPU, and prints the table with new cycles.
# Needs nvcc, and Nsight Compute with access to the counters. Leaves the clocks as they are.
# Usage: measure.sh [CASES.csv] > NEW.csv
set -euo pipefail

here=$(dirname "$0")
cases=${1:-$here/measured.csv}
repeats=5
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

nvcc -std=c++20 -O3 -arch=native --expt-relaxed-constexpr "$here/src/main.cu" -lcuda -o "$work/micro"
tail -n +2 "$cases" | cut -d, -f1-4 >"$work/rows"
ncu --profile-from-start off --clock-control none --cache-control none --metrics sm__cycles_active.max \
  --csv --print-units base --log-file "$work/log" "$work/micro" "$repeats" <"$work/rows" >&2

# The value is the last field of a launch's line, quoted and with thousands separators.
awk -F'"' '/sm__cycles_active.max/ { gsub(",", "", $(NF - 1)); print int(n / repeats), $(NF - 1) + 0; n++ }' \
  repeats="$repeats" "$work/log" | sort -n -k1,1 -k2,2 >"$work/launches"
if (($(wc -l <"$work/launches") != repeats * $(wc -l <"$work/rows"))); then
  echo "measure.sh: the profiler did not count every launch" >&2
  exit 1
fi

echo family,case,kernel,settings,cycles
awk 'NR % repeats == (repeats + 1) / 2 { print $2 }' repeats="$repeats" "$work/launches" | paste -d, "$work/rows" -
