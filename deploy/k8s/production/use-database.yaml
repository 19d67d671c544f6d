# Connects by TLS, with the credentials and the authority that CloudNativePG makes.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: service
          env:
            - name: YEARWORM_DATABASE_URL
              valueFrom: {secretKeyRef: {name: yearworm-db-app, key: uri}}
            - {name: PGSSLMODE, value: verify-full}
            - {name: PGSSLROOTCERT, value: /etc/database/ca.crt}
          volumeMounts:
            - {name: database-ca, mountPath: /etc/database, readOnly: true}
      volumes:
        - name: database-ca
          secret:
            secretName: yearworm-db-ca
            items: [{key: ca.crt, path: ca.crt}]
