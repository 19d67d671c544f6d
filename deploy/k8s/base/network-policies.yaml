# Nothing reaches a Yearworm pod but what is listed here or in an overlay.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: yearworm
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/part-of: yearworm}
  policyTypes: [Ingress, Egress]
  egress:
    # DNS, PostgreSQL and PgBouncer, wherever they run.
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
        - {port: 5432, protocol: TCP}
        - {port: 6432, protocol: TCP}
    - to:
        - podSelector:
            matchLabels: {app.kubernetes.io/part-of: yearworm}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: yearworm-game
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: yearworm-game}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: yearworm-load}
      ports: [{port: grpc}]
  egress:
    # The apps' webhooks. Public addresses only.
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
      ports: [{port: 443}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: yearworm-deck
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: yearworm-deck}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: yearworm-game}
      ports: [{port: grpc}, {port: http}]
  egress:
    # The music services, for previews and years. Public addresses only.
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
      ports: [{port: 443}]
