"""The life of a server process: its folder, its user, starting and ending it."""

import atexit
import contextlib
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from abc import ABC, abstractmethod
from pathlib import Path

HOST = "127.0.0.1"
START_TIMEOUT_SECONDS = 240


class ServerNotInstalledError(RuntimeError):
    pass


def install_prefix(name):
    folder = os.environ.get("HOTTER_SERVERS_DIR") or Path.home() / ".cache/hotter-rerank/servers"
    return Path(folder, name).absolute()


def free_port():
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


def link_or_copy(source, target):
    """Not a symbolic link, because the server's user may be unable to enter our home folder."""
    try:
        os.link(os.path.realpath(source), target)
    except OSError:
        shutil.copy2(source, target)


def _unprivileged_user():
    """Arguments for Popen. The search servers refuse to run as root."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


class ServerProcess(ABC):
    """A server with a port and a temporary folder of its own. Also a context manager."""

    def __init__(self, name):
        self.name = name
        self.prefix = install_prefix(name)
        if not (self.prefix / ".installed").exists():
            raise ServerNotInstalledError(f"{name} is not installed: run scripts/install-servers {name}")
        self.port = free_port()
        self.folder = None
        self._process = None

    @property
    @abstractmethod
    def url(self): ...

    @abstractmethod
    def _lay_out(self):
        """Put the program and its settings into the new folder."""

    @abstractmethod
    def _command(self): ...

    @abstractmethod
    def _is_ready(self): ...

    def _environment(self):
        return {}

    def start(self):
        """Return once the server answers. After `kill`, it comes back with its port and data."""
        if self._process is None:
            try:
                if self.folder is None:
                    self._create_folder()
                self._launch()
                self._wait_until_ready()
            except BaseException:
                self.stop()
                raise
        return self

    def kill(self):
        """End the server as a crash would, and keep its data."""
        self._end(signal.SIGKILL)

    def restart(self):
        """Shut down in order if running, then start on the same port with the same data."""
        self._end(signal.SIGTERM)
        return self.start()

    def stop(self):
        """End the server and delete its data."""
        self.kill()
        if self.folder is not None:
            shutil.rmtree(self.folder, ignore_errors=True)
            self.folder = None
            atexit.unregister(self.stop)

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.stop()

    def _create_folder(self):
        self.folder = Path(tempfile.mkdtemp(prefix=f"hotter-{self.name}-")).resolve()
        atexit.register(self.stop)
        self._lay_out()
        if user := _unprivileged_user():
            # Folders only: a linked file shares its owner with the installed one.
            for folder, _, _ in os.walk(self.folder):
                os.chown(folder, user["user"], user["group"])

    def _launch(self):
        with (self.folder / "output.log").open("ab") as log:
            self._process = subprocess.Popen(
                self._command(),
                cwd=self.folder,
                env={"PATH": os.defpath, "HOME": str(self.folder), **self._environment()},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                **_unprivileged_user(),
            )

    def _wait_until_ready(self):
        deadline = time.monotonic() + START_TIMEOUT_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(OSError):
                if self._is_ready():
                    return
            time.sleep(0.05)
        output = (self.folder / "output.log").read_text(errors="replace")
        raise RuntimeError(f"{self.name} did not start. Its last output:\n{output[-4000:]}")

    def _end(self, signal_number):
        if self._process is None:
            return
        # The whole group, since Elasticsearch's launcher runs the server as its child.
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal_number)
        self._process.wait()
        self._process = None
        self._wait_until_port_is_closed()

    def _wait_until_port_is_closed(self):
        deadline = time.monotonic() + 30
        with contextlib.suppress(OSError):
            while time.monotonic() < deadline:
                socket.create_connection((HOST, self.port), timeout=1).close()
                time.sleep(0.02)
