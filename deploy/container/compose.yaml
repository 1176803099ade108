# One node with the embedded store. First build the package that the Dockerfile takes, and write
# errsift.yaml beside this file, with the entry that `errsift token` prints.
services:
  errsift:
    build:
      context: ../..
      dockerfile: deploy/container/Dockerfile
    image: errsift
    ports:
      - 127.0.0.1:7733:7733
      - 127.0.0.1:7734:7734
    volumes:
      - ./errsift.yaml:/etc/errsift/errsift.yaml:ro
      - data:/var/lib/errsift
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

volumes:
  data:
