# The production overlay on a PostgreSQL that you provide, in place of CloudNativePG. The Secret
# needs database-url and database-ca; behind a pooler, database-pooled and database-listen-url too.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: yearworm
resources:
  - ../production
patches:
  - path: use-database.yaml
    target: {kind: Deployment, name: yearworm-(game|deck)}
  - target: {kind: Deployment, name: yearworm-game}
    patch: |-
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value:
          name: YEARWORM_DATABASE_LISTEN_URL
          valueFrom: {secretKeyRef: {name: yearworm, key: database-listen-url, optional: true}}
  - target: {kind: CronJob}
    patch: |-
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: any}
      spec:
        jobTemplate:
          spec:
            template:
              spec:
                containers:
                  - name: backup
                    env:
                      - name: DATABASE_URL
                        valueFrom: {secretKeyRef: {name: yearworm, key: database-url}}
                volumes:
                  - name: database-ca
                    secret: {secretName: yearworm, items: [{key: database-ca, path: ca.crt}]}
  # CloudNativePG's Cluster, and the network policy for its pods.
  - target: {name: yearworm-db}
    patch: |-
      $patch: delete
      apiVersion: any/v1
      kind: Any
      metadata: {name: yearworm-db}
