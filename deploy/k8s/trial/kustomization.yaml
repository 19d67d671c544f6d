# Yearworm with a PostgreSQL of its own, small enough for a laptop's cluster. ./up applies it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: yearworm
resources:
  - ../base
  - postgres.yaml
patches:
  - target: {kind: Deployment}
    patch: |-
      - op: replace
        path: /spec/template/spec/containers/0/resources/requests
        value: {cpu: 200m, memory: 256Mi}
  - target: {kind: HorizontalPodAutoscaler}
    patch: |-
      - {op: replace, path: /spec/minReplicas, value: 2}
      - {op: replace, path: /spec/maxReplicas, value: 3}
