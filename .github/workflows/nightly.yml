name: Nightly
on:
  schedule:
    - cron: '17 2 * * *'
  workflow_dispatch:
permissions:
  contents: read
concurrency: nightly
jobs:
  shard:
    runs-on: ubuntu-latest
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    env:
      SEED: ${{ github.run_number }}
      SHARD: ${{ matrix.shard }}
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git ca-certificates
      - uses: actions/checkout@v4
      - uses: ./.github/actions/build
      - run: ci/install-packages.sh targets
      - uses: actions/cache/restore@v4
        with:
          path: saved
          key: corpus-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: corpus-
      - run: ci/shard.sh saved shard "$SHARD/4"
      # An artifact of one file keeps the modes of the scripts in it.
      - if: always()
        run: mv shard "shard-$SHARD" && tar czf "shard-$SHARD.tar.gz" "shard-$SHARD"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard-*.tar.gz
          retention-days: 1
  collect:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git ca-certificates
      - uses: actions/checkout@v4
      - uses: ./.github/actions/build
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          merge-multiple: true
      # What waited for a shard that never started is kept.
      - uses: actions/cache/restore@v4
        with:
          path: saved
          key: corpus-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: corpus-
      - run: cat shard-*.tar.gz | tar xzi && ci/collect.sh saved all shard-0 shard-1 shard-2 shard-3
      - if: always() && hashFiles('saved/corpus/*') != ''
        uses: actions/cache/save@v4
        with:
          path: saved
          key: corpus-${{ github.run_id }}-${{ github.run_attempt }}
      # An artifact loses the run bit of repro.sh, unless that is in an archive.
      - if: always()
        run: tar czf findings.tar.gz -C all findings pending
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: findings
          path: |
            findings.tar.gz
            all/report.html
            all/junit.xml
