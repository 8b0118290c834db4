"""Files in the forms that tt-metal's tools write, for the tests that read them."""

import json


def config(data):
    return {"type": "ttnn._ttnn.tensor.MemoryConfig", "data": data}


def write(sweep, name, document):
    path = sweep.folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document, indent=2))
    return path


def write_vectors(sweep, module, vectors, folder="vectors_export"):
    common = {"suite_name": "nightly", "validity": "VectorValidity.VALID", "status": "VectorStatus.CURRENT"}
    suite = {
        f"{number:056x}": {**common, **parameters, "sweep_name": module, "input_hash": f"{number:056x}"}
        for number, parameters in enumerate(vectors)
    }
    return write(sweep, f"{folder}/{module}.json", {"nightly": suite})


def dotted(parameters, prefix=""):
    """As `op_params_set` of the newer results, where a flag is a number and None is text."""
    for name, value in parameters.items():
        if isinstance(value, dict):
            yield from dotted(value, f"{prefix}{name}.")
        elif isinstance(value, int | float):
            yield {"param_name": prefix + name, "param_value_numeric": float(value)}
        elif isinstance(value, list):
            yield {"param_name": prefix + name, "param_value_json": value}
        else:
            yield {"param_name": prefix + name, "param_value_text": str(value)}


def write_results(sweep, module, vectors):
    tests = [{"full_test_name": module, "status": "pass", "op_params_set": list(dotted(one))} for one in vectors]
    return write(sweep, f"results_export/{module}.json", tests)


def generated(sweep, path, *flags):
    lines = [json.loads(line) for line in sweep("generate", "--vectors", path, *flags).stdout.splitlines()]
    return [line.get("vector", line) for line in lines]
