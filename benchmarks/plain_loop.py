"""The loop that a user would write: upload, call, download and a PCC for each line of `sweep explain --json`."""

import json
import sys
from pathlib import Path

import torch
import ttnn

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "harness" / "devices" / "ttnn"))
from expressions import evaluate


def main() -> None:
    device = ttnn.open_device(device_id=0)
    for line in Path(sys.argv[1]).read_text().splitlines():
        request = json.loads(line)["request"]
        vector, call = request["vector"], request["call"]
        function, config = getattr(ttnn, call["function"]), evaluate(request["memory_config"])
        values = torch.randn(vector["shape"], dtype=torch.float32 if vector["dtype"] == "float32" else torch.bfloat16)
        tensor = ttnn.from_torch(
            values,
            dtype=getattr(ttnn, vector["dtype"]),
            layout=getattr(ttnn, f"{vector['layout']}_LAYOUT"),
            device=device,
            memory_config=config,
        )
        output = function(tensor, memory_config=config, **call["keywords"])
        got, want = ttnn.to_torch(output), ttnn.get_golden_function(function)(values, **call["keywords"])
        torch.corrcoef(torch.stack([got.flatten().float(), want.flatten().float()]))
        ttnn.deallocate(tensor)
        ttnn.deallocate(output)
    ttnn.close_device(device)


if __name__ == "__main__":
    main()
