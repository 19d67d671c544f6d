# A commit waits for one of two standbys, so a failover loses no acknowledged move.
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: yearworm-db
spec:
  instances: 3
  imageName: ghcr.io/cloudnative-pg/postgresql:18.1-system-trixie
  bootstrap:
    initdb: {database: yearworm, owner: yearworm}
  postgresql:
    synchronous: {method: any, number: 1, dataDurability: required, failoverQuorum: true}
    parameters:
      max_connections: "300"
      shared_buffers: 1GB
    pg_hba:
      - hostnossl all all all reject
  resources:
    requests: {cpu: "2", memory: 4Gi}
    limits: {memory: 4Gi}
  storage: {size: 100Gi}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: yearworm-db
spec:
  podSelector:
    matchLabels: {cnpg.io/cluster: yearworm-db}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - key: app.kubernetes.io/name
                operator: In
                values: [yearworm-game, yearworm-deck, yearworm-backup]
      ports: [{port: 5432}]
    - from:
        - podSelector:
            matchLabels: {cnpg.io/cluster: yearworm-db}
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: cnpg-system}
