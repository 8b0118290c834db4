"""Results made by hand, for the tests that import them."""

import json


def vector(number, op="hardswish", **fields):
    """A legal interleaved vector; each number gives another."""
    return {"op": op, "shape": [32, 32 * (number + 1)], "memory": "DRAM", **fields}


def result(number, status="pass", **fields):
    return {"vector": vector(number), "status": status, **fields}


def write_lines(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def load(sweep, lines, *flags):
    return sweep("import", write_lines(sweep.folder / "results.jsonl", lines), *flags)


def exported(sweep, *flags):
    return [json.loads(line) for line in sweep("export", "--format", "jsonl", *flags).stdout.split("\n") if line]


def verdicts(sweep, *flags):
    """A run's results by id, without the times and the order of work, which differ between equal runs."""
    return {
        line["id"]: {
            key: value
            for key, value in line.items()
            if not key.endswith("_us") and key not in ("worker", "position", "first_attempt")
        }
        for line in exported(sweep, *flags)
    }
