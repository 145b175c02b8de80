"""Mutants: copies of a model answer that each have one small mistake."""

import ast
import copy
from collections.abc import Collection, Iterator
from typing import Any

OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub], ast.Sub: [ast.Add], ast.Mult: [ast.Div], ast.MatMult: [ast.Mult],
    ast.Div: [ast.Mult, ast.FloorDiv], ast.FloorDiv: [ast.Div, ast.Mod], ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult], ast.BitAnd: [ast.BitOr], ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or], ast.Or: [ast.And], ast.Eq: [ast.NotEq], ast.NotEq: [ast.Eq],
    ast.Lt: [ast.LtE, ast.Gt], ast.LtE: [ast.Lt, ast.GtE], ast.In: [ast.NotIn],
    ast.Gt: [ast.GtE, ast.Lt], ast.GtE: [ast.Gt, ast.LtE], ast.NotIn: [ast.In],
}  # fmt: skip
FUNCTIONS = {
    "min": "max", "max": "min", "argmin": "argmax", "argmax": "argmin", "minimum": "maximum",
    "maximum": "minimum", "sum": "mean", "mean": "sum", "median": "mean", "std": "var",
    "var": "std", "any": "all", "all": "any", "floor": "ceil", "ceil": "floor", "log": "log2",
    "log2": "log", "zeros": "ones", "ones": "zeros", "eye": "ones",
}  # fmt: skip
OFTEN_FORGOTTEN = {"abs", "sqrt", "exp", "log", "sign", "sort", "sorted", "copy", "astype", "clip"}


def mutants(source: str, lines: Collection[int]) -> Iterator[tuple[str, str]]:
    """A description and the source of each mutant. Only these lines, counted from 1, change."""
    tree = ast.parse(source)
    seen = {ast.unparse(tree)}
    for node in ast.walk(tree):
        if isinstance(node, ast.expr | ast.AugAssign) and node.lineno in lines:
            for changed in _changes(node):
                # Copying treats `changed` as the copy of `node`, and so puts it in its place.
                mutant = ast.unparse(copy.deepcopy(tree, {id(node): changed}))
                if mutant not in seen:
                    seen.add(mutant)
                    yield (
                        f"line {node.lineno}: {ast.unparse(node)} → {ast.unparse(changed)}",
                        mutant,
                    )


def _changes(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        yield from (_with(node, op=other()) for other in OPERATORS.get(type(node.op), []))
    match node:
        case ast.BinOp(left, ast.MatMult(), right):
            yield _with(node, left=ast.Attribute(left, "T"))
            yield _with(node, right=ast.Attribute(right, "T"))
        case ast.BinOp(left, _, right):
            yield from (left, right)  # a term or a factor is left out
        case ast.Compare(_, [operator]):
            yield from (_with(node, ops=[other()]) for other in OPERATORS.get(type(operator), []))
        case ast.UnaryOp(_, operand) | ast.Attribute(operand, "T"):
            yield operand
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value)):  # also an axis or an index
            yield from (ast.parse(str(value + step), mode="eval").body for step in (1, -1))
        case ast.Constant(float(value)):
            yield ast.Constant(2 * value or 1.0)
        case ast.Slice(_, ast.expr() as upper):
            yield from (_with(node, upper=other) for other in _off_by_one(upper))
        case ast.Call():
            yield from _changed_calls(node)


def _changed_calls(call: ast.Call) -> Iterator[ast.AST]:
    function = call.func
    name = getattr(function, "attr", getattr(function, "id", ""))
    if name in FUNCTIONS:
        field = "attr" if isinstance(function, ast.Attribute) else "id"
        yield _with(call, func=_with(function, **{field: FUNCTIONS[name]}))
    if name in OFTEN_FORGOTTEN:
        is_method = isinstance(function, ast.Attribute) and ast.unparse(function.value) != "np"
        yield from [function.value] if is_method else call.args[:1]  # type: ignore[attr-defined]
    if name == "len":
        yield from _off_by_one(call)
    if name in ("range", "arange") and call.args:
        yield from (_with(call, args=[*call.args[:-1], n]) for n in _off_by_one(call.args[-1]))
    for left_out in call.keywords:
        yield _with(call, keywords=[other for other in call.keywords if other is not left_out])


def _off_by_one(node: ast.expr) -> list[ast.expr]:
    return [ast.BinOp(node, operator, ast.Constant(1)) for operator in (ast.Add(), ast.Sub())]


def _with(node: Any, **fields: Any) -> Any:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed
