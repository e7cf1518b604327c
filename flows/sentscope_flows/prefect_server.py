"""A Prefect server for the length of one `sentscope run`, where the user has configured none."""

import multiprocessing
import os
from collections.abc import Iterator
from contextlib import contextmanager

from prefect.context import refresh_global_settings_context
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.settings import PREFECT_API_URL

from sentscope.errors import SentscopeError
from sentscope_flows.loopback import HOST, free_port, wait_until_listening
from sentscope_flows.workers import end_with_parent


@contextmanager
def prefect_server() -> Iterator[None]:
    """Left to itself, Prefect would start one in every worker, and a kill would leave them all running."""
    if PREFECT_API_URL.value():
        yield
        return
    port = free_port()
    server = multiprocessing.get_context("spawn").Process(target=_serve, args=(port,))
    server.start()
    try:
        if not wait_until_listening(port, server.is_alive):
            raise SentscopeError("Prefect's server did not start. `dvc repro` runs the same stages without it.")
        # `temporary_settings` would not reach Prefect's background threads, which would start a server of their own.
        os.environ["PREFECT_API_URL"] = f"http://{HOST}:{port}/api"
        refresh_global_settings_context()
        yield
    finally:
        APILogWorker.drain_all()
        EventsWorker.drain_all()
        server.terminate()
        server.join()


def _serve(port: int) -> None:
    import uvicorn
    from prefect.server.api.server import create_app

    if hasattr(os, "setpgrp"):
        os.setpgrp()  # so that after a Ctrl-C it is still there to hear that the run has ended
    end_with_parent()
    uvicorn.run(create_app(ephemeral=True, final=True), host=HOST, port=port, log_level="error")
