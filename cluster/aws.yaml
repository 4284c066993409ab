# For `ray up`: a head, and up to four nodes of 8 A100s that come and go with demand, so 8 to 32 GPUs.
#   ray get-auth-token --generate && export RAY_AUTH_MODE=token
#   ray up cluster/aws.yaml && ray dashboard cluster/aws.yaml
#   ray job submit -- jobs/scaleup_arkit.yaml train.device=cuda train.workers=32    # or 8
# Replace each CHANGE-ME.
cluster_name: bip3d
max_workers: 4
idle_timeout_minutes: 10

provider:
  type: aws
  region: us-west-2

auth:
  ssh_user: ubuntu

docker:
  image: CHANGE-ME/bip3d:0.1.0  # built from the Dockerfile
  container_name: bip3d
  run_options:
    - --ulimit nofile=65536:65536
    - --env RAY_AUTH_MODE=token
    - --env BIP3D_DATA=s3://CHANGE-ME/shards
    - --env BIP3D_RUNS=s3://CHANGE-ME/runs
    - --env MLFLOW_TRACKING_URI=http://CHANGE-ME:5000

file_mounts:
  ~/.ray/auth_token: ~/.ray/auth_token

head_node_type: head
available_node_types:
  head:
    resources: {CPU: 0}  # It runs the driver, which writes the checkpoints.
    node_config:
      InstanceType: m6i.4xlarge
      ImageId: CHANGE-ME  # an image with Docker and NVIDIA's driver, such as the Deep Learning Base AMI
      BlockDeviceMappings: &disk
        - DeviceName: /dev/sda1
          Ebs: {VolumeSize: 300}
  gpu:
    min_workers: 0
    max_workers: 4
    resources: {CPU: 96, GPU: 8}
    node_config:
      InstanceType: p4d.24xlarge
      ImageId: CHANGE-ME
      IamInstanceProfile: {Name: CHANGE-ME}  # may read the shards; Ray gives only the head a role by itself
      BlockDeviceMappings: *disk

setup_commands: []  # The image already has everything.
head_setup_commands: []
head_start_ray_commands:
  - ray stop
  - cd /opt/bip3d && ray start --head --port=6379 --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - ray stop
  - ray start --address=$RAY_HEAD_IP:6379
