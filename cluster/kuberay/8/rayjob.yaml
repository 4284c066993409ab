# The scale-up recipe on one node of 8 GPUs. It needs a KubeRay with token authentication for jobs, and a secret:
#   kubectl create secret generic bip3d --from-env-file=.env
# which holds BIP3D_DATA, BIP3D_RUNS, MLFLOW_TRACKING_URI, and AWS's variables unless the pods have a role.
#   kubectl apply -k cluster/kuberay/8    # or cluster/kuberay/32
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: bip3d-scaleup
spec:
  # The folder is fixed, so that a retry on a new cluster resumes the run. Change it for a new run.
  entrypoint: >-
    jobs/scaleup_arkit.yaml 'output=${oc.env:BIP3D_RUNS}/scaleup' train.resume=true train.device=cuda train.workers=8
  backoffLimit: 3
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: 2.61.0
    authOptions:
      mode: token
    headGroupSpec:
      rayStartParams: {num-cpus: "0"}
      template:
        spec:
          terminationGracePeriodSeconds: 300
          containers:
            - name: head
              image: bip3d
              env:  # The image asks for all GPUs, which a pod that reserved none must not get.
                - {name: NVIDIA_VISIBLE_DEVICES, value: void}
              envFrom:
                - secretRef: {name: bip3d}
              resources:
                requests: {cpu: "4", memory: 32Gi}
                limits: {memory: 32Gi}
    workerGroupSpecs:
      - groupName: gpu
        replicas: 1
        minReplicas: 1
        maxReplicas: 4
        rayStartParams: {}
        template:
          spec:
            terminationGracePeriodSeconds: 300
            containers:
              - name: worker
                image: bip3d
                env:  # A pod that is told to go waits this long for training to save a checkpoint and leave it.
                  - {name: RAY_GRACEFUL_SHUTDOWN_DRAIN_TIMEOUT_S, value: "280"}
                envFrom:
                  - secretRef: {name: bip3d}
                # With several nodes, also ask for your cluster's RDMA devices, or NCCL falls back to TCP. Their name
                # is the device plugin's, such as vpc.amazonaws.com/efa: "4". `bip3d doctor` measures the result.
                resources:
                  requests: {cpu: "48", memory: 256Gi, nvidia.com/gpu: "8"}
                  limits: {cpu: "48", memory: 256Gi, nvidia.com/gpu: "8"}
