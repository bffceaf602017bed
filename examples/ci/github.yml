# Judges in four shards, and merges them into one result. Copy to .github/workflows/minos.yml,
# set the variable MINOS_REPOSITORY to the git URL of minos, and name your own program.
name: minos
on: [push, pull_request]
permissions:
  contents: read

jobs:
  install:
    runs-on: ubuntu-latest
    steps:
      - run: cargo install --locked --git "$MINOS_REPOSITORY" --root tools minos-judge
        env:
          MINOS_REPOSITORY: ${{ vars.MINOS_REPOSITORY }}
      - uses: actions/upload-artifact@v4
        with:
          name: minos
          path: tools/bin/minos

  judge:
    needs: install
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}
      SHARDS: 4
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: minos
      # Exit 1 is a verdict, which the merge reports. Exit 2 is a broken set-up, and stops here.
      # Annotations are left to the merge, so that each shows once.
      - run: |
          chmod +x minos
          GITHUB_ACTIONS=false ./minos judge solution.py --shard "$SHARD/$SHARDS" \
            --report "json=shard-$SHARD.json" || [ $? = 1 ]
      - uses: actions/upload-artifact@v4
        with:
          name: minos-shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.json

  report:
    needs: judge
    # A skipped job counts as passed, so this one runs, and fails, when a shard is missing.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: minos*
          merge-multiple: true
      - run: |
          chmod +x minos
          ./minos report shard-*.json --report html=report.html --report json=result.json
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: |
            report.html
            result.json
