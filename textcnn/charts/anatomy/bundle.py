"""One of the app's scripts with all that it imports, for pages with no server to ask."""

import re
from functools import cache
from pathlib import Path

from textcnn import paths

SHEETS = "styles/playground.css", "components/anatomy.css", "components/anatomy/outside.css"

# The only forms that our scripts use.
_IMPORT = re.compile(r'^import (?:(\w+)|\{([^}]*)\}) from "(\.[^"]+)";', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:const|class|(?:async )?function) (\w+))", re.MULTILINE)


@cache
def bundle(name: str) -> str:
    """assets/components/NAME as one ES module, in which each import has a scope of its own."""
    scopes: dict[Path, str] = {}

    def linked(path: Path) -> str:
        def taking(match: re.Match[str]) -> str:
            default, names, address = match.groups()
            source = (path.parent / address).resolve()
            if source not in scopes:
                scopes[source] = _scope(linked(source))
            wanted = names or f"default: {default}"
            return f"const {{{wanted}}} = module{list(scopes).index(source)};"

        return _IMPORT.sub(taking, path.read_text(encoding="utf-8"))

    main = linked(paths.ASSETS / "components" / name)
    modules = (f"const module{at} = {scope};\n" for at, scope in enumerate(scopes.values()))
    return "".join(modules) + main


def _scope(script: str) -> str:
    """An expression that runs the script and gives its exports."""
    body = _EXPORT.sub("", script).replace("\nexport default ", "\nexported.default = ")
    names = ", ".join(["...exported", *_EXPORT.findall(script)])
    return f"((exported) => {{\n{body}\nreturn {{ {names} }};\n}})({{}})"
