# Needs the operators of CloudNativePG, cert-manager and Prometheus, and Traefik 3.
# Change the image here, and the host name and issuer in ingress.yaml.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: yearworm
resources:
  - ../base
  - database.yaml
  - ingress.yaml
  - scraping.yaml
  - alerts.yaml
patches:
  - path: use-database.yaml
    target: {kind: Deployment}
images:
  - name: yearworm
    newName: registry.example.com/yearworm
