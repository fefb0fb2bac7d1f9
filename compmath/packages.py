"""A class's folder as a Python package, so that its files can say `from . import idea`."""

import sys
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from zlib import crc32


def package_of(folder: Path) -> str:
    """The name under which the folder's modules can be imported. No two folders share one."""
    name = f"compmath_class_{crc32(bytes(folder)):08x}"
    if name not in sys.modules:
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [str(folder)]
        sys.modules[name] = module_from_spec(spec)
    return name


def adopt_script() -> None:
    """Under `python lab.py`, put the running script in its folder's package."""
    script = sys.modules["__main__"]
    file = Path(getattr(script, "__file__", None) or "")
    if file.name == "lab.py" and not getattr(script, "__package__", None):
        script.__package__ = package_of(file.resolve().parent)
        script.__spec__ = ModuleSpec(f"{script.__package__}.lab", None, origin=str(file))
