#!/usr/bin/env bash
# The repository's root is itself a problem: its cases must be current, and it must be ready.
set -euo pipefail

"$MINOS" generate --check
"$MINOS" verify
