#!/bin/sh
# The batch script of slurm-submit.sh. Slurm runs a copy of it, so it is told where
# the other scripts are.
set -eu
ci=$1 folder=$2 job=$3 count=$4
shift 4
if [ "$job" = shard ]; then
  exec "$ci/shard.sh" "$folder/saved" "$folder/shard-$SLURM_ARRAY_TASK_ID" "$SLURM_ARRAY_TASK_ID/$count" \
    --jobs "$SLURM_CPUS_PER_TASK" "$@"
fi
for number in $(seq 0 $((count - 1))); do
  set -- "$@" "$folder/shard-$number"
done
exec "$ci/collect.sh" "$folder/saved" "$folder/all" "$@"
