#!/bin/sh
# Usage: slurm-submit.sh FOLDER N [what is under test]
# Submits N shards as a job array, and a job that merges them into FOLDER/all once
# they have ended. Prints the two job numbers. Every node must see FOLDER and this
# checkout. sbatch takes a partition or an account from its SBATCH_* variables.
set -eu
ci=$(cd "$(dirname "$0")" && pwd)
count=${2:?give a folder and the number of shards}
mkdir -p "$1"
cd "$1"
shift 2
# A task that starts after midnight must have the same seed as the rest.
export SEED="${SEED:-$(date +%Y%m%d)}"

array=$(sbatch --parsable --job-name=dissent --array="0-$((count - 1))" --requeue \
  --cpus-per-task="${CPUS:-1}" --open-mode=append --output=shard-%a.log \
  "$ci/slurm-task.sh" "$ci" "$count" "$@")
# With several clusters, the name of one follows the number.
array=${array%%;*}
# shellcheck disable=SC2046 # One word for each shard.
merge=$(sbatch --parsable --job-name=dissent-merge --dependency="afterany:$array" \
  --output=merge.log "$ci/slurm-task.sh" "$ci" merge $(seq -f shard-%.0f 0 $((count - 1))))
echo "$array ${merge%%;*}"
