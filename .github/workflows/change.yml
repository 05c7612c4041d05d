name: Change
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git ca-certificates
      - uses: actions/checkout@v4
      - uses: ./.github/actions/build
      - run: git config --global --add safe.directory "$PWD" && .ci/run
  fuzz:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git ca-certificates
      - uses: actions/checkout@v4
      - uses: ./.github/actions/build
      - run: ci/on-change.sh campaign
      # An artifact loses the run bit of repro.sh, unless that is in an archive.
      - if: always()
        run: tar czf findings.tar.gz -C campaign findings pending
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: findings
          path: |
            findings.tar.gz
            campaign/report.html
            campaign/junit.xml
