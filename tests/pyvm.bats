#!/usr/bin/env bats
# pyvm's command line, its place at the end of a pipe, and how it ends.

bats_require_minimum_version 1.5.0

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    printf 'import sys\nprint(__name__, sys.argv, __file__ == sys.path[0] + "/t.py")\n' > t.py
}

@test "a file, a command and standard input get their arguments" {
    run -0 pyvm t.py a -b
    [ "$output" = "__main__ ['t.py', 'a', '-b'] True" ]
    run -0 pyvm -c 'import sys; print(sys.argv, repr(sys.path[0]))' -a
    [ "$output" = "['-c', '-a'] ''" ]
    run -0 pyvm - a <<< 'import sys; print(sys.argv, __file__)'
    [ "$output" = "['-', 'a'] <stdin>" ]
}

@test "the output of every stage runs as its file would" {
    for stage in pytok pyparse pyast pycomp; do
        run -0 bash -c "$stage t.py | pyvm - a"
        [ "$output" = "__main__ ['t.py', 'a'] True" ]
    done
}

@test "a piped program imports its neighbours and keeps standard input" {
    mkdir app
    echo 'WORD = "near"' > app/neighbour.py
    echo 'import neighbour; print(neighbour.WORD, input())' > app/main.py
    run -0 pyvm <(pycomp app/main.py) <<< typed
    [ "$output" = "near typed" ]
}

@test "a failure earlier in the pipe runs nothing" {
    printf 'print("ran")\nx = (\n' > bad.py
    run -1 --separate-stderr bash -c 'pytok bad.py | pyparse | pyast | pycomp | pyvm'
    [ -z "$output" ]
}

@test "a .pyc that is cut short runs nothing" {
    pycomp t.py | head -c 60 > short.pyc
    run -1 --separate-stderr pyvm short.pyc
    [ -z "$output" ]
}

@test "the exit status is python's" {
    run -0 pyvm -c 'raise SystemExit'
    run -3 pyvm -c 'exit(3)'
    run -1 pyvm -c 'raise SystemExit("why")'
    [ "$output" = why ]
    run -1 pyvm -c '1 +'
    run -2 pyvm missing.py
    [[ $output == *"can't open file"* ]]
    run -2 pyvm -Z
    run -130 pyvm -c 'raise KeyboardInterrupt'
    run -120 bash -c 'pyvm -c "print(1)" > /dev/full'
}

@test "options and variables reach sys.flags" {
    show='import sys; print(sys.flags.optimize, sys.flags.isolated, sys.warnoptions, sys._xoptions)'
    run -0 pyvm -OO -Wignore -X a=b -Xc -c "$show"
    [ "$output" = "2 0 ['ignore'] {'a': 'b', 'c': True}" ]
    PYTHONOPTIMIZE=1 PYTHONWARNINGS=once,ignore run -0 pyvm -c "$show"
    [ "$output" = "1 0 ['once', 'ignore'] {}" ]
    PYTHONOPTIMIZE=1 run -0 pyvm -I -c "$show"
    [ "$output" = "0 1 [] {}" ]
}

@test "PYTHONHASHSEED fixes the hashes of strings" {
    PYTHONHASHSEED=42 run -0 pyvm -c 'print(hash("abc"))'
    [ "$output" = 3869580338025362921 ]
}

@test "a module, a folder and a zip file can be the program" {
    mkdir app
    echo 'print(__name__, __spec__.name)' > app/__main__.py
    run -0 pyvm -m app
    [ "$output" = "__main__ app.__main__" ]
    run -0 pyvm app
    [ "$output" = "__main__ __main__" ]
    pyvm -m zipapp app
    run -0 pyvm app.pyz
    [ "$output" = "__main__ __main__" ]
}

@test "start-up and ordinary imports run no library code" {
    touch plain.py
    run -0 pyvm -c 'import plain, sys; print(*sorted(sys.modules))'
    [[ $output != *importlib* && $output != *site* && $output != *encodings* ]]
}

@test "importlib takes over in the middle of an import" {
    echo 'import importlib.machinery as m; print(type(__loader__) is m.SourceFileLoader)' > late.py
    run -0 pyvm -c 'import late; print(late.__spec__._initializing, late.__spec__.name)'
    [ "$output" = $'True\nFalse late' ]
}

@test "a module imported natively beside importlib has a real spec" {
    touch plain.py
    run -0 pyvm -c 'import importlib, plain; print(plain.__spec__.loader is plain.__loader__)'
    [ "$output" = True ]
}

@test "a patched loader is obeyed" {
    run -0 pyvm -Bc '
from importlib.machinery import SourceFileLoader
SourceFileLoader.source_to_code = lambda *_: compile("print(42)", "", "exec")
import t'
    [ "$output" = 42 ]
}

@test "a finder on sys.meta_path is asked" {
    run -1 pyvm -c '
import sys
class Finder:
    def find_spec(name, path, target): sys.exit("asked for " + name)
sys.meta_path.insert(0, Finder)
import t'
    [ "$output" = "asked for t" ]
}

@test "a cache is written, used, and never stale" {
    echo 'print(1)' > cached.py
    run -0 pyvm -c 'import cached'
    [ -f __pycache__/cached.pyvm-313.pyc ]
    sleep 0.02
    echo 'print(2)' > cached.py
    run -0 pyvm -c 'import cached'
    [ "$output" = 2 ]
    truncate -s 30 __pycache__/cached.pyvm-313.pyc
    run -0 pyvm -c 'import cached'
    [ "$output" = 2 ]
}

@test "-B writes no cache" {
    touch plain.py
    pyvm -B -c 'import plain'
    [ ! -e __pycache__ ]
}

@test "a program's own io.py does not hide the library's" {
    echo 'raise SystemExit("wrong one")' > io.py
    run -0 pyvm -c 'import io; print(io.StringIO("right").read())'
    [ "$output" = right ]
}

@test "a C extension is refused by name" {
    touch fast.abi3.so
    run -1 pyvm -c 'import fast'
    [[ ${lines[-1]} == *"fast.abi3.so is a C extension, which pyvm cannot load" ]]
}

@test "a traceback has carets and suggestions" {
    printf 'value = 1\nprint(valeu + 1)\n' > slip.py
    run -1 pyvm slip.py
    [ "${lines[3]}" = "          ^^^^^" ]
    [ "${lines[4]}" = "NameError: name 'valeu' is not defined. Did you mean: 'value'?" ]
}

@test "without the library, the language runs and a failed import says what to do" {
    printf 'import math\nprint(math.sqrt(4))\nimport json\n' > bare.py
    PYTHONHOME=$PWD run -1 pyvm -u bare.py
    [ "${lines[0]}" = 2.0 ]
    [ "${lines[2]}" = "  File \"$PWD/bare.py\", line 3, in <module>" ]
    [ "${lines[3]}" = "    import json" ]
    [[ ${lines[5]} == *"make STDLIB=FOLDER"* ]]
}

@test "the prompt reads statements from a pipe" {
    run -0 --separate-stderr pyvm -qi <<< $'if 1:\n    x = 6\n\n1 / 0\nx * 7\n_ + 1'
    [ "$output" = $'42\n43' ]
}

@test "the prompt refuses a NUL in a comment, and goes on" {
    printf '#a\0b\n6 * 7\n' >typed
    run -0 --separate-stderr pyvm -qi <typed
    [ "$output" = 42 ]
    # shellcheck disable=SC2154 # set by run
    [[ $stderr == *"cannot contain null bytes"* ]]
}

@test "a virtual environment has its own site-packages, and obeys .pth files" {
    pyvm -m venv --without-pip env
    echo 'WORD = "inside"' > env/lib/python3.13/site-packages/mine.py
    run -0 env/bin/python -c 'import mine, sys; print(mine.WORD, sys.prefix)'
    [ "$output" = "inside $PWD/env" ]
    echo "$PWD/env/bin" > env/lib/python3.13/site-packages/extra.pth
    run -0 env/bin/python -c 'import sys; print(sys.path[-1])'
    [ "$output" = "$PWD/env/bin" ]
}

@test "a copied executable in a virtual environment finds the library" {
    pyvm -m venv --copies --without-pip env
    run -0 env/bin/python -c 'import json, sys; print(json.dumps(sys.prefix != sys.base_prefix))'
    [ "$output" = true ]
}

@test "pip installs a wheel and its console script" {
    pyvm -c 'import zlib' || skip "zlib was left out of the build"
    mkdir demo-1.dist-info
    echo 'def main(): print("installed")' >demo.py
    printf 'Metadata-Version: 2.1\nName: demo\nVersion: 1\n' >demo-1.dist-info/METADATA
    printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\n' >demo-1.dist-info/WHEEL
    printf '[console_scripts]\ndemo = demo:main\n' >demo-1.dist-info/entry_points.txt
    touch demo-1.dist-info/RECORD
    pyvm -m zipfile -c demo-1-py3-none-any.whl demo.py demo-1.dist-info
    pyvm -m venv env
    env/bin/pip install --isolated --disable-pip-version-check --no-index demo-1-py3-none-any.whl
    run -0 env/bin/demo
    [ "$output" = installed ]
}

@test "the prompt on a terminal edits lines and keeps its history" {
    pyvm -c 'import _curses' || skip "curses was left out of the build"
    cat >type.py <<'END'
import os, pty, sys

process, terminal = pty.fork()
if process == 0:
    os.execv(sys.executable, [sys.executable, "-q"])
for awaited, keys in [(b">>> ", b"* 7\x016 \r"), (b"42\r\n", b""), (b">>> ", b"exit()\r")]:
    seen = b""
    while not seen.endswith(awaited):
        seen += os.read(terminal, 1)
    os.write(terminal, keys)
sys.exit(os.waitstatus_to_exitcode(os.waitpid(process, 0)[1]))
END
    TERM=xterm PYTHON_HISTORY=history timeout 30 pyvm type.py
    [ "$(head -1 history)" = "6 * 7" ]
}
