# Build the Debian package into build/packages as docs/install.md shows. Then, from the repository's
# root: docker build -f deploy/container/Dockerfile -t errsift .
FROM debian:12-slim
COPY build/packages/errsift_*.deb /tmp/
RUN useradd --uid 7733 --user-group --home-dir /var/lib/errsift errsift \
    && apt-get update && apt-get install --yes --no-install-recommends /tmp/errsift_*.deb \
    && rm -rf /var/lib/apt/lists/* /tmp/*.deb \
    && install -d -m 700 -o errsift -g errsift /var/lib/errsift
USER 7733:7733
ENV STATE_DIRECTORY=/var/lib/errsift
VOLUME /var/lib/errsift
EXPOSE 7733 7734
# These addresses are beyond loopback, so it starts only with tokens in the config, or --insecure.
ENTRYPOINT ["errsiftd", "--config", "/etc/errsift/errsift.yaml", "--listen", ":7733", "--http-listen", ":7734"]
