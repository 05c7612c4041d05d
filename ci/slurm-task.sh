#!/bin/sh
# The batch script of slurm-submit.sh. Slurm runs a copy of it, so it is told where
# the other scripts are.
set -eu
ci=$1 job=$2
shift 2
[ "$job" != merge ] || exec "$ci/collect.sh" saved all "$@"
exec "$ci/shard.sh" saved "shard-$SLURM_ARRAY_TASK_ID" "$SLURM_ARRAY_TASK_ID/$job" \
  --jobs "$SLURM_CPUS_PER_TASK" "$@"
