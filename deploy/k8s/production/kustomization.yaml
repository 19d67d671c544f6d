# Needs the operators of CloudNativePG, cert-manager and Prometheus, and Traefik 3 with
# ../traefik-values.yaml.
# Change the image, the clips' URL and the Prometheus release here, and the host name and issuer in
# ingress.yaml.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: yearworm
resources:
  - ../base
  - database.yaml
  - backups.yaml
  - ingress.yaml
  - router.yaml
  - scraping.yaml
  - alerts.yaml
configMapGenerator:
  - {name: yearworm-router, files: [haproxy.cfg=router.cfg]}
  - {name: yearworm-backup, files: [rotate-backups, with-database]}
patches:
  - path: backup-pod.yaml
    target: {kind: CronJob}
  - path: use-database.yaml
    target: {kind: Deployment, name: yearworm-(game|deck)}
  # Rate limits go by the address that Traefik saw, rather than by Traefik's own.
  - target: {kind: Deployment, name: yearworm-game}
    patch: |-
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: YEARWORM_ADDRESS_HEADER, value: x-real-ip}
  # Where the QR codes of clips lead: the host name of ingress.yaml.
  - target: {kind: Deployment, name: yearworm-deck}
    patch: |-
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: YEARWORM_CLIP_URL, value: "https://yearworm.example.com"}
  # kube-prometheus-stack ignores monitors and rules that lack the name of its Helm release.
  - target: {group: monitoring.coreos.com}
    patch: |-
      - op: add
        path: /metadata/labels
        value: {release: kube-prometheus-stack}
images:
  - name: yearworm
    newName: registry.example.com/yearworm
