# What the backup and the restore have in common.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: any
spec:
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            app.kubernetes.io/name: yearworm-backup
            app.kubernetes.io/part-of: yearworm
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 26
            fsGroup: 26
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: backup
              # pg_dump must not be older than the server.
              image: ghcr.io/cloudnative-pg/postgresql:18.1-system-trixie
              command: [bash, /scripts/with-database]
              env:
                - name: DATABASE_URL
                  valueFrom: {secretKeyRef: {name: yearworm-db-app, key: uri}}
                - name: DIRECT_URL
                  valueFrom: {secretKeyRef: {name: yearworm, key: database-listen-url, optional: true}}
                - {name: PGSSLMODE, value: verify-full}
                - {name: PGSSLROOTCERT, value: /etc/database/ca.crt}
                - {name: YEARWORM_BACKUPS_KEPT, value: "14"}
              volumeMounts:
                - {name: database-ca, mountPath: /etc/database, readOnly: true}
                - {name: backups, mountPath: /backups}
                - {name: scripts, mountPath: /scripts, readOnly: true}
              resources:
                requests: {cpu: 100m, memory: 128Mi}
                limits: {memory: 1Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
          volumes:
            - name: database-ca
              secret:
                secretName: yearworm-db-ca
                items: [{key: ca.crt, path: ca.crt}]
            - {name: backups, persistentVolumeClaim: {claimName: yearworm-backups}}
            - {name: scripts, configMap: {name: yearworm-backup}}
