"""The reference page, made from the docstrings. Run this file to write it again."""

import dataclasses
import inspect
import re

from real_data import ROOT

import relatum

PAGE = ROOT / "docs" / "reference" / "python.md"
INTRODUCTION = "`make reference` writes this page from the docstrings. In examples, `kb` is an open engine."


def methods(kind):
    """Public methods, with those of base classes that are relatum's own."""
    own = [base for base in reversed(kind.__mro__) if base.__module__.startswith("relatum")]
    found = {name: getattr(kind, name) for base in own for name in vars(base) if name[0] != "_"}
    return {name: member for name, member in found.items() if inspect.isfunction(member) and member.__doc__}


def prose(item):
    return re.sub(
        r"(?m)^>>> (?:.+\n?)+", lambda found: f"```pycon\n{found[0].strip()}\n```\n", inspect.getdoc(item)
    ).strip()


def call(name, function):
    signature = inspect.signature(function)
    given = [p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"]
    return f"`{name}{inspect.Signature(given)}`"


def page():
    parts = ["# Python reference", INTRODUCTION]
    items = {name: getattr(relatum, name) for name in dict.fromkeys(["open", "Engine", *relatum.__all__])}
    errors = {name: item for name, item in items.items() if name.endswith("Error")}
    for name, item in items.items():
        if inspect.isfunction(item):
            parts += [f"## {name}", call(f"relatum.{name}", item), prose(item)]
        elif inspect.isclass(item) and name not in errors:
            parts += [f"## {name}", prose(item)]
            if fields := getattr(
                item, "_fields", dataclasses.is_dataclass(item) and item.__dataclass_fields__
            ):
                parts.append(f"Fields: {', '.join(f'`{field}`' for field in fields)}.")
            for method, function in methods(item).items():
                parts += [f"### {name}.{method}", call(method, function), prose(function)]
    rows = (f"| `{name}` | {inspect.getdoc(error)} |" for name, error in errors.items())
    return "\n\n".join([*parts, "## Errors", "\n".join(["| Error | Meaning |", "|---|---|", *rows])]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
