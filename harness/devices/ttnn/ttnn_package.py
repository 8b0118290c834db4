"""Finds the real `ttnn` package.

With PYTHONPATH=$TT_METAL_HOME, Python takes the checkout's `ttnn/` folder for an empty namespace package. That hides an
editable install, and the package itself is one folder further down.
"""

from __future__ import annotations

import sys
from pathlib import Path


def find_ttnn() -> Path | None:
    """The package's folder: an installed one, or else a checkout's. After this, `import ttnn` gets it."""
    specs = [spec for finder in sys.meta_path if (spec := finder.find_spec("ttnn", None))]
    if specs and specs[0].origin:
        return Path(specs[0].origin).parent
    files = [Path(spec.origin) for spec in specs if spec.origin]
    files += [Path(place, "ttnn", "__init__.py") for spec in specs for place in spec.submodule_search_locations or []]
    package = next((file.parent.absolute() for file in files if file.is_file()), None)
    if package:
        # A package wins over a namespace wherever it is on the path, and at the end its neighbours hide nothing.
        sys.path.append(str(package.parent))
    return package
