# What any installed copy must be able to do.

# check_installed PREFIX
check_installed() {
    cd "$(mktemp -d "$BATS_TEST_TMPDIR/elsewhere.XXXX")" || return
    cat >program.py <<'END'
import asyncio, json

async def main():
    await asyncio.sleep(0)
    print(json.dumps([1, "two"]), json.loads.__code__.co_filename)

asyncio.run(main())
END
    local expected
    expected="[1, \"two\"] $(realpath "$1")/lib/pyvm/lib/python3.13/json/__init__.py"
    [[ $(env -i PATH="$1/bin" /bin/sh -c 'pytok program.py | pyparse | pyast | pycomp | pyvm') == "$expected" ]]
    [[ $(env -i "$1/bin/pyvm" program.py) == "$expected" ]]
    env -i "$1/bin/pydis" program.py | grep -q GET_AWAITABLE
}
