# For `ray up`: a head, and up to four nodes of 8 A100s that come and go with demand, so 8 to 32 GPUs.
# First create what aws-account.yaml describes, and replace each CHANGE-ME. Then, from a machine inside the VPC:
#   export RAY_AUTH_MODE=token
#   ray up cluster/aws.yaml && ray dashboard cluster/aws.yaml
#   ray job submit -- jobs/scaleup_arkit.yaml train.device=cuda train.min_workers=8 train.max_workers=32
cluster_name: bip3d
max_workers: 4
idle_timeout_minutes: 10

provider:
  type: aws
  region: us-west-2  # Change AWS_DEFAULT_REGION and the zone with it.
  availability_zone: us-west-2a  # that of the subnet; EFA does not cross zones
  use_internal_ips: true  # AWS gives no public address to an instance with several network cards.

auth:
  ssh_user: ubuntu

docker:
  image: CHANGE-ME/bip3d:0.1.0  # built from the Dockerfile, with EFA_INSTALLER
  container_name: bip3d
  run_options:
    - --ulimit nofile=65536:65536
    - --env RAY_AUTH_MODE=token
    - --env AWS_DEFAULT_REGION=us-west-2
    - --env BIP3D_DATA=s3://CHANGE-ME/shards
    - --env BIP3D_RUNS=s3://CHANGE-ME/runs
    - --env MLFLOW_TRACKING_URI=http://CHANGE-ME:5000
  worker_run_options:  # EFA needs its devices, and to pin memory.
    - --device /dev/infiniband
    - --ulimit memlock=-1:-1

head_node_type: head
available_node_types:
  head:
    resources: {CPU: 0}  # It runs only the driver.
    node_config:
      InstanceType: m6i.4xlarge
      # It needs Docker, NVIDIA's container toolkit, driver R580 or later, and EFA's kernel module.
      ImageId: &image CHANGE-ME-IMAGE
      IamInstanceProfile: {Name: bip3d-head}  # Ray's default role may not give the workers theirs.
      SubnetIds: [&subnet CHANGE-ME-SUBNET]  # a private one, with a route to your registry and to S3
      SecurityGroupIds: &groups [CHANGE-ME-GROUP]  # the output of aws-account.yaml
      BlockDeviceMappings: &disk
        - DeviceName: /dev/sda1
          Ebs: {VolumeSize: 300}
  gpu:
    min_workers: 0
    max_workers: 4
    resources: {CPU: 96, GPU: 8}
    node_config:
      InstanceType: p4d.24xlarge
      ImageId: *image
      IamInstanceProfile: {Name: bip3d-worker}
      # InstanceMarketOptions: {MarketType: spot}
      Placement: {GroupName: CHANGE-ME-PLACEMENT}  # the output of aws-account.yaml
      NetworkInterfaces:  # one for each of the instance's four cards
        - {NetworkCardIndex: 0, DeviceIndex: 0, InterfaceType: efa, SubnetId: *subnet, Groups: *groups}
        - {NetworkCardIndex: 1, DeviceIndex: 1, InterfaceType: efa, SubnetId: *subnet, Groups: *groups}
        - {NetworkCardIndex: 2, DeviceIndex: 1, InterfaceType: efa, SubnetId: *subnet, Groups: *groups}
        - {NetworkCardIndex: 3, DeviceIndex: 1, InterfaceType: efa, SubnetId: *subnet, Groups: *groups}
      BlockDeviceMappings: *disk

setup_commands: []  # The image already has everything.
head_setup_commands: []
head_start_ray_commands:
  - ray stop
  - cd /opt/bip3d && ray start --head --port=6379 --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - ray stop
  - ray start --address=$RAY_HEAD_IP:6379
