"""Runs graphs on ONNX Runtime and on XLA, in a process of its own, since a mutant can crash or hang them."""

import multiprocessing
import multiprocessing.connection
import os
from functools import lru_cache
from typing import Any

import numpy

PATIENCE = 30  # Seconds.
Outputs = list[bytes]


def random_inputs(kinds: list[tuple[Any, Any]], seed: int) -> list[Any]:
    dice = numpy.random.default_rng(seed)
    return [
        numpy.asarray(
            dice.integers(0, 2, shape) if numpy.dtype(dtype).kind in "biu" else dice.normal(size=shape), dtype
        )
        for dtype, shape in kinds
    ]


def as_bytes(outputs: Any) -> Outputs:
    return [repr(numpy.shape(it)).encode() + numpy.asarray(it).tobytes() for it in outputs]


def run_onnx(contents: bytes) -> Outputs:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(contents, options)
    inputs = session.get_inputs()
    kinds = [(it.type[7:-1].replace("float", "float32"), it.shape) for it in inputs]
    feeds = [
        dict(zip((it.name for it in inputs), random_inputs(kinds, seed), strict=True)) for seed in range(4)
    ]
    return [it for feed in feeds for it in as_bytes(session.run(None, feed))]


def run_stablehlo(contents: bytes) -> Outputs:
    import jax
    from jax.extend.backend import get_backend
    from jaxlib import xla_client

    backend = get_backend("cpu")
    devices = xla_client.DeviceList(tuple(backend.local_devices()[:1]))
    program = backend.compile_and_load(contents, devices, xla_client.CompileOptions())
    module = xla_client.XlaComputation(program.hlo_modules()[0].as_serialized_hlo_module_proto())
    kinds = [(it.numpy_dtype(), it.dimensions()) for it in module.program_shape().parameter_shapes()]
    runs = [program.execute([jax.device_put(it) for it in random_inputs(kinds, seed)]) for seed in range(4)]
    return [it for outputs in runs for it in as_bytes(outputs)]


def run_hlo(contents: bytes) -> Outputs:
    from jaxlib import _jax, xla_client

    client: Any = xla_client  # It does not declare all that it exports.
    module = client.hlo.hlo_module_from_text(contents.decode())
    return run_stablehlo(bytes(_jax.mlir.hlo_to_stablehlo(module.as_serialized_hlo_module_proto())))


def serve(pipe: Any) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # The runtimes say at length why they refuse a graph.
    while True:
        judge, contents = pipe.recv()
        try:
            pipe.send(globals()[judge](contents))
        except ImportError:
            raise
        except Exception:
            pipe.send(None)


class Judge:
    def __init__(self) -> None:
        self.start()
        self.outputs_of_original = lru_cache(maxsize=None)(self.outputs)

    def start(self) -> None:
        self.pipe, theirs = multiprocessing.Pipe()
        self.process = multiprocessing.get_context("spawn").Process(target=serve, args=(theirs,), daemon=True)
        self.process.start()

    def outputs(self, judge: str, contents: bytes) -> Outputs | None:
        """None if the runtime cannot run it."""
        self.pipe.send((judge, contents))
        multiprocessing.connection.wait([self.pipe, self.process.sentinel], PATIENCE)
        try:
            if self.pipe.poll():
                outputs: Outputs | None = self.pipe.recv()
                return outputs
        except (EOFError, ConnectionError):
            pass
        self.process.kill()
        self.start()
        return None

    def agree(self, judge: str, original: bytes, edited: bytes) -> bool | None:
        """Whether the two give the same bits; None unless the runtime runs both."""
        expected = self.outputs_of_original(judge, original) if judge else None
        actual = self.outputs(judge, edited) if expected is not None else None
        return None if actual is None else actual == expected
