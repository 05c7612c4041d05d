#!/bin/sh
exec "$SRC/dissent/ci/build-oss-fuzz.sh"
