# shellcheck shell=bash
# A private Slurm of two nodes on loopback, for any user. It has its own folder, ports and MUNGE key, so it neither
# sees a real cluster nor takes orders from the machine's other users. The daemons are children of the caller.

PATH=$PATH:/usr/sbin
cluster_pids=()

# wait_for SECONDS COMMAND...
wait_for() {
  local deadline=$((SECONDS + $1))
  until "${@:2}"; do
    ((SECONDS < deadline)) || return 1
    sleep 0.25
  done
}

free_ports() {
  /usr/bin/python3 -c '
import socket
sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(3)]
print(*(each.getsockname()[1] for each in sockets))'
}

write_slurm_conf() {
  local home=$1 ports
  read -ra ports < <(free_ports)
  cat >"$home/slurm.conf" <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=${ports[0]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$home/munge.socket
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/%n
TmpFS=$home/%n
SlurmctldPidFile=$home/controller.pid
SlurmdPidFile=$home/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
KillWait=5
NodeName=n1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=${ports[1]} CPUs=16
NodeName=n2 NodeHostname=localhost NodeAddr=127.0.0.1 Port=${ports[2]} CPUs=16
PartitionName=all Nodes=n1,n2 Default=YES State=UP
CONF
}

# start_daemon LOG COMMAND...
start_daemon() {
  "${@:2}" >"$1" 2>&1 &
  cluster_pids=($! "${cluster_pids[@]}")
}

nodes_are_idle() { [[ $(sinfo --noheader --states=idle --format=%D 2>/dev/null) == 2 ]]; }
a_daemon_ended() { (($(jobs -rp | wc -l) < ${#cluster_pids[@]})); }
start_is_decided() { a_daemon_ended || nodes_are_idle; }
queue_is_empty() { [[ -z $(squeue --noheader 2>/dev/null) ]]; }

# cluster_start FOLDER
cluster_start() {
  local home=$1 node
  unset "${!SLURM_@}" "${!SBATCH_@}" "${!SRUN_@}" "${!SINFO_@}" "${!SQUEUE_@}" "${!SCANCEL_@}"
  export SLURM_CONF=$home/slurm.conf
  # Two nodes with one host name would collide in Open MPI's shared memory.
  export OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_pml=ob1
  mkdir -p "$home"/{state,n1,n2}
  write_slurm_conf "$home"
  # Nothing here uses cgroups, but slurmd loads a plugin anyway. That for v2 wants systemd; that for v1 wants nothing.
  echo CgroupPlugin=cgroup/v1 >"$home/cgroup.conf"
  (umask 077 && head -c 128 /dev/urandom >"$home/munge.key")
  # --force, as munged would otherwise insist on a socket that every user can reach.
  start_daemon "$home/munge.log" munged --foreground --force --key-file="$home/munge.key" \
    --socket="$home/munge.socket" --pid-file="$home/munge.pid" --seed-file="$home/munge.seed"
  wait_for 30 test -S "$home/munge.socket" || return
  start_daemon "$home/controller.log" slurmctld -D -c
  for node in n1 n2; do start_daemon "$home/$node.log" slurmd -D -N "$node"; done
  wait_for 60 start_is_decided && nodes_are_idle
}

cluster_stop() {
  local pid
  ((${#cluster_pids[@]})) || return 0
  scancel --quiet --partition=all 2>/dev/null || true
  wait_for 20 queue_is_empty || true
  for pid in "${cluster_pids[@]}"; do
    kill "$pid" 2>/dev/null || true
    wait "$pid" || true
  done
}
