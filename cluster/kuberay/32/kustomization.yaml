# The same job on four nodes, which goes on while at least one is left. It resumes the same run, if that exists.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../8]
patches:
  - target: {kind: RayJob}
    patch: |-
      - op: replace
        path: /spec/rayClusterSpec/workerGroupSpecs/0/replicas
        value: 4
      - op: replace
        path: /spec/entrypoint
        value: >-
          jobs/scaleup_arkit.yaml 'output=${oc.env:BIP3D_RUNS}/scaleup' train.resume=true
          train.device=cuda train.min_workers=8 train.max_workers=32
