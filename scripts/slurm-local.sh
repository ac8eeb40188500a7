#!/bin/bash
# A one-node Slurm to try studies on. It listens on loopback only, runs as the current user, and keeps all its
# state in DIR: the system's services, key and configuration are not used.
#
#   eval "$(scripts/slurm-local.sh start DIR)"    # exports SLURM_CONF, for sbatch, squeue and scontrol
#   scripts/slurm-local.sh stop DIR               # cancels all jobs and ends the daemons
#
#   LOCAL_SLURM_PORT    the controller's port (16817); the node's daemon takes the next
#   LOCAL_SLURM_EXTRA   more lines for slurm.conf, such as MaxArraySize=5
set -euo pipefail
PATH=$PATH:/usr/sbin

die() { echo "slurm-local: $*" >&2; exit 1; }

[ $# -eq 2 ] || die "usage: slurm-local.sh start|stop DIR"
dir=$(realpath -m -- "$2")
[[ $dir =~ ^[A-Za-z0-9_./+-]{1,80}$ ]] || die "DIR must be a plain path of at most 80 characters (it holds sockets)"
export SLURM_CONF=$dir/slurm.conf
# These would hide jobs or the node from the commands below.
unset SLURM_CLUSTERS "${!SQUEUE_@}" "${!SCANCEL_@}" "${!SINFO_@}"

# True while the recorded pid is still that daemon of this cluster.
alive() { [ -s "$dir/$1.pid" ] && grep -qsF -- "$dir/" "/proc/$(<"$dir/$1.pid")/cmdline"; }

# await SECONDS COMMAND...
await() {
  local end=$((SECONDS + $1))
  shift
  until "$@"; do
    ((SECONDS < end)) || return 1
    sleep 0.1
  done
}
gone() { ! alive "$1"; }
drained() { [ -z "$(timeout 5 squeue -h 2>/dev/null)" ]; }
settled() { gone slurmctld || gone slurmd || [ "$(timeout 2 sinfo -h -o %T 2>/dev/null)" = idle ]; }

launch() {
  setsid "$@" </dev/null >"$dir/$1.log" 2>&1 &
  echo $! >"$dir/$1.pid"
}

stop() {
  if alive slurmctld && alive slurmd; then
    timeout 10 scancel --partition=local || true
    await 20 drained || echo "slurm-local: some jobs did not end" >&2
  fi
  for daemon in slurmd slurmctld munged; do
    if alive $daemon; then
      kill "$(<"$dir/$daemon.pid")"
      await 10 gone $daemon || kill -KILL "$(<"$dir/$daemon.pid")"
    fi
    rm -f "$dir/$daemon.pid"
  done
}

fail() {
  tail -n 8 "$dir"/{munged,slurmctld,slurmd}.log >&2 || true
  stop
  die "$*"
}

start() {
  for tool in munged slurmctld slurmd sbatch; do
    command -v $tool >/dev/null || die "install slurmctld slurmd slurm-client munge"
  done
  for daemon in munged slurmctld slurmd; do gone $daemon || die "already running in $dir"; done
  # Slurm listens either on every address or on the one that the host name resolves to.
  getent ahostsv4 "$(hostname)" | awk '$1 !~ /^127\./ { bad = 1 } END { exit bad || !NR }' ||
    die "$(hostname) does not resolve to a loopback address, so Slurm would listen on the network"

  local host user port=${LOCAL_SLURM_PORT:-16817} address hardware
  host=$(hostname -s) user=$(id -un)
  address=$(getent ahostsv4 "$(hostname)" | awk 'NR == 1 { print $1 }')
  hardware=$(slurmd -C | sed -n '1s/^NodeName=[^ ]* //p')

  mkdir -p "$dir"/{state,spool}
  (umask 077 && head -c 128 /dev/urandom >"$dir/munge.key")
  # slurmd always loads a cgroup plugin; the v1 one does nothing until another plugin uses it.
  printf 'CgroupPlugin=cgroup/v1\nCgroupAutomount=no\n' >"$dir/cgroup.conf"
  cat >"$SLURM_CONF" <<CONF
ClusterName=local
SlurmctldHost=$host($address)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$user
SlurmdUser=$user
AuthInfo=socket=$dir/munge.socket
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/state/pid
SlurmdPidFile=$dir/spool/pid
JobCompType=jobcomp/filetxt
JobCompLoc=$dir/jobs.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
MailProg=/bin/true
KillWait=5
${LOCAL_SLURM_EXTRA:-}
NodeName=$host NodeAddr=$address $hardware
PartitionName=local Nodes=ALL Default=YES MaxTime=INFINITE State=UP
CONF

  rm -f "$dir/munge.socket"
  launch munged --foreground --force --key-file="$dir/munge.key" --socket="$dir/munge.socket" \
    --pid-file="$dir/state/munge.pid" --seed-file="$dir/state/munge.seed"
  await 10 test -S "$dir/munge.socket" || fail "munged did not start"
  launch slurmctld -D -c -i -f "$SLURM_CONF"
  launch slurmd -D -c -f "$SLURM_CONF"
  sleep 0.5
  if ! await 60 settled || gone slurmctld || gone slurmd; then
    fail "the node did not come up (is port $port or $((port + 1)) taken?)"
  fi
  echo "export SLURM_CONF=$SLURM_CONF"
}

case $1 in
  start | stop) "$1" ;;
  *) die "usage: slurm-local.sh start|stop DIR" ;;
esac
