apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: errsift
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: errsift
