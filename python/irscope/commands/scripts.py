"""Writes the script that shows a packed case's fault with the framework alone."""

import json
import keyword
from pathlib import Path
from typing import Any

from ..errors import Error
from .case import Case

START = """\"\"\"Runs the case beside this file on {title}, and fails if an output is not as expected.\"\"\"

import io
import zipfile
from pathlib import Path
from urllib.parse import unquote

import numpy
{imports}

case = zipfile.ZipFile(Path(__file__).with_suffix(""))


def tensors(folder):
    members = [name for name in case.namelist() if name.startswith(folder)]
    return {{unquote(name[len(folder) : -4]): numpy.load(io.BytesIO(case.read(name))) for name in members}}


model, inputs = case.read({model!r}), tensors("0/inputs/")
"""
END = """
for name, expected in tensors("0/outputs/").items():
    scale = min(1, abs(expected * 1.0).max())
    numpy.testing.assert_allclose(outputs[name], expected, rtol={maxerr}, atol={maxerr} * scale, err_msg=name)
"""
LEVELS = ("ORT_DISABLE_ALL", "ORT_ENABLE_BASIC", "ORT_ENABLE_EXTENDED", "ORT_ENABLE_ALL")
NUMBERED = """outputs = {{f"output_{{index}}": {0} for index, result in enumerate({1})}}"""

ONNX = """options = onnxruntime.SessionOptions()
options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.{name}
session = onnxruntime.InferenceSession(model, options)
outputs = dict(zip([output.name for output in session.get_outputs()], session.run(None, inputs)))"""
RELAY = """with tvm.transform.PassContext(opt_level={level}):
    library = relay.build(relay.fromtext(model.decode()), "llvm")
executor = graph_executor.GraphModule(library["default"](tvm.cpu()))
executor.run(**inputs)
count = executor.get_num_outputs()
outputs = {{f"output_{{index}}": executor.get_output(index).numpy() for index in range(count)}}"""
RELAX = """module = tvm.ir.load_json(model.decode())
to_tensor = tvm.nd.array if hasattr(tvm, "nd") else tvm.runtime.tensor
names = [getattr(param, "name_hint", None) or param.name for param in module["main"].params]
arguments = [to_tensor(inputs[name]) for name in names]
results = relax.VirtualMachine(relax.build(module, "llvm"), tvm.cpu())["main"](*arguments)
"""
PADDLE = """with tempfile.TemporaryDirectory() as folder:
    Path(folder, "model.json").write_bytes(model)
    config = paddle.inference.Config(folder + "/model.json", "")
    config.switch_ir_optim({level} > 0)
    predictor = paddle.inference.create_predictor(config)
results = predictor.run([paddle.to_tensor(inputs[name]) for name in predictor.get_input_names()])
"""
JAX = """jax.config.update("jax_enable_x64", True)
device = jax.devices()[0]
module = ir.Module.parse({source}, mlir.make_ir_context())
devices = xla_client.DeviceList((device,))
executable = device.client.compile_and_load(module, devices, xla_client.CompileOptions())
results = executable.execute([jax.device_put(inputs[f"input_{{index}}"]) for index in range(len(inputs))])
"""
JAX_IMPORTS = """import jax
from jax._src.interpreters import mlir
from jax._src.lib import _jax, xla_client
from jax._src.lib.mlir import ir
from jaxlib import _hlo"""
FROM_HLO = (
    "_jax.mlir.hlo_to_stablehlo(_hlo.hlo_module_from_text(model.decode()).as_serialized_hlo_module_proto())"
)


def checked_name(name: str) -> str:
    """A name from a recording goes into the script only if it cannot be other code."""
    if not all(step.isidentifier() and not keyword.iskeyword(step) for step in name.split(".")):
        raise Error(f"'{name}' is no name that a script could use")
    return name


def python_of(value: Any) -> str:
    """Spells an argument of guest/fx_programs.py."""
    if isinstance(value, list):
        return f"[{', '.join(map(python_of, value))}]"
    if not isinstance(value, dict):
        return f"float({str(value)!r})" if isinstance(value, float) and value * 0 != 0 else repr(value)
    ((key, inner),) = value.items()
    if key == "dict":
        return "{" + ", ".join(f"{name!r}: {python_of(item)}" for name, item in inner.items()) + "}"
    if key in ("torch", "function"):
        return f"torch.{checked_name(inner)}" if key == "torch" else checked_name(inner)
    forms = {
        "node": "values[{}]",
        "tuple": "tuple({})",
        "slice": "slice(*{})",
        "ellipsis": "...",
        "device": "'cpu'",
    }
    return forms[key].format(python_of(inner))


def fx_body(program: dict[str, Any]) -> str:
    lines = ["values = {}"]
    specs = iter(enumerate(program["inputs"]))
    for node in program["nodes"]:
        spec = node
        if node["op"] == "placeholder":
            index, spec = next(specs)
            value = python_of(spec["number"]) if "number" in spec else f"inputs['input_{index}']"
        elif "file" in node:
            value = f"numpy.load(io.BytesIO(case.read({'model/' + node['file']!r})))"
        elif node["op"] == "output":
            return "\n".join([*lines, NUMBERED.format("result.double().numpy()", python_of(node["args"][0]))])
        elif "graph" in node:
            raise Error("the op has a subgraph, which a script cannot hold")
        else:
            value = (
                f"{checked_name(node['target'])}(*{python_of(node['args'])}, **{python_of(node['kwargs'])})"
            )
        if "dtype" in spec:
            value = f"torch.from_numpy({value}).to(torch.{checked_name(spec['dtype'])})"
        lines.append(f"values[{node['name']!r}] = {value}")
    raise Error("the graph has no output")


def script_for(case: Case, model: Path) -> str:
    level = 3 if case.opt_level is None else case.opt_level
    numbered = NUMBERED.format("result.numpy()", "results")
    if case.runtime == "onnxruntime":
        title, imports, body = "ONNX Runtime", "import onnxruntime", ONNX.format(name=LEVELS[level])
    elif case.runtime == "torch":
        title, imports, body = (
            "PyTorch",
            "import operator\nimport torch",
            fx_body(json.loads(model.read_bytes())),
        )
    elif case.runtime == "paddle":
        title, imports, body = (
            "Paddle",
            "import tempfile\nimport paddle",
            PADDLE.format(level=level) + numbered,
        )
    elif case.runtime == "jax":
        body = JAX.format(source=FROM_HLO if model.suffix == ".hlo" else "model.decode()")
        title, imports, body = "XLA", JAX_IMPORTS, body + NUMBERED.format("numpy.asarray(result)", "results")
    elif model.suffix == ".relay":
        imports = "import tvm\nfrom tvm import relay\nfrom tvm.contrib import graph_executor"
        title, body = "TVM", RELAY.format(level=level)
    elif model.suffix == ".json":
        title, imports, body = "TVM", "import tvm\nfrom tvm import relax", RELAX + numbered
    else:
        return ""
    return (
        START.format(title=title, imports=imports, model=case.model)
        + body
        + END.format(maxerr=json.dumps(case.maxerr))
    )
