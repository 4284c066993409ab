# The local cluster in containers, published on loopback only. Put three random secrets in cluster/.env
# (RAY_AUTH_TOKEN, AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY), then: docker compose -f cluster/compose.yaml up
name: bip3d

x-s3-keys: &s3-keys
  AWS_ACCESS_KEY_ID: ${AWS_ACCESS_KEY_ID:?set it in cluster/.env}
  AWS_SECRET_ACCESS_KEY: ${AWS_SECRET_ACCESS_KEY:?set it in cluster/.env}

services:
  s3:
    image: chrislusf/seaweedfs:4.18
    command: server -s3 -dir=/data -master.telemetry=false -master.volumeSizeLimitMB=1024 -volume.max=4096
    environment: *s3-keys
    ports: ["127.0.0.1:8333:8333"]
    volumes: ["s3:/data"]

  mlflow:
    build: ..
    command:
      - mlflow
      - server
      - --host=0.0.0.0
      - --allowed-hosts=mlflow:5000,localhost:5000,127.0.0.1:5000
      - --backend-store-uri=sqlite:////home/bip3d/mlflow/mlflow.db
      - --artifacts-destination=/home/bip3d/mlflow/artifacts
    ports: ["127.0.0.1:5000:5000"]
    volumes: ["mlflow:/home/bip3d/mlflow"]

  ray:
    build: ..
    command: ray start --head --block --dashboard-host=0.0.0.0
    depends_on: [s3, mlflow]
    environment:
      <<: *s3-keys
      AWS_ENDPOINT_URL: http://s3:8333
      AWS_DEFAULT_REGION: us-east-1
      BIP3D_DATA: s3://shards
      BIP3D_RUNS: s3://runs
      MLFLOW_TRACKING_URI: http://mlflow:5000
      RAY_AUTH_MODE: token
      RAY_AUTH_TOKEN: ${RAY_AUTH_TOKEN:?set it in cluster/.env}
    ports: ["127.0.0.1:8265:8265"]
    shm_size: 16gb
    # gpus: all  # needs NVIDIA's driver R580 or later
    volumes: ["cache:/home/bip3d/.cache"]

volumes:
  s3:
  mlflow:
  cache:
