#!/usr/bin/env bats
# The tables and the chart of `make bench`, from times that are made up.

bats_require_minimum_version 1.5.0

@test "the report has geometric means, the losses, and a mark for each runtime on each line" {
    [[ -f $BUILD/library-copied ]] || skip "there is no standard library"
    cd "$BATS_TEST_TMPDIR"
    jq -nc '("a<b", "c") as $name | (if $name == "c" then 8 else 2 end) as $time | {group: "core", name: $name,
        seconds: {pyvm: 1, interpreter: 2, cpython: $time, pypy: ($time / 4)},
        megabytes: {pyvm: 10, interpreter: 10, cpython: 20, pypy: 40}}' >results.json
    pyvm -B "$BATS_TEST_DIRNAME/benchmarks/report.py" results.json .
    [ "$(tail -n 1 summary.md)" = "| \`core\` | 2 | 4.00x | 1.00x | 2.00x | 0.50 | 0.25 |" ]
    grep -qxF "| Time, over PyPy's | \`core/a<b\` 2.00 |" losses.md
    run -0 pyvm -c 'import xml.etree.ElementTree as tree
print(len(tree.parse("performance.svg").findall("{*}g")))'
    [ "$output" = 12 ]
}

@test "a program that PyPy cannot run is left out of PyPy's figures alone" {
    [[ -f $BUILD/library-copied ]] || skip "there is no standard library"
    cd "$BATS_TEST_TMPDIR"
    jq -nc '{group: "core", name: "old", seconds: {pyvm: 1, interpreter: 1, cpython: 2, pypy: 3}},
        {group: "core", name: "new", seconds: {pyvm: 1, interpreter: 1, cpython: 8}} | .megabytes = .seconds' >results.json
    pyvm -B "$BATS_TEST_DIRNAME/benchmarks/report.py" results.json .
    [ "$(tail -n 1 summary.md)" = "| \`core\` | 2 | 4.00x | 3.00x | 4.00x | 0.25 | 0.33 |" ]
    [ "$(tail -n 1 programs.md)" = "| \`core/new\` | 1000 | 1000 | 8000 | - | 1 | 8 | - |" ]
}

@test "the sweep has a row for every built-in function, method and native module" {
    [[ -f $BUILD/library-copied ]] || skip "there is no standard library"
    run -0 pyvm -B "$BATS_TEST_DIRNAME/benchmarks/sweep.py" --missing
    [ "$output" = "" ]
}

@test "the sweep times a row at each size, and sums up" {
    [[ -f $BUILD/library-copied ]] || skip "there is no standard library"
    export PYTHONDONTWRITEBYTECODE=1
    run -0 pyvm "$BATS_TEST_DIRNAME/benchmarks/sweep.py" 'plain\.upper' "$(command -v pyvm)"
    [ "$(grep -c 'x .* strings .*plain.upper()$' <<<"$output")" -ge 3 ]
    [[ ${lines[-1]} == "3 rows, median "* ]]
}
