"""`worker_server.py SOCKET` imports the libraries that every worker needs, and forks a worker for each connection.

A connection brings the worker's standard streams and its command. It is answered with the worker's process id and,
later, its exit code. The server ends when its standard input does.
"""

import gc
import json
import os
import select
import socket
import socketserver
import sys
import time
from contextlib import suppress
from importlib import import_module

LIBRARIES = ("dataclasses", "hashlib", "inspect", "pathlib", "pickle", "signal", "typing", "yaml")


class _Parent(socketserver.StreamRequestHandler):
    """Runs in a process of its own, which waits for one worker."""

    def handle(self):
        _, streams, _, _ = socket.recv_fds(self.request, 1, 3)
        command, folder, env = json.loads(self.rfile.readline())
        child = os.fork()
        if not child:
            os.setsid()
            self.wfile.write(b"%d\n" % os.getpid())
            _become(command, folder, env, streams)
        for descriptor in streams:
            os.close(descriptor)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        with suppress(OSError):
            self.wfile.write(b"%d\n" % code)


def _become(command, folder, env, streams):
    for standard, descriptor in enumerate(streams):
        os.dup2(descriptor, standard)
        os.close(descriptor)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    _, _, code, *arguments = command
    sys.argv = ["-c", *arguments]
    try:
        exec(code, {"__name__": "__main__"})
    finally:
        os._exit(1)


def _serve(address):
    for library in LIBRARIES:
        import_module(library)
    gc.freeze()

    class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
        pass

    with Server(address, _Parent) as server:
        print(flush=True)
        while server in select.select([server, sys.stdin], [], [])[0]:
            server.handle_request()
            server.service_actions()


if __name__ == "__main__":
    _serve(sys.argv[1])
