import sys

import torch

net = torch.nn.Sequential(torch.nn.Conv2d(3, 4, 3), torch.nn.Sigmoid())
if sys.argv[1] == "train":
    net(torch.ones(2, 3, 8, 8)).sum().backward()
    print("trained")
    raise RuntimeError("the script's own crash")
with torch.no_grad():
    torch.compile(lambda x: net(x) * torch.tensor([[float(i * j) for i in range(6)] for j in range(6)]))(
        torch.ones(2, 3, 8, 8)
    )
print("compiled")
