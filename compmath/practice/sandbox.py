"""The bubblewrap command that runs submitted code with nothing in sight but Python and NumPy."""

import os
import shutil
import sys
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from compmath.errors import InputError
from compmath.practice.program import Program
from compmath.practice.runner import ONE_THREAD, Runner, StartError

_PRACTICE = Path(__file__).resolve().parent
_SYSTEM = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/etc/alternatives"]
_TMP_BYTES = 16_000_000
_SMALL_FOLDER = "/dev/shm"
_APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_ALLOW = """From Ubuntu 24.04, AppArmor denies bubblewrap its user namespace. Allow it, once:
  echo 'abi <abi/4.0>, profile bwrap {} flags=(unconfined) {{ userns, }}' \\
    | sudo tee /etc/apparmor.d/bwrap
  sudo apparmor_parser -r /etc/apparmor.d/bwrap"""


def sandbox_command(hidden: Iterable[Path]) -> list[str]:
    """A command for `Runner` that is known to start. It never shows the `hidden` folders."""
    if sys.platform != "linux":
        raise _refusal("this is not Linux", "Use WSL 2 on Windows, or a Linux virtual machine.")
    if not (bubblewrap := shutil.which("bwrap")):
        raise _refusal("bubblewrap is not installed", "Install it: sudo apt install bubblewrap")
    hidden = list(hidden)
    command = [bubblewrap, *_arguments(hidden, ["--size", str(_TMP_BYTES), "--tmpfs", "/tmp"])]
    if (cause := _probe(command)) and "--size" in cause:
        command = [*_with_small_folder(), bubblewrap]
        command += _arguments(hidden, ["--bind", _SMALL_FOLDER, "/tmp"])
        cause = _probe(command)
    if not cause:
        return command
    is_restricted = _APPARMOR.exists() and _APPARMOR.read_text().strip() == "1"
    if is_restricted or "RTM_NEWADDR" in cause:
        raise _refusal(cause, _ALLOW.format(Path(bubblewrap).resolve()))
    raise _refusal(cause, "It needs Linux (or WSL 2) that allows user namespaces.")


def _probe(command: list[str]) -> str | None:
    """Why code does not run under `command`, if it does not."""
    try:
        with Runner(command) as runner:
            failure = runner.run(Program("def probe(): pass", "probe.py"), "probe", [[]])[0].failure
    except StartError as error:
        return str(error)
    return failure and (failure.detail or failure.kind)


def _with_small_folder() -> list[str]:
    """Runs the command after it where `_SMALL_FOLDER` is private, empty and of limited size.

    Before 0.7, as on Ubuntu 22.04, bubblewrap cannot set the size of its own /tmp.
    """
    unshare, mount = (shutil.which(n, path=os.defpath) or n for n in ("unshare", "mount"))
    script = f'{mount} -n -t tmpfs -o size={_TMP_BYTES} tmpfs {_SMALL_FOLDER} && exec "$@"'
    return [unshare, "--user", "--map-root-user", "--mount", "/bin/sh", "-c", script, "sh"]


def _refusal(cause: str, remedy: str) -> InputError:
    return InputError(
        f"Submitted code runs in a sandbox, and none can start here: {cause}. {remedy}\n"
        "(--trust runs the code with no sandbox and with all your rights.)"
    )


def _arguments(hidden: Iterable[Path], tmp: list[str]) -> list[str]:
    prefix = Path(sys.base_prefix).resolve()
    python = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
    libraries = prefix / sys.platlibdir
    shown = [
        path for path in dict.fromkeys([*map(Path, _SYSTEM), libraries, python]) if path.exists()
    ]
    mounted = [path for path in shown if not path.is_symlink()]

    arguments = ["--unshare-all", "--unshare-user", "--uid", "65534", "--gid", "65534"]
    arguments += ["--cap-drop", "ALL", "--die-with-parent", "--new-session", "--clearenv"]
    arguments += [*tmp, "--chdir", "/tmp"]
    for path in shown:
        how = ["--ro-bind", path] if path in mounted else ["--symlink", path.resolve()]
        arguments += [*how, path]

    # Library folders may hold installed packages, compmath among them: cover those.
    packages = [p for folder in mounted for p in folder.glob("python*/*-packages")]
    private = {path.resolve() for path in [*hidden, *packages, _PRACTICE.parent] if path.is_dir()}
    for path in sorted(private):
        if set(path.parents) & set(mounted) and not set(path.parents) & private:
            arguments += ["--tmpfs", path, "--remount-ro", path]

    numpy = _numpy_folder()
    arguments += ["--ro-bind", numpy, "/sandbox/numpy"]
    arguments += ["--ro-bind-try", numpy.with_name("numpy.libs"), "/sandbox/numpy.libs"]
    arguments += ["--ro-bind", _PRACTICE / "isolated", "/sandbox/isolated"]
    for device in ("/dev/null", "/dev/urandom"):
        arguments += ["--dev-bind", device, device]
    environment = {"PYTHONHOME": prefix, "PYTHONPATH": "/sandbox", "LD_LIBRARY_PATH": libraries}
    for name, value in (environment | ONE_THREAD).items():
        arguments += ["--setenv", name, value]
    arguments += ["--remount-ro", "/", python, "-P", "-S", "-B", "-m", "isolated"]
    return list(map(str, arguments))


def _numpy_folder() -> Path:
    spec = find_spec("numpy")
    assert spec and spec.origin
    return Path(spec.origin).resolve().parent
