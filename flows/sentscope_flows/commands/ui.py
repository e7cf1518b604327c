"""`sentscope ui`."""

import os
import signal
import socket
import subprocess
import sys
import time
from argparse import Namespace
from contextlib import suppress

from sentscope.errors import SentscopeError
from sentscope_flows.params import load_settings
from sentscope_flows.tracking.store import Store
from sentscope_flows.tracking.sync import store_lock, sync, tracking_uri

_HOST = "127.0.0.1"
_SECONDS_BETWEEN_SYNCS = 5


def ui(arguments: Namespace) -> None:
    load_settings()
    sync()
    uri = tracking_uri()
    with store_lock():
        # The experiment's own address opens on an empty page about traces.
        runs_table = f"/#/experiments/{Store(uri).experiment_id}/runs?workflowType=machine_learning"
    if uri.startswith("http"):
        print(f"Runs: {uri.rstrip('/')}{runs_table}")
        return
    port = _free_port(arguments.port)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    command = ["server", "--backend-store-uri", uri, "--host", _HOST, "--port", str(port), "--workers", "1"]
    server = subprocess.Popen(
        [sys.executable, "-m", "mlflow", *command, "--uvicorn-opts", "--log-level warning"],
        env=os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_LOGGING_LEVEL": "WARNING"},
        stdout=subprocess.DEVNULL,
    )
    try:
        with suppress(KeyboardInterrupt):
            while server.poll() is None and not _answers(port):
                time.sleep(0.2)
            if server.poll() is None:
                print(f"Runs: http://{_HOST}:{port}{runs_table}\nPress Ctrl-C to stop.", flush=True)
            while server.poll() is None:
                time.sleep(_SECONDS_BETWEEN_SYNCS)
                sync()
            raise SentscopeError(f"MLflow's server stopped with status {server.returncode}.")
    finally:
        server.terminate()
        server.wait()


def _free_port(wanted: int | None) -> int:
    if wanted is None:
        wanted = 0 if _answers(5000) else 5000
    try:
        with socket.create_server((_HOST, wanted)) as probe:
            return probe.getsockname()[1]
    except (OSError, OverflowError) as error:
        raise SentscopeError(f"Cannot listen on port {wanted}: {error}") from error


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((_HOST, port)) == 0
