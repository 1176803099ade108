apiVersion: apps/v1
kind: Deployment
metadata:
  name: errsift
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: errsift
  template:
    metadata:
      labels:
        app.kubernetes.io/name: errsift
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 7733
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: errsiftd
          image: errsift
          ports:
            - {name: grpc, containerPort: 7733}
            - {name: http, containerPort: 7734}
          # The ports open only once the store is recovered. With TLS, add "scheme: HTTPS".
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 300
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/errsift, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          secret: {secretName: errsift}
        - name: tmp
          emptyDir: {}
