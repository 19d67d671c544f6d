# What a real cluster comes with: DNS, and volumes. The API server lets every account do anything.
apiVersion: v1
kind: ConfigMap
metadata: {name: dns, namespace: kube-system}
data:
  # As kubeadm sets them, answers last for 30 seconds.
  Corefile: |
    . {
      kubernetes cluster.local {
        ttl 30
      }
      cache 30
    }
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: dns, namespace: kube-system}
spec:
  selector: {matchLabels: {app: dns}}
  template:
    metadata: {labels: {app: dns}}
    spec:
      containers:
        - name: dns
          image: localhost/coredns:1
          workingDir: /settings
          volumeMounts: [{name: settings, mountPath: /settings}]
      volumes: [{name: settings, configMap: {name: dns}}]
---
apiVersion: v1
kind: Service
metadata: {name: dns, namespace: kube-system}
spec:
  clusterIP: 10.96.0.10
  selector: {app: dns}
  ports: [{port: 53, protocol: UDP}]
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: first}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 2Gi}
  local: {path: /srv/first}
  nodeAffinity:
    required:
      nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: Exists}]}]
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: second}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 200Gi}
  local: {path: /srv/second}
  nodeAffinity:
    required:
      nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: Exists}]}]
