# One node with the embedded store.
resources:
  - ../base
  - claim.yaml
patches:
  - patch: |-
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: errsift
      spec:
        replicas: 1
        # A data folder takes one server at a time.
        strategy: {type: Recreate}
        template:
          spec:
            containers:
              - name: errsiftd
                args: [--data-dir, /var/lib/errsift/store]
                volumeMounts:
                  - {name: data, mountPath: /var/lib/errsift}
            volumes:
              - name: data
                persistentVolumeClaim: {claimName: errsift}
