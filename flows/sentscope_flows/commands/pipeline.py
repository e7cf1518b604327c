"""`sentscope run` and `sentscope stage`."""

import os
from argparse import Namespace

from sentscope_flows import layout
from sentscope_flows.runner import run_stage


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
        from sentscope_flows.prefect_server import prefect_server

        with prefect_server():
            getattr(flows, arguments.flow)(workers=arguments.workers)
    if arguments.flow == "pipeline" and not arguments.dry_run:
        print(f"Report: {(layout.REPORTS / 'index.html').resolve()}")
