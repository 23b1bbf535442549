"""The `hotter` command in the background."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile

HOTTER = (sys.executable, "-m", "hotter_rerank.cli")


class Process:
    """A command with its children. Also a context manager."""

    def __init__(self, command, env, shown=True):
        self._shown = shown  # pytest shows the output if the test fails
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self.popen = subprocess.Popen(
            list(map(str, command)),
            env=os.environ | env,
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )

    @property
    def output(self):
        self._log.seek(0)
        return self._log.read().decode(errors="replace")

    def kill(self):
        """As a power cut would."""
        if self.popen.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.popen.pid, signal.SIGKILL)
            self.popen.wait()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.kill()
        if self._shown:
            print(self.output)
        self._log.close()
