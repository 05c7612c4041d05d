# A few lines over the CMake presets. Plain cmake works too, and installs nothing.
.PHONY: dissent fuzz test fuzzers test-sanitized lint package

# $(call build,PACKAGES,CONFIGURE PRESET,BUILD PRESET)
build = ci/install-packages.sh $1 && cmake --preset $2 && cmake --build --preset $3

dissent:
	$(call build,,default,default)

# Findings make dissent exit with 1, and here they are what we came for.
fuzz: dissent
	build/bin/dissent fuzz --out campaign --time 60s || [ $$? -eq 1 ]

test: dissent
	$(call build,test,checked,checked)
	tests/run-tests.sh checked

fuzzers:
	$(call build,,sanitized,fuzzers)

test-sanitized:
	$(call build,test,sanitized,sanitized)
	tests/run-tests.sh sanitized
	ci/run-fuzzers.sh

# clang-tidy reads the precompiled header and the generated files.
lint:
	$(call build,lint,checked,checked)
	ci/lint.sh

package:
	$(call build,package,default,default)
	cd build && cpack
