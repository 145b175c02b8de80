"""Whether a check's error may be quoted. The check runs once, with its hidden tests."""

import ast
from collections.abc import Iterator

from patlab._tools.judging.names import names_of, statements
from patlab._tools.markers import regions


def may_quote(check: str, line: int, is_verdict: bool) -> bool:
    """Whether the statement at `line` has no hidden part, and uses nothing that one made.

    A verdict of `patlab.course.check` never shows a `Hidden` test, so for it those do not count.
    """
    hidden = {n + 1 for _, first, last in regions(check) for n in range(first, last)}
    secret = set[str]()
    for statement in statements(check) if hidden else []:
        tainted = any(
            getattr(node, "lineno", 0) in hidden or getattr(node, "id", "") in secret
            for node in _walk(statement, skip="Hidden" if is_verdict else None)
        )
        if line <= (statement.end_lineno or 0):
            return bool(line) and not tainted
        if tainted:
            names = names_of([statement])
            secret |= names.binds | names.changes
    return not hidden


def _walk(node: ast.AST, skip: str | None) -> Iterator[ast.AST]:
    if not (isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] == skip):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from _walk(child, skip)
