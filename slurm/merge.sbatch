#!/usr/bin/env bash
# Joins the shards of an array, and removes them once the result is whole. `submit` queues it, with these arguments:
#
#   WARPFARM OUT.h5 SHARDS
#
#SBATCH --job-name=warpfarm-merge
#SBATCH --open-mode=append
#SBATCH --time=1:00:00
set -euo pipefail
warpfarm=$1 out=$2 shards=$3

cd "$out.shards"
status=0
"$warpfarm" merge -o "$out" ./*-of-"$shards".h5 || status=$?
if ((status == 0 || status == 3)); then # 3 is done, with failed rows
  rm -f ./*-of-"$shards".h5 ./*-of-"$shards".h5.log
  rmdir --ignore-fail-on-non-empty "$out.shards"
fi
exit "$status"
