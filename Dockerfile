# PyTorch's wheels bring CUDA 13 with them. The host needs NVIDIA's container toolkit, and driver R580 or later.
# For AWS's network between GPU nodes, build with: --build-arg EFA_INSTALLER=latest (or a version)
FROM python:3.14-slim-bookworm

# Triton builds a small C launcher on first use. KubeRay's probes need wget, and Ray's launcher rsync and ssh.
# NCCL loads libibverbs to use InfiniBand and RoCE, and without it falls back to TCP.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        gcc ibverbs-providers libc6-dev libibverbs1 openssh-client rsync wget \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 bip3d

# EFA needs AWS's libfabric and its plugin for NCCL. The build fails if NCCL would not find the plugin.
ARG EFA_INSTALLER=""
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
# hadolint ignore=DL3003
RUN if [ -n "$EFA_INSTALLER" ]; then \
        wget -qO- "https://efa-installer.amazonaws.com/aws-efa-installer-$EFA_INSTALLER.tar.gz" | tar -xz -C /tmp \
        && apt-get update \
        && (cd /tmp/aws-efa-installer && ./efa_installer.sh --yes --skip-kmod --skip-limit-conf --no-verify) \
        && rm -rf /tmp/aws-efa-installer /var/lib/apt/lists/* \
        && ldconfig && ldconfig --print-cache | grep libnccl-net; \
    fi

WORKDIR /opt/bip3d
COPY pyproject.toml README.md LICENSE ./
COPY bip3d bip3d
COPY data_shards data_shards
COPY kernels kernels
COPY jobs jobs
# boto3 is for Ray's autoscaler on AWS. The check keeps NVIDIA_REQUIRE_CUDA, below, true of the wheels.
# hadolint ignore=DL3013
RUN pip install --no-cache-dir ".[train]" boto3 \
    && python -c "import torch; assert torch.version.cuda.startswith('13.'), torch.version.cuda"

# Ray's head probes cloud metadata addresses unless this file exists.
RUN echo '{}' > /home/bip3d/ray_bootstrap_config.yaml \
    && install --directory --owner bip3d /opt/bip3d/runs /home/bip3d/{.cache,.ray,mlflow} \
    && chown bip3d /home/bip3d/ray_bootstrap_config.yaml
USER 1000
# Ray's launcher reads HOME from the image, and would otherwise mount the cluster's token under /root.
# It starts NVIDIA's runtime with no options. These variables make that pass on the GPUs, and refuse an old driver.
ENV HOME=/home/bip3d \
    NVIDIA_VISIBLE_DEVICES=all \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    NVIDIA_REQUIRE_CUDA="cuda>=13.0" \
    RAY_USAGE_STATS_ENABLED=0 \
    RAY_USAGE_STATS_REPORT_URL=nowhere \
    RAY_JOB_STOP_WAIT_TIME_S=300 \
    MLFLOW_DISABLE_TELEMETRY=true
CMD ["bip3d", "--help"]
