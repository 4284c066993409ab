# Runs this checkout on a cluster that has the dependencies. From the repository's root:
#   ray job submit --runtime-env cluster/runtime_env.yaml jobs/scaleup_arkit.yaml
# Ray shows and logs these values, so credentials belong in the nodes' own environment or role.
working_dir: .
excludes: [/tests, /docs, /benchmarks, /cluster]  # besides what .gitignore lists
env_vars:
  RAY_JOB_STOP_WAIT_TIME_S: "300"  # for a last checkpoint
  # BIP3D_DATA: s3://my-bucket/shards
  # BIP3D_RUNS: s3://my-bucket/runs
  # MLFLOW_TRACKING_URI: http://mlflow.internal:5000
