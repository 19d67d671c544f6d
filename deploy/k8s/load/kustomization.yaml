# A load run against either overlay. Give it the same image.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: yearworm
resources:
  - job.yaml
images:
  - name: yearworm
    newName: yearworm
