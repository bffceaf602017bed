#!/usr/bin/env bash
# Measures the similarity list beside compare50 and copydetect.
set -euo pipefail

# Installing them must not change the libraries of a check that runs meanwhile.
venv="$CI_VENV-similarity"
python3 -m venv "$venv"
"$venv/bin/pip" install -q compare50 copydetect
"$venv/bin/python" .ci/checks/similarity.py "$MINOS"
