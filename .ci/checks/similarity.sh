#!/usr/bin/env bash
# Measures the similarity list beside compare50 and copydetect.
set -euo pipefail

"$CI_VENV/bin/pip" install -q compare50 copydetect
"$CI_VENV/bin/python" .ci/checks/similarity.py "$MINOS"
