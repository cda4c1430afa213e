"""The arithmetic of Blender's simple driver expressions. The text is parsed, never run."""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise
from typing import Any


def _clamp(value: float, low: float = 0.0, high: float = 1.0) -> float:
    return min(max(value, low), high)


def _smoothstep(low: float, high: float, value: float) -> float:
    share = _clamp((value - low) / (high - low))
    return share * share * (3 - 2 * share)


_FROM_MATH = "sin cos tan asin acos atan atan2 exp log sqrt pow fmod floor ceil trunc fabs radians degrees"
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in _FROM_MATH.split()},
    "abs": abs,
    "int": math.trunc,
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "round": lambda value: math.copysign(math.floor(abs(value) + 0.5), value),
    "lerp": lambda start, end, share: start + (end - start) * share,
    "clamp": _clamp,
    "smoothstep": _smoothstep,
}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Not: operator.not_,
    ast.Eq: operator.eq, ast.NotEq: operator.ne,
    ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge,
}  # fmt: skip


def names_in(text: str) -> set[str]:
    return set(re.findall(r"[A-Za-z_]\w*", text))


def is_pure(text: str, variables: Iterable[str]) -> bool:
    """Whether a Python expression depends on nothing but its variables."""
    try:
        nodes = list(ast.walk(ast.parse(text.strip(), mode="eval")))
    except (SyntaxError, ValueError):
        return False
    allowed = {*variables, *_FUNCTIONS, *dir(math), "bool", "float", "sum"}
    return not any(
        isinstance(node, ast.Attribute) or (isinstance(node, ast.Name) and node.id not in allowed) for node in nodes
    )


def formula(text: str) -> Callable[[Mapping[str, float]], float]:
    """A function from variables to the expression's value. As in Blender, a maths error gives 0."""
    tree = ast.parse(text.strip(), mode="eval").body

    def value(variables: Mapping[str, float]) -> float:
        try:
            result = float(_value(tree, {"pi": math.pi, **variables}))
        except (ArithmeticError, ValueError):
            return 0.0
        return result if math.isfinite(result) else 0.0

    return value


def _value(node: ast.expr, known: Mapping[str, float]) -> float:
    match node:
        case ast.Constant(value=int() | float() as number):
            return float(number)
        case ast.Name(id=name):
            return known[name]
        case ast.UnaryOp(op=op, operand=operand):
            return _OPERATORS[type(op)](_value(operand, known))
        case ast.BinOp(left=left, op=op, right=right):
            return _OPERATORS[type(op)](_value(left, known), _value(right, known))
        case ast.Compare(left=left, ops=ops, comparators=rest):
            pairs = pairwise(_value(each, known) for each in (left, *rest))
            return all(_OPERATORS[type(op)](*pair) for op, pair in zip(ops, pairs, strict=True))
        case ast.BoolOp(op=op, values=[*leading, final]):
            decided = (result for each in leading if bool(result := _value(each, known)) == isinstance(op, ast.Or))
            return found if (found := next(decided, None)) is not None else _value(final, known)
        case ast.IfExp(test=test, body=body, orelse=otherwise):
            return _value(body if _value(test, known) else otherwise, known)
        case ast.Call(func=ast.Name(id=name), args=arguments):
            return _FUNCTIONS[name](*(_value(each, known) for each in arguments))
        case _:
            raise TypeError(f"not a simple expression: {ast.unparse(node)}")
