name: minos
description: Runs minos, a sandboxed judge and test runner, on a Linux runner
branding:
  icon: check-square
  color: green

inputs:
  args:
    description: The arguments of minos, quoted as in a shell. No shell runs, so nothing is expanded
    default: judge
  working-directory:
    description: The folder in which minos runs
    default: .

runs:
  using: composite
  steps:
    - name: Install minos
      shell: bash
      env:
        REPOSITORY: ${{ github.action_repository }}
        REF: ${{ github.action_ref }}
      # A version tag has a release with the binary. Any other commit is built from its source.
      run: |
        root="$RUNNER_TEMP/minos"
        mkdir -p "$root/bin"
        if [[ $REF =~ ^v[0-9]+\.[0-9]+\.[0-9]+$ ]]; then
          url="$GITHUB_SERVER_URL/$REPOSITORY/releases/download/$REF/minos-$(uname -m)-linux.tar.gz"
          curl --fail --silent --show-error --location --retry 3 "$url" | tar -xz -C "$root/bin"
        else
          cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$root"
        fi
        echo "$root/bin" >>"$GITHUB_PATH"
    - name: Run minos
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGS: ${{ inputs.args }}
      # xargs splits the words without running any of them.
      run: |
        xargs -r printf '%s\0' <<<"$ARGS" >"$RUNNER_TEMP/minos-args"
        mapfile -d '' words <"$RUNNER_TEMP/minos-args"
        minos "${words[@]}"
