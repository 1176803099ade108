apiVersion: v1
kind: Service
metadata:
  name: errsift
spec:
  selector:
    app.kubernetes.io/name: errsift
  ports:
    - {name: grpc, port: 7733, targetPort: grpc, appProtocol: grpc}
    - {name: http, port: 7734, targetPort: http}
