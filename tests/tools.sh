# shellcheck shell=bash
# Sourced from the repository's root: installs the tests' packages and puts their tools on PATH.
# The tools that Debian lacks come from conda-forge if micromamba is there. Without them, their
# tests say so and skip.
deploy/install-packages tests/packages.txt
if [[ ! -e build/tools/complete ]] && command -v micromamba >/dev/null; then
  micromamba create --yes --quiet --prefix "$PWD/build/tools" --channel conda-forge \
    buf docker-compose grpcurl kubernetes-client ruff
  touch build/tools/complete
fi
for package in server/portal examples/opentelemetry; do
  [[ -d $package/node_modules ]] || npm --prefix "$package" ci --ignore-scripts --silent
done
export PATH=$PATH:$PWD/build/tools/bin
