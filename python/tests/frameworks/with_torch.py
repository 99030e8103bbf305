import sys
from pathlib import Path

import torch

net = torch.nn.Sequential(torch.nn.Conv2d(3, 4, 3), torch.nn.Sigmoid())
if sys.argv[1] == "train":
    net(torch.ones(2, 3, 8, 8)).sum().backward()
    print("trained")
    raise RuntimeError("the script's own crash")
if sys.argv[1] == "kernels":
    sys.path.insert(0, str(Path(__file__).parents[3] / "fixtures/torch"))
    from transformer import TOKENS, Transformer, broken

    model = torch.compile(Transformer())
    model(TOKENS).backward()
    with torch.profiler.profile(record_shapes=True) as profile:
        model(TOKENS).backward()
    profile.export_chrome_trace("profile.json")
    for dtype in (torch.float32, torch.float64):
        torch.compile(broken, backend="eager")(torch.ones(3, dtype=dtype))
    sys.exit()
with torch.no_grad():
    torch.compile(lambda x: net(x) * torch.tensor([[float(i * j) for i in range(6)] for j in range(6)]))(
        torch.ones(2, 3, 8, 8)
    )
print("compiled")
