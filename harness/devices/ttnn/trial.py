"""One request on the device: upload, op, download. Making inputs and judging outputs are left to the harness."""

from __future__ import annotations

import contextlib
import mmap
import time
from collections.abc import Callable, Iterator
from typing import Any

import expressions
import torch
import ttnn
from errors import describe_error, is_device_full, is_hang, is_host_failure
from guards import Fence

HOST_DTYPES = {"float32": torch.float32, "int32": torch.int32}


class Trial:
    def __init__(self, device: Any, request: dict[str, Any], announce: Callable[[str], None]) -> None:
        self.device = device
        self.request = request
        self.vector = request["vector"]
        self.announce = announce
        self.host_dtype = HOST_DTYPES.get(self.vector["dtype"], torch.bfloat16)
        self.answer: dict[str, Any] = {}

    def run(self) -> dict[str, Any]:
        # Guards and poison take memory too, and must never be why a vector fails.
        for guarded in (True, False) if self.request["call"] else (False,):
            self.answer = {"event": "done"}
            self.guarding = False
            try:
                self.attempt(guarded)
                break
            except Exception as error:
                if is_host_failure(error):
                    return {"event": "failed", "message": describe_error(error)}
                full = is_device_full(error)
                self.answer.update(event="refused", message=describe_error(error), out_of_memory=full)
                if is_hang(error) or not (full or self.guarding):
                    break
        return self.answer

    @contextlib.contextmanager
    def timed(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.answer[f"{name}_us"] = round((time.perf_counter() - start) * 1e6)

    @contextlib.contextmanager
    def own_work(self) -> Iterator[None]:
        """An error in here is about our guards, and not about the vector."""
        self.guarding = True
        yield
        self.guarding = False

    def attempt(self, guarded: bool) -> None:
        """Tensors are freed as it returns."""
        shape, size = self.vector["shape"], self.request["bytes"]
        shared = torch.frombuffer(mmap.mmap(self.request["descriptor"], 2 * size), dtype=self.host_dtype)
        values, output_values = (half.reshape(shape) for half in shared.chunk(2))
        memory = self.vector["memory"]
        output_memory = self.vector.get("output_memory", memory)
        fences = []

        self.announce("upload")
        with self.timed("upload"):
            config, output_config = expressions.evaluate(
                [self.request["memory_config"], self.request["output_memory_config"]]
            )
            with self.own_work():
                fences += [Fence(self.device, memory == "DRAM", "input")] if guarded else []
            tensor = result = self.upload(values, config)
            with self.own_work():
                poisoned = self.lay_traps(fences, tensor, output_memory == "DRAM", output_config) if guarded else []
            # Uploads are queued, so without this their hang would show at the op.
            ttnn.synchronize_device(self.device)

        if call := self.request["call"]:
            self.announce("op")
            with self.timed("op"):
                result = self.call(call, tensor, output_config)

        self.announce("download")
        with self.timed("download"):
            self.download(result, output_config, output_values)
            if guarded:
                self.answer["guards_adjacent"] = fences[0].touches(tensor) and fences[1].touches(result)
                self.answer["poisoned"] = result.buffer_address() in poisoned
                damage = (guard.trespass() for fence in reversed(fences) for guard in fence.guards)
                self.answer["trespass"] = next(filter(None, damage), None)

        if call and self.request["perf"]:
            del result
            self.announce("op")
            with self.timed("warm_op"):
                self.call(call, tensor, output_config)

    def upload(self, values: Any, config: Any) -> Any:
        dtype, layout = getattr(ttnn, self.vector["dtype"]), getattr(ttnn, f"{self.vector['layout']}_LAYOUT")
        return ttnn.from_torch(values, dtype=dtype, layout=layout, device=self.device, memory_config=config)

    def lay_traps(self, fences: list[Fence], tensor: Any, in_dram: bool, config: Any) -> list[int]:
        """Leaves a poisoned gap between two guards for the output to take. Returns the poisoned addresses."""
        fences[0].close_around(tensor)
        value = self.request["poison"]["value"]
        poison = torch.full(self.vector["shape"], value, dtype=torch.float64).to(self.host_dtype)
        fences.append(Fence(self.device, in_dram, "output"))
        tensors = [self.upload(poison, config)]
        fences[1].close_around(tensors[0])
        with contextlib.suppress(RuntimeError):
            for _ in range(self.request["poison"]["spares"]):
                tensors.append(self.upload(poison, config))
        return [poisoned.buffer_address() for poisoned in tensors]

    def call(self, call: dict[str, Any], tensor: Any, config: Any) -> Any:
        result = expressions.call(call, tensor, memory_config=config)
        ttnn.synchronize_device(self.device)
        return result

    def download(self, result: Any, config: Any, output_values: Any) -> None:
        values = ttnn.to_torch(result)
        found_and_asked = {
            "shape": (list(values.shape), self.vector["shape"]),
            "dtype": (result.dtype, getattr(ttnn, self.vector["dtype"])),
            "layout": (result.layout, getattr(ttnn, f"{self.vector['layout']}_LAYOUT")),
            "memory config": (result.memory_config(), config),
        }
        wrong = [name for name, (found, asked) in found_and_asked.items() if not found == asked]  # noqa: SIM201
        self.answer["mismatch"] = "; ".join(
            "the output's {} is {}, not {}".format(name, *found_and_asked[name]) for name in wrong
        )
        self.answer["has_values"] = not {"shape", "dtype"} & set(wrong)
        if self.answer["has_values"]:
            output_values.copy_(values)
