apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: yearworm
spec:
  # The dashboard and the alerts rely on the job names yearworm-game and yearworm-deck.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {app.kubernetes.io/part-of: yearworm}
  podMetricsEndpoints:
    - {port: metrics, interval: 15s}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: from-prometheus
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/part-of: yearworm}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports: [{port: metrics}]
