# What single/ and cluster/ share. Both need a Secret "errsift" whose errsift.yaml has tokens.
resources:
  - deployment.yaml
  - service.yaml
