"""python -m benchmarks [NAME ...]: runs the rows, and merges them into reports/benchmarks.json."""

import sys
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

from sentscope.errors import suggest
from sentscope.storage import read_json, write_json

ROWS = {
    "encode-exact": "encoding.exact",
    "encode-int8": "encoding.int8",
    "nli-4096": "nli.wide",
    "nli-512": "nli.narrow",
    "vae-step": "vae.step",
    "vae-to-quality": "vae.to_quality",
    "probe": "probe.nested",
    "likelihood": "likelihood.bound_and_beam",
    "pipeline": "pipeline.demo",
}
RESULTS = Path("reports/benchmarks.json")


def main(names: list[str]) -> None:
    for name in names:
        if name not in ROWS:
            sys.exit(f"There is no benchmark '{name}'. {suggest(name, ROWS)}")
    rows = {row["name"]: row for row in read_json(RESULTS)} if names and RESULTS.exists() else {}
    for name in names or ROWS:
        module, function = ROWS[name].split(".")
        timing = getattr(import_module(f"benchmarks.{module}"), function)()
        rows[name] = {"name": name, **asdict(timing), "ratio": timing.ratio}
        write_json(RESULTS, [rows[known] for known in ROWS if known in rows])
        details = "".join(f"; {key} {value:.6g}" for key, value in timing.details.items())
        print(
            f"{name}: {timing.ratio:.2f}× ({timing.ours:.4g} against {timing.baseline:.4g} {timing.unit}{details})",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:])
