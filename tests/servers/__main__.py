"""Run throwaway servers until interrupted, and print their URLs as the tests read them."""

import argparse
import contextlib
import signal
import sys

from . import SERVER_NAMES, ServerNotInstalledError, create_server, url_variable


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.servers", description=__doc__)
    parser.add_argument("names", nargs="+", choices=SERVER_NAMES, metavar="NAME", help="%(choices)s")
    names = parser.parse_args().names
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    try:
        servers = [create_server(name) for name in names]
    except ServerNotInstalledError as error:
        sys.exit(str(error))
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as running:
        for server in servers:
            running.enter_context(server)
            print(f"{url_variable(server.name)}={server.url}", flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
