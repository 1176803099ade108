# Three nodes on one PostgreSQL, to try a cluster on one machine. In production the database is
# replicated: see docs/cluster.md. Write errsift.yaml as for compose.yaml, and set POSTGRES_PASSWORD.
services:
  database:
    image: postgres:15
    environment:
      POSTGRES_USER: errsift
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=errsift]
      interval: 2s
    restart: unless-stopped

  errsift:
    extends:
      file: compose.yaml
      service: errsift
    command: [--journal, "postgresql://errsift@database/errsift"]
    environment:
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    ports: !override
      - 127.0.0.1:7741-7743:7733
      - 127.0.0.1:7751-7753:7734
    deploy:
      replicas: 3
    depends_on:
      database:
        condition: service_healthy

volumes:
  data:
  database:
