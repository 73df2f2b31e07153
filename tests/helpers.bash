# Loaded by every suite: puts the tools under test first on the path.

bats_require_minimum_version 1.5.0

PATH=${BIN:-$BATS_TEST_DIRNAME/../build/bin}:$PATH
