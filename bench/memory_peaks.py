"""Holds `irscope memory` against a framework's own peak: memory_peaks.py IRSCOPE jax|torch

Run it with a Python that has that framework.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# A model's name, its graph as text, and the framework's peak in bytes with the inputs and the weights.
Sample = tuple[str, str, int]


def jax_samples() -> Iterator[Sample]:
    """XLA's peak is its arguments, outputs and temporaries together."""
    import jax
    from jax import numpy as jnp

    def perceptron(params: Any, x: Any) -> Any:
        for w in params:
            x = jnp.tanh(x @ w)
        return (x**2).mean()

    def scanned(params: Any, x: Any) -> Any:
        return (jax.lax.scan(lambda h, w: (jnp.tanh(h @ w) + h, None), x, params)[0] ** 2).mean()

    def cnn(params: Any, x: Any) -> Any:
        for w in params:
            x = jax.nn.relu(jax.lax.conv(x, w, (1, 1), "SAME"))
        return x.mean()

    def transformer(params: Any, x: Any) -> Any:
        for q, k, v, up, down in params:
            x = x + jax.nn.softmax((x @ q) @ (x @ k).swapaxes(1, 2) / 8) @ (x @ v)
            x = x + jax.nn.gelu(x @ up) @ down
        return (x**2).mean()

    def of(*dims: int) -> Any:
        return jnp.zeros(dims, jnp.float32)

    layers = [(of(128, 128),) * 3 + (of(128, 512), of(512, 128))] * 4
    for name, function, arguments in (
        ("perceptron, training", jax.grad(perceptron), ([of(512, 512)] * 6, of(256, 512))),
        ("scanned layers, training", jax.grad(scanned), (of(8, 256, 256), of(512, 256))),
        ("CNN, training", jax.grad(cnn), ([of(16, 16, 3, 3)] * 5, of(8, 16, 32, 32))),
        ("transformer", transformer, (layers, of(8, 128, 128))),
        ("transformer, training", jax.grad(transformer), (layers, of(8, 128, 128))),
    ):
        compiled: Any = jax.jit(function).lower(*arguments).compile()
        use = compiled.memory_analysis()
        peak = use.argument_size_in_bytes + use.output_size_in_bytes + use.temp_size_in_bytes
        yield name, compiled.as_text(), peak - use.alias_size_in_bytes


def torch_samples() -> Iterator[Sample]:
    """PyTorch's peak is the most that its profiler saw allocated while the exported graph ran."""
    import torch
    from torch import nn

    def convolutions(groups: int) -> Any:
        block = [nn.Conv2d(32, 32, 3, padding=1, groups=groups), nn.BatchNorm2d(32), nn.ReLU(inplace=True)]
        return nn.Sequential(*block * 3)

    encoder = nn.TransformerEncoderLayer(128, 4, 512, batch_first=True)
    decoder = nn.Sequential(nn.ConvTranspose2d(32, 16, 2, 2), nn.GELU(), nn.Conv2d(16, 3, 1), nn.Flatten())
    for name, model, dims in (
        ("perceptron", nn.Sequential(nn.Linear(256, 1024), nn.GELU(), nn.Linear(1024, 10)), (2048, 256)),
        ("CNN", convolutions(1), (8, 32, 64, 64)),
        ("depthwise CNN", convolutions(32), (8, 32, 64, 64)),
        ("upsampler", decoder, (8, 32, 64, 64)),
        ("transformer", nn.TransformerEncoder(encoder, 2), (16, 128, 128)),
    ):
        x = torch.randn(dims)
        program = torch.export.export(model.eval(), (x,))
        module = program.module()
        with torch.no_grad(), torch.profiler.profile(profile_memory=True) as profile:
            module(x)
        with tempfile.NamedTemporaryFile(suffix=".json") as trace:
            profile.export_chrome_trace(trace.name)
            events = json.loads(Path(trace.name).read_bytes())["traceEvents"]
        changes = [event["args"] for event in events if event.get("name") == "[memory]"]
        before = changes[0]["Total Allocated"] - changes[0]["Bytes"]
        held = x.nbytes + sum(tensor.nbytes for tensor in program.state_dict.values())
        yield name, str(program), max(change["Total Allocated"] for change in changes) - before + held


def main() -> None:
    irscope, framework = sys.argv[1:]
    for name, text, peak in {"jax": jax_samples, "torch": torch_samples}[framework]():
        done = subprocess.run(
            [irscope, "memory", "-", "--json"], input=text, text=True, capture_output=True, check=True
        )
        answer = json.loads(done.stdout)
        ours = answer["peak_bytes"] + answer["weight_bytes"]
        print(f"{name:<26}{ours:>14,}{peak:>14,}{ours / peak:>7.2f}")


if __name__ == "__main__":
    main()
