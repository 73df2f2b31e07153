"""The configuration variables that the interpreter itself decides."""

import _imp


def config_vars() -> dict[str, object]:
    return {"EXT_SUFFIX": _imp.extension_suffixes()[0], "Py_GIL_DISABLED": 0}
