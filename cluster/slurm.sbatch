#!/bin/bash
# Runs any `bip3d` command on a Ray cluster made of the job's nodes. With the environment activated:
#   sbatch --nodes=4 cluster/slurm.sbatch doctor --config jobs/scaleup_arkit.yaml
#   sbatch --nodes=4 cluster/slurm.sbatch train --config jobs/scaleup_arkit.yaml
# Options given to sbatch replace those below.
#SBATCH --job-name=bip3d
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=8
#SBATCH --cpus-per-task=48
#SBATCH --mem=256G
#SBATCH --time=4:00:00
#SBATCH --signal=B:USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

BIP3D_HEAD=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | sed -n 1p)
RAY_AUTH_TOKEN=$(python -c 'import secrets; print(secrets.token_hex(32))')
export BIP3D_HEAD RAY_AUTH_TOKEN

# USR1 warns of the time limit. A command that can resume is then stopped, and queued again; any other runs on.
# After a preemption or a node's failure, Slurm requeues the job itself. After scancel, nothing does.
warned=false
case "${1:-}" in
  train | ablate | shard | label) trap 'warned=true; scancel --signal=TERM "$SLURM_JOB_ID"' USR1 ;;
  *) trap : USR1 ;;
esac
trap : TERM  # This shell must outlive the step, which is saving a checkpoint.

srun --export=ALL --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit=0 --wait=20 --unbuffered \
  python -m bip3d.slurm "$@" &
step=$!
while kill -0 "$step" 2> /dev/null; do wait "$step" || true; done  # A signal interrupts `wait`.
wait "$step" && exit 0 || code=$?

if $warned; then
  echo "The time limit is near, so job $SLURM_JOB_ID is queued again."
  scontrol requeue "$SLURM_JOB_ID"
fi
exit "$code"
