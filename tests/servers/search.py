"""A throwaway single node of Elasticsearch or OpenSearch."""

import hashlib
import json
import os
import shutil
from base64 import b64encode
from http.client import HTTPConnection

from .process import HOST, ServerProcess, free_port, link_or_copy

SEARCH_SERVER_NAMES = ("elasticsearch-9", "elasticsearch-8", "opensearch-3", "opensearch-2")

# Every other module only slows the start. Elasticsearch's launcher insists on all of its four.
OPENSEARCH_MODULES = (
    "analysis-common",
    "ingest-common",
    "lang-painless",
    "mapper-extras",
    "parent-join",
    "reindex",
    "transport-netty4",
)
LIGHT_JVM = ("-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xshare:auto")
C1_ONLY = "-XX:TieredStopAtLevel=1"
SUPERUSER = "admin"


class SearchServer(ServerProcess):
    """`fast_jit` starts sooner but runs slower, so benchmarks turn it off. `settings` are node settings.

    A `password` turns on Elasticsearch's security, over plain HTTP, with the superuser `admin`.
    """

    def __init__(self, name, *, fast_jit=True, heap="512m", password=None, settings=None):
        if name not in SEARCH_SERVER_NAMES:
            raise ValueError(f"unknown server {name!r}: choose from {', '.join(SEARCH_SERVER_NAMES)}")
        super().__init__(name)
        self.product = name.partition("-")[0]
        self.password = password
        self._jvm_options = [f"-Xms{heap}", f"-Xmx{heap}", *LIGHT_JVM, *([C1_ONLY] if fast_jit else [])]
        self._settings = {
            "discovery.type": "single-node",
            "network.host": HOST,
            "http.port": self.port,
            "transport.port": free_port(),
            "cluster.routing.allocation.disk.threshold_enabled": False,
            **(settings or {}),
        }
        if self.product == "elasticsearch":
            self._settings["xpack.security.enabled"] = password is not None
        elif password is not None:
            raise ValueError(f"{name} has no security plugin, so it cannot ask for a password")

    @property
    def url(self):
        return f"http://{HOST}:{self.port}"

    def _lay_out(self):
        installed, home = self.prefix / "libexec" / self.product, self.folder / "home"
        _link_tree(self.prefix / "lib/jvm", self.folder / "jvm", without=("jmods", "legal", "man"))
        _link_tree(installed, home, without=("config", "modules"))
        for module in (installed / "modules").iterdir():
            if self.product == "elasticsearch" or module.name in OPENSEARCH_MODULES:
                _link_tree(module, home / "modules" / module.name)
        for empty in ("config", "extensions", "logs", "plugins", "tmp"):
            (home / empty).mkdir(exist_ok=True)
        self._write_config(installed / "config", home / "config")

    def _write_config(self, installed, config):
        shutil.copyfile(installed / "log4j2.properties", config / "log4j2.properties")
        (config / f"{self.product}.yml").write_text(json.dumps(self._settings, indent=2))
        # The shipped options hold flags that each version needs, but also its heap, collector and GC log.
        shipped = (installed / "jvm.options").read_text().splitlines()
        kept = [line for line in shipped if not any(flag in line for flag in ("-Xm", "G1", "-Xlog"))]
        (config / "jvm.options").write_text("\n".join([*kept, *self._jvm_options, ""]))
        if self.password is not None:
            (config / "users").write_text(f"{SUPERUSER}:{_password_hash(self.password)}\n")
            (config / "users_roles").write_text(f"superuser:{SUPERUSER}\n")

    def _command(self):
        return [self.folder / "home/bin" / self.product]

    def _environment(self):
        variable = "ES" if self.product == "elasticsearch" else "OPENSEARCH"
        return {
            f"{variable}_JAVA_HOME": str(self.folder / "jvm"),
            f"{variable}_TMPDIR": str(self.folder / "home/tmp"),
            "CLI_JAVA_OPTS": C1_ONLY,
        }

    def _is_ready(self):
        credentials = b64encode(f"{SUPERUSER}:{self.password}".encode()).decode()
        headers = {} if self.password is None else {"Authorization": f"Basic {credentials}"}
        connection = HTTPConnection(HOST, self.port, timeout=10)
        try:
            connection.request("GET", "/_cluster/health?wait_for_status=yellow&timeout=5s", headers=headers)
            return connection.getresponse().status == 200
        finally:
            connection.close()


def _password_hash(password, rounds=1000):
    salt = os.urandom(32)
    digest = hashlib.pbkdf2_hmac("sha512", password.encode(), salt, rounds, dklen=32)
    return f"{{PBKDF2}}{rounds}${b64encode(salt).decode()}${b64encode(digest).decode()}"


def _link_tree(source, target, without=()):
    shutil.copytree(
        source,
        target,
        copy_function=link_or_copy,
        ignore=lambda folder, _: without if folder == str(source) else (),
    )
