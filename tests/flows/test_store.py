import subprocess
import sys

from sentscope_flows.tracking.store import Store
from sentscope_flows.tracking.sync import tracking_uri

DIES_AMID_THE_TABLES = """
import os
from sqlalchemy import Engine, event
from sentscope_flows.tracking.store import Store
from sentscope_flows.tracking.sync import tracking_uri

@event.listens_for(Engine, "after_cursor_execute")
def die(connection, cursor, statement, *_):
    if "ADD COLUMN" in statement:
        os._exit(9)

Store(tracking_uri())
"""


def test_a_kill_while_the_store_is_first_made_does_not_spoil_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert subprocess.run([sys.executable, "-c", DIES_AMID_THE_TABLES]).returncode == 9
    store = Store(tracking_uri())
    assert store.client.get_experiment(store.experiment_id).name == "sentscope"
