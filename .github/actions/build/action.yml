name: Build Dissent
description: Installs the packages and builds build/bin/dissent, through ccache.
runs:
  using: composite
  steps:
    - uses: actions/cache@v4
      with:
        path: |
          ~/.cache/ccache
          ~/.cache/dissent
        key: build-${{ github.job }}-${{ github.sha }}
        restore-keys: build-${{ github.job }}-
    - run: apt-get update -qq && apt-get install -y -qq make && make
      shell: bash
