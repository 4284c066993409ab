apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [rayjob.yaml]
images:
  - name: bip3d
    newName: registry.example.com/bip3d  # yours, built from the Dockerfile
    newTag: 0.1.0
