"""`sentscope run` and `sentscope stage`."""

import os
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from sentscope_flows import layout
from sentscope_flows.runner import run_stage

_SECONDS_FOR_SERVER_TO_START = 180


def stage(arguments: Namespace) -> None:
    run_stage(arguments.module, arguments.output)


def run(arguments: Namespace) -> None:
    from sentscope_flows.planning import stale_stages

    stale = stale_stages(arguments.flow, dry=arguments.dry_run)
    if not stale:  # then Prefect's server, which takes seconds to start, is not needed
        print("Nothing to do.")
    elif arguments.dry_run:
        print("\n".join(f"{name}: {reason}" for name, reason in stale.items()))
    else:
        # Our own lines say what runs; Prefect's are for its page.
        os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
        from sentscope_flows import flows

        with _prefect_server():
            getattr(flows, arguments.flow)(workers=arguments.workers)
    if arguments.flow == "pipeline" and not arguments.dry_run:
        print(f"Report: {(layout.REPORTS / 'index.html').resolve()}")


@contextmanager
def _prefect_server() -> Iterator[None]:
    """The configured server, or one on loopback for this run, which the workers then share."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker
    from prefect.server.api.server import SubprocessASGIServer
    from prefect.settings import PREFECT_API_URL, temporary_settings

    if PREFECT_API_URL.value():
        yield
        return
    server = SubprocessASGIServer()
    server.start(timeout=_SECONDS_FOR_SERVER_TO_START)
    try:
        with temporary_settings({PREFECT_API_URL: server.api_url}):
            yield
    finally:
        APILogWorker.drain_all()
        EventsWorker.drain_all()
        server.stop()
