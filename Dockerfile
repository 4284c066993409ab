# PyTorch's wheels bring CUDA with them; the host needs only NVIDIA's driver and container toolkit.
FROM python:3.11-slim-bookworm

# Triton builds a small C launcher on first use. KubeRay's probes need wget, and Ray's launcher rsync and ssh.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends gcc libc6-dev openssh-client rsync wget \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 bip3d

WORKDIR /opt/bip3d
COPY pyproject.toml README.md LICENSE ./
COPY bip3d bip3d
COPY data_shards data_shards
COPY kernels kernels
COPY jobs jobs
# boto3 is for Ray's autoscaler on AWS.
# hadolint ignore=DL3013
RUN pip install --no-cache-dir . boto3

# Ray's head probes cloud metadata addresses unless this file exists.
RUN echo '{}' > /home/bip3d/ray_bootstrap_config.yaml \
    && install --directory --owner bip3d /opt/bip3d/runs /home/bip3d/.cache /home/bip3d/mlflow \
    && chown bip3d /home/bip3d/ray_bootstrap_config.yaml
USER 1000
ENV RAY_USAGE_STATS_ENABLED=0 \
    RAY_USAGE_STATS_REPORT_URL=nowhere \
    RAY_JOB_STOP_WAIT_TIME_S=300 \
    MLFLOW_DISABLE_TELEMETRY=true
CMD ["bip3d", "--help"]
