# A few lines over the CMake presets. Plain cmake works too, and installs nothing.
.PHONY: dissent test lint fuzz configure

dissent: configure
	cmake --build --preset default

# Findings make dissent exit with 1, and here they are what we came for.
fuzz: dissent
	build/bin/dissent fuzz --out campaign --time 60s || [ $$? -eq 1 ]

test: PACKAGES = test
test: configure
	cmake --build --preset all
	ctest --preset default

lint: PACKAGES = lint
lint: configure
	ci/lint.sh

configure:
	ci/install-packages.sh $(PACKAGES)
	cmake --preset default
