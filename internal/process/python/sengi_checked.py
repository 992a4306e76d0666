"""Runs, on Python 3, a script that may have been written for Python 2. The arguments are sengi_audit's source, a mode, and the script's."""

import os
import re
import sys
from types import ModuleType
from typing import NoReturn

# In the mode "check" nothing runs, and this status says that the script needs the checks.
NEEDS_CHECKS = 3
ADVICE = "No Python 2 is installed. If this is Python 3 code, run it as python3. If not, install Python 2.7, or name one in SENGI_PYTHON."
INDENTING = "Indent the lines of each block by the same amount. Code that is copied from a page often loses its leading spaces."


def refuse(path: str, line: int, problem: str, advice: str) -> NoReturn:
    """It raises nothing, since the script may catch everything."""
    print("%s:%d: %s.\n%s\n%s" % (path, line, problem, advice, ADVICE), file=sys.stderr, flush=True)
    os._exit(1)


def reject(error: SyntaxError) -> NoReturn:
    """Shows the script's own line, without the calls that led to it."""
    import traceback

    advice = INDENTING if isinstance(error, IndentationError) else ""
    sys.exit("".join(traceback.format_exception_only(type(error), error)) + advice)


def main() -> None:
    audit_source, mode, sys.argv = sys.argv[1], sys.argv[2], sys.argv[3:]
    channel, audit, script = ModuleType("sengi_channel"), ModuleType("sengi_audit"), ModuleType("__main__")
    vars(channel)["refuse"], sys.modules["sengi_channel"] = refuse, channel
    exec(audit_source, vars(audit))  # noqa: S102
    with open(sys.argv[0], "rb") as file:
        source = file.read()
    # Python 2 reads no other bytes than ASCII without a declaration.
    declared = source.isascii() or re.match(rb"\xef\xbb\xbf|(.*\n)?.*coding[:=]", source)
    try:
        compile(source, sys.argv[0], "exec")
    except SyntaxError:
        declared = True
    try:
        code = audit.compile_guarded(sys.argv[0], source) if declared else None
    except SyntaxError as error:
        reject(error)
    if mode == "check":
        sys.exit(NEEDS_CHECKS if code else 0)
    script.__file__, sys.path[0], sys.modules["__main__"] = sys.argv[0], os.path.dirname(os.path.abspath(sys.argv[0])), script
    exec(code or compile(source, sys.argv[0], "exec"), vars(script))  # noqa: S102


main()
