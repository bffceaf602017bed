#!/usr/bin/env bash
# Runs the examples of the README and the manual.
set -euo pipefail

"$CI_VENV/bin/python" .ci/checks/manual.py README.md docs/*.md
