apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: errsift
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 10Gi}
