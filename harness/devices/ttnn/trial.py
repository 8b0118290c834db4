"""One request on the device: upload, op, download. Making inputs and judging outputs are left to the harness."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import Any

import expressions
import torch
import ttnn
from errors import describe_error, is_device_full, is_hang, is_host_failure
from guards import Fences, trespass
from tensors import TensorForm, shared_memory


def run_script(text: str) -> dict[str, Any]:
    """The script opens the device itself."""
    try:
        exec(compile(text, "<script>", "exec"), {"__name__": "__main__"})
    except AssertionError as error:
        return {"event": "done", "has_values": False, "mismatch": describe_error(error)}
    except Exception as error:
        return {"event": "failed" if is_host_failure(error) else "refused", "message": describe_error(error)}
    return {"event": "done", "has_values": False}


class Trial:
    def __init__(self, device: Any, request: dict[str, Any], announce: Callable[[str], None]) -> None:
        self.device = device
        self.request = request
        self.vector = request["vector"]
        self.announce = announce
        self.mode = self.vector.get("output", "new") if request["call"] else "new"
        self.answer: dict[str, Any] = {}

    def run(self) -> dict[str, Any]:
        # Guards and poison take memory too, and must never be why a vector fails.
        failures: dict[str, str] = {}
        for guarded in (True, False) if self.request["call"] and self.request["bytes"] else (False,):
            self.answer = {"event": "done", **failures}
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
                if not full:
                    failures["guard_failure"] = describe_error(error)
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

    @contextlib.contextmanager
    def checking(self, failure_key: str) -> Iterator[None]:
        """An error in here costs one piece of evidence, and the answer says so under that key."""
        try:
            yield
        except Exception as error:
            if is_hang(error) or is_host_failure(error):
                raise
            self.answer.setdefault(failure_key, describe_error(error) or type(error).__name__)

    def attempt(self, guarded: bool) -> None:
        """Tensors are freed as it returns."""
        size = self.request["bytes"]
        offset, output_size = self.request.get("output_offset", size), self.request.get("output_bytes", size)
        read_back_offset = self.request.get("read_back_offset")
        operands = self.request["operands"]
        end = max(offset + output_size, (read_back_offset or 0) + size, *(each["offset"] + size for each in operands))
        shared = shared_memory(self.request["descriptor"], end)
        if "after" in self.request:
            self.announce("op")
            Trial(self.device, self.request["after"], self.announce).fill_program_cache()

        self.announce("upload")
        with self.timed("upload"):
            source, target = TensorForm(self.request, False), TensorForm(self.request, True)
            in_place = self.mode == "in_place"
            values = [source.view(shared[each["offset"] : each["offset"] + size]) for each in operands]
            # The others come first, so that the guards touch the input and the output.
            tensors = [
                None if each["role"] == "input" else self.form_of(each).upload(held, self.device)
                for each, held in zip(operands, values, strict=True)
            ]
            with self.own_work():
                fences = Fences(self.device, source.in_dram, None if in_place else target.in_dram) if guarded else None
            tensor = result = source.upload(source.view(shared[:size]), self.device)
            tensors = [tensor if other is None else other for other in tensors]
            with self.own_work():
                if fences:
                    fences.close_around_input(tensor)
            given = self.given_output(tensor, target)
            with self.own_work():
                poisoned = self.lay_traps(fences, given, target) if fences and not in_place else []
            # Uploads are queued, so without this their hang would show at the op.
            ttnn.synchronize_device(self.device)

        if self.request["call"]:
            self.announce("op")
            with self.timed("op"):
                result = self.call(tensors, given, target)

        self.announce("download")
        with self.timed("download"):
            self.download(result, target, shared[offset : offset + output_size])
            if read_back_offset is not None:
                with self.checking("read_back_failure"):
                    source.read_back(tensor, shared[read_back_offset : read_back_offset + size])
                    self.answer["read_back"] = True
                    for each, other, held in zip(operands, tensors, values, strict=True):
                        self.check_unchanged(each["role"], other, held)
            if fences:
                self.read_traps(fences, poisoned, result)

        if self.request["call"] and self.request["perf"]:
            del result
            self.announce("op")
            with self.timed("warm_op"):
                self.call(tensors, given, target)

    def form_of(self, operand: dict[str, Any]) -> TensorForm:
        return TensorForm(self.request, False, operand["memory_config"])

    def check_unchanged(self, role: str, tensor: Any, values: Any) -> None:
        """The harness checks the input. Any dtype holds the other operands' values as they are."""
        if role != "input" and not (
            tensor.is_allocated() and torch.equal(ttnn.to_torch(tensor).double(), values.double())
        ):
            self.answer["mismatch"] = self.answer["mismatch"] or f"the op changed or freed its tensor of the {role}"

    def fill_program_cache(self) -> None:
        """Leaves this call's programs in the cache, and no others. Its own vector says whether it is refused."""
        if hasattr(self.device, "clear_program_cache"):
            self.device.clear_program_cache()
        try:
            self.call_on_ones()
        except (RuntimeError, TypeError) as error:
            if is_hang(error) or is_host_failure(error):
                raise

    def call_on_ones(self) -> None:
        operands, target = self.request["operands"], TensorForm(self.request, True)
        tensors = {each["role"]: self.form_of(each).upload_constant(1, self.device) for each in operands}
        self.call(list(tensors.values()), self.given_output(tensors["input"], target), target)

    def given_output(self, tensor: Any, target: TensorForm) -> Any:
        if self.mode == "preallocated":
            return target.upload_constant(self.request["poison"]["value"], self.device)
        return tensor if self.mode == "in_place" else None

    def lay_traps(self, fences: Fences, given: Any, target: TensorForm) -> list[int]:
        """Leaves a poisoned place between two guards for the output. Returns the poisoned addresses."""
        poison = self.request["poison"]
        tensors = [target.upload_constant(poison["value"], self.device) if given is None else given]
        fences.close_around_output(tensors[0])
        try:
            for _ in range(poison["spares"] if given is None else 0):
                tensors.append(target.upload_constant(poison["value"], self.device))
        except RuntimeError as error:
            if not is_device_full(error):
                raise
        return [poisoned.buffer_address() for poisoned in tensors]

    def read_traps(self, fences: Fences, poisoned: list[int], result: Any) -> None:
        with self.checking("guard_failure"):
            address = result.buffer_address()
            self.answer["guards_adjacent"] = fences.touch(address)
            self.answer["poisoned"] = address in poisoned
        damage = {}
        for guard in fences.guards:
            with self.checking("guard_failure"):
                damage.update(guard.damage())
        self.answer["trespass"] = trespass(damage)

    def call(self, tensors: list[Any], given: Any, target: TensorForm) -> Any:
        """Returns the tensor that should hold the answer: a given one, whatever the op returns."""
        call = self.request["call"]
        output = (
            {"memory_config": target.config} if given is None else {call.get("output_keyword", "output_tensor"): given}
        )
        result = expressions.call(call, *tensors, **output)
        ttnn.synchronize_device(self.device)
        if given is not None:
            return given
        # A gradient op gives a list, with the input's gradient first.
        return result[0] if self.request["operands"][0]["role"] == "gradient" else result

    def download(self, result: Any, target: TensorForm, memory: Any) -> None:
        values = ttnn.to_torch(result)
        differences = target.differences(result, list(values.shape))
        if target.shape != self.vector["shape"]:
            differences["shape"] = f"a preallocated output of the shape {target.shape} was taken"
        self.answer["mismatch"] = "; ".join(differences.values())
        self.answer["has_values"] = "shape" not in differences
        if self.answer["has_values"]:
            # Values of another dtype than was asked for are converted, so that they are judged too.
            if "dtype" in differences and "int" in target.dtype:
                values = values.to(torch.int64)
            target.view(memory).copy_(values)
