#!/bin/sh
# Usage: slurm-submit.sh FOLDER N [what is under test]
# Submits N shards as a job array, and a job that merges them into FOLDER/all once
# they have ended. Prints the two job numbers. Every node must see FOLDER, this checkout
# and the current folder. sbatch takes a partition or an account from its SBATCH_* variables.
set -eu
ci=$(cd "$(dirname "$0")" && pwd)
count=${2:?give a folder and the number of shards}
mkdir -p "$1"
folder=$(cd "$1" && pwd)
shift 2
# A task that starts after midnight must have the same seed as the rest.
export SEED="${SEED:-$(date +%Y%m%d)}" TIME="${TIME:-1h}"

# The campaign's own time, a tenth more, and ten minutes to start.
minutes=$(echo "$TIME" | awk '{ unit = /ms$/ ? 0.001 : /m$/ ? 60 : /h$/ ? 3600 : /d$/ ? 86400 : 1
  print int($0 * unit * 1.1 / 60) + 10 }')
# The jobs run in the current folder, so that relative paths hold. In the name of a log, % is special.
logs=$(printf %s "$folder" | sed 's/%/%%/g')

array=$(sbatch --parsable --job-name=dissent --array="0-$((count - 1))" --requeue \
  --time="${SBATCH_TIMELIMIT:-$minutes}" --cpus-per-task="${CPUS:-1}" --open-mode=append \
  --output="$logs/shard-%a.log" "$ci/slurm-task.sh" "$ci" "$folder" shard "$count" "$@")
# With several clusters, the name of one follows the number.
array=${array%%;*}
merge=$(sbatch --parsable --job-name=dissent-merge --dependency="afterany:$array" \
  --time="${SBATCH_TIMELIMIT:-$((30 + count))}" --output="$logs/merge.log" \
  "$ci/slurm-task.sh" "$ci" "$folder" merge "$count")
echo "$array ${merge%%;*}"
