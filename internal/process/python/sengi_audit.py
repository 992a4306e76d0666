"""Checks code that was written for Python 2 before, and while, Python 3 runs it. Only Python 3 imports this."""

import ast
import builtins
import operator
import re
from types import CodeType
from typing import Any, Iterator, Optional, Tuple

from sengi_channel import refuse

# Each pattern is Python 2's syntax, with Python 3's.
SYNTAX = [
    (r"\bprint\s*>>\s*([\w.]+)\s*,\s*(.*)", r"print(\2, file=\1)"),
    (r"\bprint\s+(.*?),\s*$", r"print(\1, end=' ')"),
    (r"\bprint\b\s*([^(\s].*)", r"print(\1)"),
    (r"\bexec\s+(.*)", r"exec(\1)"),
    (r"\bexcept\s+(\(.*\)|[\w.]+)\s*,\s*(\w+)\s*:", r"except \1 as \2:"),
    (r"\braise\s+([\w.]+)\s*,\s*(.*)", r"raise \1(\2)"),
    (r"`(.*?)`", r"repr(\1)"),
    (r"<>", "!="),
    (r"\b(\d+)[lL]\b", r"\1"),
    (r"(?<![\w.])0(\d+)\b", r"0o\1"),
    (r"\b[uU][rR](['\"])", r"r\1"),
]
RENAMED = {
    "unicode": "str", "basestring": "str", "long": "int", "xrange": "range", "unichr": "chr", "raw_input": "input",
    "reduce": "functools.reduce", "file": "open", "cmp": "(lambda a, b: (a > b) - (a < b))",
}  # fmt: skip
RENAMED_ATTRIBUTES = {"iteritems": "items", "iterkeys": "keys", "itervalues": "values", "has_key": "__contains__", "maxint": "maxsize"}
RENAMED_MODULES = {
    "urllib2": "urllib.request", "urlparse": "urllib.parse", "StringIO": "io", "cStringIO": "io", "cPickle": "pickle",
    "ConfigParser": "configparser", "HTMLParser": "html.parser",
}  # fmt: skip
# These gave lists, and now give something that is read once or cannot be indexed. The consumers cannot tell.
LAZY_FUNCTIONS = {"map", "filter", "zip", "range"}
LAZY_METHODS = {"keys", "values", "items"}
CONSUMERS = {"list", "tuple", "set", "frozenset", "dict", "sorted", "sum", "min", "max", "any", "all", "enumerate", "join", "extend"}
ONLY_PYTHON3 = {"JoinedStr", "AnnAssign", "Nonlocal", "NamedExpr", "YieldFrom", "AsyncFunctionDef", "Match"}
SHOWN_ALIKE = {str, int}
ORDERINGS = {"Lt": operator.lt, "LtE": operator.le, "Gt": operator.gt, "GtE": operator.ge}


def compile_guarded(path: str, source: bytes) -> Optional[CodeType]:
    """Stops at the first line that Python 3 reads differently. It returns None for code that only Python 3 can read."""
    lines = source.decode("utf-8", "replace").splitlines()
    try:
        tree = ast.parse(source, path)
    except SyntaxError as error:
        number = min(error.lineno or 1, len(lines))
        old = lines[number - 1].strip()
        if isinstance(error, TabError):
            refuse(path, number, "this indents with both tabs and spaces", "Indent with spaces alone.")
        for pattern, replacement in SYNTAX:
            if re.search(pattern, old):
                refuse(path, number, "this is Python 2's syntax", "In Python 3 it is: " + re.sub(pattern, replacement, old))
        raise
    futures = {
        name.name for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and node.module == "__future__" for name in node.names
    }
    if any(is_python3(node, futures) for node in ast.walk(tree)):
        return None
    for number, problem, form in sorted(differences(tree, lines, futures)):
        refuse(path, number, problem, form)
    setattr(builtins, "_sengi_guards", Guards(path, lines))  # noqa: B010
    return compile(ast.fix_missing_locations(Guarding(futures).visit(tree)), path, "exec", dont_inherit=True)


def is_python3(node: ast.AST, futures: "set[str]") -> bool:
    if isinstance(node, ast.Call) and called(node) == "print" and node.keywords:
        return "print_function" not in futures
    return type(node).__name__ in ONLY_PYTHON3 or any(getattr(node, part, None) for part in ("annotation", "returns", "kwonlyargs"))


def called(node: Optional[ast.AST]) -> str:
    """Returns the name of the function or method that a node calls, or ''."""
    return getattr(node.func, "id", "") or getattr(node.func, "attr", "") if isinstance(node, ast.Call) else ""


def differences(tree: ast.AST, lines: "list[str]", futures: "set[str]") -> Iterator[Tuple[int, str, str]]:
    """Gives each line whose meaning has changed, why, and what to write."""
    bound = {getattr(node, "name", None) or getattr(node, "arg", None) for node in ast.walk(tree)}
    bound |= {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}

    def rewritten(node: Any, old: str, new: str) -> str:
        return "In Python 3 it is: " + re.sub(r"\b%s\b" % old, new, lines[node.lineno - 1].strip())

    for node in ast.walk(tree):
        name, parent = called(node), parents.get(node)
        if isinstance(node, ast.Name) and node.id in RENAMED and node.id not in bound:
            yield node.lineno, "Python 3 has no " + node.id, rewritten(node, node.id, RENAMED[node.id])
        elif isinstance(node, ast.Attribute) and node.attr in RENAMED_ATTRIBUTES:
            yield node.lineno, "Python 3 has no " + node.attr, rewritten(node, node.attr, RENAMED_ATTRIBUTES[node.attr])
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            for module in [node.module or ""] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]:
                if module in RENAMED_MODULES:
                    yield node.lineno, "Python 3 has no " + module, rewritten(node, module, RENAMED_MODULES[module])
        elif isinstance(node, ast.Call) and name not in bound:
            is_method = isinstance(node.func, ast.Attribute)
            consumed = (
                getattr(parent, "iter", None) is node or isinstance(parent, ast.Compare) and type(parent.ops[0]) in (ast.In, ast.NotIn)
            )
            if name in (LAZY_METHODS if is_method else LAZY_FUNCTIONS) and not consumed and called(parent) not in CONSUMERS:
                yield node.lineno, name + " gives a list only in Python 2", "In Python 3 it is: list(%s(...))" % name
            elif name == "round" and not is_method:
                yield (
                    node.lineno,
                    "Python 2 rounds halves away from zero, to a float, and Python 3 to even",
                    "In Python 3 it is: float(Decimal(x).quantize(Decimal(10) ** -digits, ROUND_HALF_UP)), from the decimal module",
                )
            elif name in ("encode", "decode") and is_method:
                yield node.lineno, "Python 2's str is bytes, and Python 3's is text", "In Python 3, a chararray needs no %s." % name
            elif name == "print" and len(node.args) != 1 and not node.keywords and "print_function" not in futures:
                yield node.lineno, "Python 2 prints this as a tuple", "In Python 3 it is: print((...))"
        elif is_encoded_text(node) and "unicode_literals" not in futures:
            yield getattr(node, "lineno", 0), "this string is bytes in Python 2, and text in Python 3", "Both read u'...' as text."


def is_encoded_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str) and node.kind != "u" and not node.value.isascii()


class Guarding(ast.NodeTransformer):
    """Passes the operands whose types decide whether the two Pythons agree through Guards."""

    def __init__(self, futures: "set[str]") -> None:
        self.divides_alike = "division" in futures

    def guard(self, name: str, at: Any, *arguments: ast.expr) -> ast.expr:
        method = ast.Attribute(ast.Name("_sengi_guards", ast.Load()), name, ast.Load())
        return ast.copy_location(ast.Call(method, [ast.Constant(at.lineno), *arguments], []), at)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.Div) and not self.divides_alike:
            return self.guard("divide", node, node.left, node.right)
        if isinstance(node.op, ast.Mod) and re.search("%[-0-9]*s", str(getattr(node.left, "value", ""))):
            node.right = self.guard("show_each", node, node.right)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.op, ast.Div) or self.divides_alike:
            return node
        current = type(node.target)(**{**dict(ast.iter_fields(node.target)), "ctx": ast.Load()})
        return ast.copy_location(ast.Assign([node.target], self.guard("divide", node, current, node.value)), node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        if len(node.ops) > 1 or type(node.ops[0]).__name__ not in ORDERINGS:
            return node
        return self.guard("order", node, ast.Constant(type(node.ops[0]).__name__), node.left, node.comparators[0])

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        template = getattr(getattr(node.func, "value", None), "value", "")
        if called(node) in ("str", "print") or called(node) == "format" and re.search(r"\{\d*\}", str(template)):
            node.args = [argument if isinstance(argument, ast.Starred) else self.guard("show", node, argument) for argument in node.args]
        return node


class Guards:
    """Does what both Pythons would, and stops where they would not agree."""

    def __init__(self, path: str, lines: "list[str]") -> None:
        self.path, self.lines = path, lines

    def divide(self, line: int, left: Any, right: Any) -> Any:
        if isinstance(left, int) and isinstance(right, int):
            form = re.sub(r"(?<!/)/(?!/)", "//", self.lines[line - 1].strip())
            refuse(
                self.path,
                line,
                "Python 2 drops the fraction of %d / %d, and Python 3 keeps it" % (left, right),
                "In Python 3 it is: " + form,
            )
        return left / right

    def order(self, line: int, comparison: str, left: Any, right: Any) -> Any:
        try:
            return ORDERINGS[comparison](left, right)
        except TypeError:
            problem = "only Python 2 can order %r and %r" % (left, right)
            refuse(self.path, line, problem, "In Python 3, test for None first: Python 2 puts it before everything.")

    def show(self, line: int, value: Any) -> Any:
        if type(value) in SHOWN_ALIKE:
            return value
        if isinstance(value, float) and (float("%.12g" % value) != value or 1e11 <= abs(value) < 1e16):
            refuse(self.path, line, "Python 2 writes %r with 12 digits" % value, "In Python 3 it is: '%.12g' % x")
        if isinstance(value, (bytearray, list, tuple, dict)) and re.search("['\"]", repr(value)):
            refuse(self.path, line, "the two Pythons write this %s differently" % type(value).__name__, "In Python 3, decode or join it.")
        return value

    def show_each(self, line: int, values: Any) -> Any:
        for value in values if isinstance(values, tuple) else [values]:
            self.show(line, value)
        return values
