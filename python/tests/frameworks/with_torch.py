import torch

torch.nn.Conv2d(3, 4, 3)(torch.ones(2, 3, 8, 8)).sum().backward()
print("trained")
raise RuntimeError("the script's own crash")
