#!/usr/bin/env bash
# The scripts of slurm/ on a private Slurm. Each result must equal a local run's byte for byte.
# The cases run side by side, each in its own folder, as most of their time is spent waiting for Slurm.
# Usage: test_scripts.sh WARPFARM [CASE]... Status 77 means skipped.
# shellcheck disable=SC2317 # the cases are called by name
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/slurm/cluster.sh
source "$root/tests/slurm/cluster.sh"
warpfarm=$(readlink -f "$1")
export WARPFARM=$warpfarm
submit=$root/slurm/submit

for program in slurmctld slurmd sbatch munged /usr/bin/python3; do
  command -v "$program" >/dev/null || { echo "skipped: $program is not installed" && exit 77; }
done
id -un >/dev/null || { echo "skipped: Slurm needs a user with a name" && exit 77; }

folder=$(mktemp -d /tmp/warpfarm-slurm-XXXXXX) # short, as it holds sockets
finish() {
  cluster_stop
  rm -rf "$folder"
}
trap finish EXIT
trap 'exit 1' INT TERM

small=(--workload chain --workload chase --set length=64 --set ilp=1..4 --set schedulers=2..4)
endless=(--workload chain --set length=1000000000 --set blocks=1000000) # so a signal cannot come too late
half_endless=(--workload chain --set warps=32 --set 'length=8,1000000000')

fail() { echo "failed: $*" >&2 && exit 1; }
expect_in() { grep -qF -- "$2" "$1" || fail "$1 does not say '$2'"; }
job_has() { [[ $(scontrol show job "$1") == *"$2"* ]]; }
has_ended() { [[ -z $(squeue --noheader --jobs="$1") ]]; }
has_begun() { grep -qs 'in the journal' "$2.log" || has_ended "$1"; }
has_rows() { [[ $("$warpfarm" status "$1" --count 2>/dev/null) == [1-9]* ]]; }
is_requeued() { job_has "$1" JobState=PENDING && job_has "$1" Restarts=1; }
is_requeued_or_over() { is_requeued "$1" || has_ended "$1"; }

# expect_status JOB STATUS
expect_status() {
  wait_for 120 has_ended "$1" || fail "job $1 does not end"
  job_has "$1" "ExitCode=$2:0" || fail "job $1 did not end with status $2"
}

# expect_local OUT.h5 ARGUMENT...
expect_local() {
  "$warpfarm" run "${@:2}" -o local.h5 || (($? == 3))
  cmp local.h5 "$1"
}

# Slurm lets a requeued job wait for two minutes. A node refuses one that is back in the second in which it was ended.
restart() { scontrol update "JobId=$1" StartTime=now+2; }

# begin OUT.h5 COMMAND...: prints the number of the job that the command queues, once its ranks run.
# On a busy host, about one start in 200 crashes in MPI_Init: Open MPI's TCP transport calls a handler that is not set.
begin() {
  local id
  for _ in 1 2 3; do
    id=$("${@:2}")
    wait_for 120 has_begun "$id" "$1" || break
    [[ -e $1.log ]] && echo "$id" && return
  done
  fail "the job for $1 does not start"
}

sweep() { sbatch --parsable --nodes=2 --cpus-per-task=2 "$root/slurm/sweep.sbatch" "$@"; }

# Lays out an installation in ./prefix.
install_here() {
  mkdir -p prefix/{bin,share/warpfarm}
  cp -r "$root/slurm" prefix/share/warpfarm
  ln -s "$warpfarm" prefix/bin/warpfarm
  ln -s ../share/warpfarm/slurm/submit prefix/bin/linked-submit
  unset WARPFARM
}

case_sweep() {
  local job=("${small[@]}" --workload "$root/driver/probe/twins/copy.wfk") id
  install_here
  id=$(begin out.h5 sbatch --parsable --nodes=2 prefix/share/warpfarm/slurm/sweep.sbatch "${job[@]}" -o out.h5)
  expect_status "$id" 0
  expect_local out.h5 "${job[@]}"
  expect_in out.h5.log ': 2 ranks'
}

case_cuda_source() {
  local job=(--workload "$folder/fill.cu" -D TRIPS=1..4 --set 'sms=1,2') variables id
  mapfile -t variables < <(/usr/bin/python3 -B "$root/tests/e2e/mock_toolkit.py")
  export "${variables[@]}" WARPFARM_CACHE="$folder/captures"
  mv fill.cu "$folder" # nvcc takes no path with a $
  id=$(begin out.h5 "$submit" "${job[@]}" -o out.h5 -- --nodes=2)
  expect_status "$id" 0
  expect_local out.h5 "${job[@]}"
  expect_in out.h5.log ': 2 ranks'
  [[ $(wc -l <toolkit/compiled) == 4 && $(wc -l <toolkit/run) == 4 ]] || fail "each variant should be made once"
}

case_sweep_stops() {
  local id
  id=$(begin out.h5 sweep "${endless[@]}" -o out.h5)
  scancel --signal=USR1 "$id"
  expect_status "$id" 75
  expect_in "warpfarm-$id.log" 'submit the same line again'
  [[ -d out.h5.journal && ! -e out.h5 ]] || fail "a stopped job should leave a journal and no result"
}

case_dead_rank() {
  local id
  # shellcheck disable=SC2016 # for the script to expand
  printf '#!/bin/bash\n[[ $SLURM_PROCID == 1 ]] || exit 9\nexec %q "$@"\n' "$warpfarm" >half-dead
  chmod +x half-dead
  id=$(SLURM_WAIT=1 WARPFARM=$PWD/half-dead sweep "${small[@]}" -o never.h5)
  wait_for 120 has_ended "$id" || fail "a job waits for a rank that died before MPI started"
  job_has "$id" JobState=FAILED || fail "a job with a dead rank did not fail"
}

case_srun_without_pmix() {
  local plugin status
  for plugin in none pmi2; do
    status=0
    srun --mpi="$plugin" --ntasks=3 "$warpfarm" run "${small[@]}" -o out.h5 2>said.log || status=$?
    [[ $status == 2 && $(grep -c 'srun --mpi=pmix' said.log) == 1 && ! -e out.h5.log ]] || fail "--mpi=$plugin ran"
  done
  [[ $(srun --ntasks=3 "$warpfarm" list archs) == "$("$warpfarm" list archs)" ]] || fail "'list' did not run once"
}

case_submit() {
  local file=$'a "job" $HOME `id`.yaml' out=$'it\'s $(out) *.h5' id
  mkdir 'back\slash' && cd 'back\slash'
  install_here
  printf 'workloads: chain\nsweep: {ilp: 1..8}\n' >"$file"
  id=$(begin "$out" prefix/bin/linked-submit "$file" -o "$out" --set length=8 -- \
    --nodes=2 --ntasks=3 --cpus-per-task=1 --job-name='my sweep' --chdir=prefix)
  expect_status "$id" 0
  expect_local "$out" "$file" --set length=8
  expect_in "$out.log" ': 3 ranks, 1 thread'
  job_has "$id" 'JobName=my sweep' || fail "sbatch did not get the user's options"
  [[ -z $(prefix/bin/linked-submit "$file" -o "$out" --set length=8) ]] || fail "a finished job was queued again"
}

# The job must not take the enclosing one's task count, nor its MPI.
case_submit_from_a_job() {
  local id
  id=$(begin two.h5 salloc --quiet --ntasks=1 "$submit" "${small[@]}" -o two.h5 -- --nodes=2)
  expect_status "$id" 0
  expect_in two.h5.log ': 2 ranks'
  expect_in two.h5.log "Slurm job $id"
  ! grep 'uses only' two.h5.log || fail "a job that uses all that it has is told otherwise"
  salloc --quiet --nodes=2 "$warpfarm" run "${small[@]}" -o idle.h5
  expect_in idle.h5.log 'uses only 1 of the 2 nodes'
  id=$(begin one.h5 srun --mpi=pmix --ntasks=1 --cpus-per-task=3 "$submit" "${small[@]}" -o one.h5)
  expect_status "$id" 0
  expect_local one.h5 "${small[@]}"
}

# type_into_shell LINE SRUN_OPTION...: as a person does in an interactive shell.
type_into_shell() {
  /usr/bin/python3 "$root/tests/slurm/type_line.py" "$1" srun "${@:2}" --pty bash --norc --noprofile >>terminal.log
}

case_interactive_shell() {
  local run="${warpfarm@Q} run ${small[*]}" plugin tasks name
  for plugin in pmix none; do
    for tasks in 1 4; do
      name=$plugin-$tasks
      type_into_shell "$run -o $name-a.h5 && said=\$($run -o $name-b.h5)" --mpi="$plugin" --ntasks="$tasks" ||
        fail "two runs in a shell of $tasks tasks under --mpi=$plugin did not both succeed"
      expect_in "$name-b.h5.log" ': 1 rank'
    done
  done
  expect_local pmix-4-b.h5 "${small[@]}"
  # What srun itself starts is still a rank, with a terminal or from such a shell.
  type_into_shell "srun --overlap --mpi=none --ntasks=2 $run -o no.h5; ((\$? == 2))" --mpi=pmix --ntasks=2 ||
    fail "a step without MPI took the shell's PMIx for its own"
  type_into_shell "srun --overlap --mpi=pmix --ntasks=2 sh -c '\"\$@\"; true' sh $run -o step.h5" --ntasks=2
  expect_in step.h5.log ': 2 ranks'
}

# refuse TEXT ARGUMENT...
refuse() {
  local status=0
  "$submit" "${@:2}" >queued.log 2>said.log || status=$?
  [[ $status == 2 && ! -s queued.log ]] || fail "'${*:2}' was not refused"
  expect_in said.log "$1"
}

case_refusals() {
  echo notes >other.h5
  refuse usage "${small[@]}"
  refuse "did you mean 'sms'" "${small[@]}" --set smss=1 -o out.h5
  refuse 'not a warpfarm result' "${small[@]}" -o=other.h5
  refuse 'cannot write in' "${small[@]}" -o missing/out.h5
  refuse 'number of shards' "${small[@]}" -o out.h5 --array 0
  refuse 'put --array N before' "${small[@]}" -o out.h5 -- --array=0-3
  refuse 'at each requeue' "${small[@]}" -o out.h5 --force
  echo '{workloads: chain, sweep: {sms: 1..9}, search: {min: time_us, budget: 4}}' >search.yaml
  refuse 'shards cannot search' search.yaml -o out.h5 --array 2
  "$warpfarm" run "${endless[@]}" -o stopped.h5 --stop-after 0 || (($? == 75))
  refuse 'another job' "${small[@]}" -o stopped.h5
  mkdir array.h5.shards
  "$warpfarm" run "${endless[@]}" --shard 0/2 -o array.h5.shards/0-of-2.h5 --stop-after 0 || (($? == 75))
  refuse 'another job' "${small[@]}" -o array.h5 --array 2%1
}

# requeue_once ARGUMENT...: if the job is over before the signal comes, as on a faster machine, a longer one is tried.
requeue_once() {
  local job length id
  for length in 50000 200000 800000 3200000; do
    job=("$@" --workload chain --set warps=16 --set "length=$length..$((length + 39))")
    id=$(begin "$length.h5" "$submit" "${job[@]}" -o "$length.h5" -- --ntasks=2)
    wait_for 120 has_rows "$length.h5"
    scancel --quiet --signal=USR1 "$id" || true
    wait_for 120 is_requeued_or_over "$id"
    if is_requeued "$id"; then break; fi
  done
  restart "$id"
  expect_status "$id" 0
  expect_in "warpfarm-$id.log" 'goes back into the queue'
  expect_in "warpfarm-$id.log" 'resuming'
  expect_local "$length.h5" "${job[@]}"
}

case_requeue() { requeue_once; }

case_search_requeues() {
  echo '{sweep: {schedulers: 1..4}, search: {min: [time_us, area_mm2], budget: 32}}' >search.yaml
  requeue_once search.yaml
}

# begin_ranks SILENCE_SECONDS ARGUMENT...: prints the number of a job of two nodes, once it has rows.
# The file run-N then holds the process of rank N.
begin_ranks() {
  # shellcheck disable=SC2016 # for the script to expand
  printf '#!/bin/bash\necho $$ >"$1-${SLURM_PROCID:-}"\nexec %q "$@"\n' "$warpfarm" >noted
  chmod +x noted
  WARPFARM=./noted WARPFARM_SILENCE_SECONDS=$1 begin out.h5 "$submit" "${@:2}" -o out.h5 -- --nodes=2
  wait_for 120 has_rows out.h5
}

# expect_requeue JOB TEXT
expect_requeue() {
  wait_for 120 is_requeued_or_over "$1"
  is_requeued "$1" || fail "job $1 was not requeued"
  scancel "$1"
  expect_in "warpfarm-$1.log" "$2"
}

case_silent_rank() {
  local job=(--workload chain --set warps=16 --set length=50000..50079) id
  id=$(begin_ranks 4 "${job[@]}")
  kill -STOP "$(<run-1)"
  expect_status "$id" 0
  expect_in "warpfarm-$id.log" 'rank 1 on'
  expect_local out.h5 "${job[@]}"
}

case_silent_rank_0() {
  local id
  id=$(begin_ranks 4 "${half_endless[@]}")
  kill -STOP "$(<run-0)"
  expect_requeue "$id" 'rank 0 has been silent'
}

# The signal does not come from Slurm, which would also wake the frozen rank.
case_stop_with_a_silent_rank() {
  local id
  id=$(begin_ranks 1000 "${half_endless[@]}")
  kill -STOP "$(<run-1)"
  kill -USR1 "$(<run-0)"
  expect_requeue "$id" 'stopped with 1 of 2 points done'
}

case_stop_with_a_hung_worker() {
  local id said
  id=$(begin_ranks 4 "${half_endless[@]}")
  read -r said < <(/usr/bin/python3 -B "$root/tests/e2e/hang_worker.py" "$(<run-1)")
  [[ $said != 'not allowed' ]] || { echo "skipped: ptrace is not allowed" >&3 && scancel "$id" && return; }
  kill -USR1 "$(<run-0)"
  expect_requeue "$id" 'stopped; run the same command again'
}

case_no_progress() {
  local id
  mkdir 100%j && cd 100%j
  id=$(begin out.h5 "$submit" "${endless[@]}" -o out.h5)
  scancel --signal=USR1 "$id"
  expect_status "$id" 75
  expect_in "warpfarm-$id.log" 'finished no point'
}

# Some rows fail, and the first run of the last task claims to have been stopped.
case_array() {
  local job=("${small[@]}" --set "max_cycles=10,1000000") merge array
  cat >stops-once <<SCRIPT
#!/bin/bash
[[ \$1-\${SLURM_ARRAY_TASK_ID:-}-\${SLURM_RESTART_COUNT:-} == run-2- ]] || exec ${warpfarm@Q} "\$@"
${warpfarm@Q} "\$@"
exit 75
SCRIPT
  chmod +x stops-once
  merge=$(WARPFARM=./stops-once "$submit" "${job[@]}" -o 'an out.h5' --array 3%2 -- --cpus-per-task=2 2>said.log)
  array=$(sed -n 's/^submit: the array \([0-9]*\) .*/\1/p' said.log)
  wait_for 120 is_requeued "${array}_2" || fail "the stopped task was not requeued"
  wait_for 120 has_ended "${array}_0,${array}_1"
  "$warpfarm" status 'an out.h5' >status.log
  expect_in status.log '30 of 30 done (100%): 15 ok, 0 infeasible, 15 failed'
  expect_in status.log '3 of 3 finished'
  job_has "$merge" Reason=Dependency || fail "the merge does not wait for a requeued task"
  restart "${array}_2"
  expect_status "$merge" 3
  expect_local 'an out.h5' "${job[@]}"
  job_has "${array}_0" Restarts=0 || fail "a task requeued the whole array"
  [[ ! -e 'an out.h5.shards' ]] || fail "the shards are still there"
}

cases=("${@:2}")
((${#cases[@]})) || mapfile -t cases < <(compgen -A function case_ | cut -d_ -f2-)
cluster_start "$folder" || { tail -n 20 "$folder"/*.log && fail "the private Slurm does not start"; }
declare -A pids
for name in "${cases[@]}"; do
  mkdir "$folder/$name's \$work"
  (
    cd "$folder/$name's \$work"
    "case_$name" 3>&1 >case.log 2>&1
  ) &
  pids[$name]=$!
done
failed=0
for name in "${cases[@]}"; do
  if wait "${pids[$name]}"; then echo "ok: $name" && continue; fi
  echo "FAILED: $name" && failed=1
  find "$folder/$name's \$work" -name '*.log' -exec tail -v -n 20 {} +
done
if ((failed)); then tail -n 100 "$folder"/{controller,n1,n2}.log; fi
exit "$failed"
