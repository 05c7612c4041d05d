#!/bin/sh
# Usage: slurm.sh SOURCE-FOLDER BUILD-FOLDER
# Starts a Slurm of its own on the loopback interface, runs four shards on two
# planted faults, kills and requeues one, and checks the merge. Exits with 77 to skip.
set -eu
PATH=$PATH:/usr/sbin
for tool in slurmctld slurmd munged sbatch; do
  command -v $tool >/dev/null || { echo "skipped: $tool is not installed" && exit 77; }
done
work=$(mktemp -d)
cd "$work"
chmod 755 .
daemons=
stop() {
  status=$?
  [ $status -eq 0 ] || tail -n 20 ./*.log run/*.log
  timeout 5 scancel --me || true
  # shellcheck disable=SC2086 # One word for each.
  kill $daemons
  wait
  rm -rf "$work"
  exit $status
}
trap stop EXIT

# Usage: await COMMAND...
await() {
  for _ in $(seq 600); do
    "$@" && return
    sleep 0.2
  done
  echo "gave up waiting for: $*"
  return 1
}

host=$(hostname -s) port=$((20000 + $$ % 5000 * 2))
export SLURM_CONF="$work/slurm.conf"
mkdir state spool
cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$work/munge.socket,cred_expire=5
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=ALL Default=YES
END
mungekey --create --keyfile=munge.key
munged --foreground --force --key-file="$work/munge.key" --socket="$work/munge.socket" \
  --pid-file="$work/munge.pid" --seed-file="$work/munge.seed" >munged.log 2>&1 &
daemons=$!
await test -S munge.socket
for daemon in slurmctld slurmd; do
  $daemon -D >$daemon.log 2>&1 &
  daemons="$daemons $!"
done
is_idle() { [ "$(sinfo -h -o %T)" = idle ]; }
await is_idle

mkdir known
export DISSENT="$2/bin/dissent" KNOWN="$work/known" TIME=10m SEED=1
jobs=$("$1/ci/slurm-submit.sh" run 4 --cases 5 --generator peephole --coverage off --optimizer-only \
  --load-pass-plugin="$2/lib/dissent-faults.so" --passes=fault-crash,fault-invalid)
array=${jobs% *}

await test -f run/shard-2/stats.json
scontrol requeue "${array}_2"
has_ended() { [ -z "$(squeue -h)" ]; }
await has_ended

cat run/merge.log
[ "$(grep -c '^Fuzzing LLVM' run/shard-2.log)" -eq 2 ]
# Each bug is in several shards, and once in the merge.
[ "$(find run/shard-?/findings -name finding.json | wc -l)" -gt 2 ]
[ "$(find run/all/findings -name finding.json | wc -l)" -eq 2 ]
grep -q 'failures="2"' run/all/junit.xml
