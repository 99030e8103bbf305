"""plant_torch.py FAULT: compiles a model, with a custom pass of Inductor's in the middle of the pipeline."""

import sys

import torch
import torch._inductor.config

aten = torch.ops.aten
torch.manual_seed(1)
conv, dense = torch.nn.Conv2d(3, 4, 3), torch.nn.Linear(144, 5)


def model(x):
    active = torch.nn.functional.gelu(conv(x))
    scaled = torch.cumsum(active, 2) * torch.tensor([[float(i * j) for i in range(6)] for j in range(6)])
    return dense(torch.atan2(scaled, torch.sigmoid(active)).flatten(1))


def planted(graph):
    for node in graph.nodes:
        if (sys.argv[1], node.target) == ("attribute", aten.cumsum.default):
            node.args = (node.args[0], 3)
        elif (sys.argv[1], node.target) == ("operand", aten.atan2.default):
            node.args = node.args[::-1]
        elif (sys.argv[1], node.op) == ("weight", "get_attr"):
            with torch.utils._python_dispatch._disable_current_modes():
                setattr(graph.owning_module, node.target, getattr(graph.owning_module, node.target).flip(0))


torch._inductor.config.post_grad_custom_pre_pass = planted
with torch.no_grad():
    torch.compile(model)(torch.randn(2, 3, 8, 8))
