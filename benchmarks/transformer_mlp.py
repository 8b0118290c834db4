"""The gated MLP of a decoder layer, as Llama has it, for `sweep record`. It prints a hash of its outputs' bits.

Usage: python benchmarks/transformer_mlp.py [TOKENS]
"""

import hashlib
import sys
import time

import torch
import ttnn

WIDTH, HIDDEN, LAYERS, BATCH = 64, 128, 2, 32


def upload(values: torch.Tensor, device: ttnn.MeshDevice) -> ttnn.Tensor:
    return ttnn.from_torch(values.bfloat16(), layout=ttnn.TILE_LAYOUT, device=device)


class GatedMlp:
    def __init__(self, device: ttnn.MeshDevice) -> None:
        self.gate, self.up, self.down = (
            upload(torch.randn(rows, columns) / rows**0.5, device)
            for rows, columns in ((WIDTH, HIDDEN), (WIDTH, HIDDEN), (HIDDEN, WIDTH))
        )
        self.shards = ttnn.create_sharded_memory_config(
            (1, 1, BATCH, HIDDEN), ttnn.CoreGrid(y=1, x=4), ttnn.ShardStrategy.WIDTH
        )

    def __call__(self, x: ttnn.Tensor) -> ttnn.Tensor:
        mean_square = ttnn.mean(ttnn.pow(x, 2), dim=-1, keepdim=True)
        normed = ttnn.mul(x, ttnn.rsqrt(mean_square + 1e-5))
        gate = ttnn.to_memory_config(ttnn.linear(normed, self.gate), self.shards)
        up = ttnn.to_memory_config(ttnn.linear(normed, self.up), self.shards)
        hidden = ttnn.mul(gate, up, input_tensor_a_activations=[ttnn.UnaryOpType.SILU])
        hidden = ttnn.to_memory_config(hidden, ttnn.L1_MEMORY_CONFIG)
        return x + ttnn.linear(hidden, self.down)


def main() -> None:
    tokens = int(sys.argv[1]) if len(sys.argv) > 1 else 4
    torch.manual_seed(0)
    device = ttnn.open_device(device_id=0)
    layers = [GatedMlp(device) for _ in range(LAYERS)]
    digest = hashlib.sha256()
    start = time.perf_counter()
    for _ in range(tokens):
        x = upload(torch.randn(1, 1, BATCH, WIDTH), device)
        for layer in layers:
            x = layer(x)
        # Gemma's cap on the logits.
        x = ttnn.tanh(x / 30.0) * 30.0
        digest.update(ttnn.to_torch(x).view(torch.int16).numpy().tobytes())
    print(f"outputs {digest.hexdigest()[:16]}, {tokens} tokens in {time.perf_counter() - start:.3f} s")
    ttnn.close_device(device)


if __name__ == "__main__":
    main()
