"""Narrow models of real architectures, with random weights."""

from collections.abc import Callable
from typing import Any

import torch
import torchvision
import transformers
from torch import nn

IMAGE = (torch.rand(1, 3, 64, 64),)
TOKENS = (torch.randint(1, 90, (2, 8)), torch.ones(2, 8, dtype=torch.int64))
ENCODER: dict[str, Any] = {
    "hidden_size": 32,
    "num_hidden_layers": 4,
    "num_attention_heads": 4,
    "intermediate_size": 64,
}


class FirstOutput(nn.Module):
    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, x: Any, mask: Any = None) -> Any:
        return (self.model(x) if mask is None else self.model(x, attention_mask=mask))[0]


class Lstm(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.inner, self.outer, self.head = nn.Linear(16, 64), nn.Linear(16, 64), nn.Linear(16, 10)

    def forward(self, x: Any) -> Any:
        hidden = cell = x[:, 0] * 0
        for step in x.unbind(1):
            enter, forget, new, leave = (self.inner(step) + self.outer(hidden)).chunk(4, 1)
            cell = forget.sigmoid() * cell + enter.sigmoid() * new.tanh()
            hidden = leave.sigmoid() * cell.tanh()
        return self.head(hidden)


class Unet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(self.block(a, b) for a, b in ((3, 8), (8, 16), (16, 32)))
        self.up = nn.ModuleList(self.block(a, b) for a, b in ((48, 16), (24, 8)))

    @staticmethod
    def block(inputs: int, outputs: int) -> nn.Module:
        def half(width: int) -> list[nn.Module]:
            return [nn.Conv2d(width, outputs, 3, padding=1), nn.BatchNorm2d(outputs), nn.SiLU()]

        return nn.Sequential(*half(inputs), *half(outputs))

    def forward(self, x: Any) -> Any:
        skips: list[Any] = []
        for block in self.down:
            x = block(nn.functional.max_pool2d(x, 2) if skips else x)
            skips.append(x)
        for block, skip in zip(self.up, skips[-2::-1], strict=True):
            x = block(torch.cat([nn.functional.interpolate(x, scale_factor=2), skip], 1))
        return x


class Mixer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.patches, self.head = nn.Conv2d(3, 24, 16, 16), nn.Linear(24, 10)
        self.norms = nn.ModuleList(nn.LayerNorm(24) for _ in range(8))
        self.mixes = nn.ModuleList(
            nn.Sequential(nn.Linear(width, 48), nn.GELU(), nn.Linear(48, width)) for width in [16, 24] * 4
        )

    def forward(self, x: Any) -> Any:
        x = self.patches(x).flatten(2).transpose(1, 2)
        for index, (norm, mix) in enumerate(zip(self.norms, self.mixes, strict=True)):
            x = x + (mix(norm(x)) if index % 2 else mix(norm(x).transpose(1, 2)).transpose(1, 2))
        return self.head(x.mean(1))


def hub(name: str, attention: str, **options: Any) -> nn.Module:
    config = getattr(transformers, name.removesuffix("Encoder") + "Config")(**options)
    config.use_cache = False
    config._attn_implementation = (
        "eager" if name in ("ResNet", "ConvNext", "T5Encoder", "Swin") else attention
    )
    return FirstOutput(getattr(transformers, name + "Model")(config))


def builders(attention: str) -> dict[str, Callable[[], nn.Module]]:
    vision, widths = torchvision.models, [8, 16, 24, 32]
    return {
        "resnet": lambda: hub(
            "ResNet", attention, embedding_size=8, hidden_sizes=widths, depths=[2, 2, 2, 2]
        ),
        "mobilenet": lambda: vision.mobilenet_v3_small(num_classes=10, width_mult=0.5),
        "squeezenet": lambda: vision.squeezenet1_1(num_classes=10),
        "densenet": lambda: vision.DenseNet(8, (3, 3, 3), 16, num_classes=10),
        "deeplab": lambda: nn.Sequential(
            *(vision.segmentation.deeplabv3.ASPP(width, [2, 4, 6], 8) for width in (3, 8, 8))
        ),
        "shufflenet": lambda: vision.shufflenet_v2_x0_5(num_classes=10),
        "googlenet": lambda: vision.googlenet(num_classes=10, aux_logits=False, init_weights=False),
        "convnext": lambda: hub("ConvNext", attention, hidden_sizes=widths, depths=[1, 1, 2, 1]),
        "unet": Unet,
        "mixer": Mixer,
        "lstm": Lstm,
        "swin": lambda: hub("Swin", attention, embed_dim=16, depths=[2, 2], num_heads=[2, 4], window_size=4),
        "vit": lambda: hub("ViT", attention, image_size=64, **ENCODER),
        "bert": lambda: hub("Bert", attention, vocab_size=99, **ENCODER),
        "llama": lambda: hub("Llama", attention, vocab_size=99, num_key_value_heads=2, **ENCODER),
        "gpt2": lambda: hub("GPT2", attention, vocab_size=99, n_embd=32, n_layer=4, n_head=4),
        "distilbert": lambda: hub("DistilBert", attention, vocab_size=99, dim=32, n_heads=4, hidden_dim=64),
        "t5": lambda: hub("T5Encoder", attention, vocab_size=99, d_model=32, d_kv=8, d_ff=64, num_heads=4),
    }


def onnx_builders() -> dict[str, Callable[[], nn.Module]]:
    """These are only exported to ONNX, whose optimisers make the largest rewrites."""
    blocks, pyramid = torchvision.models.inception, {"hidden_sizes": [8, 16, 40, 32], "depths": [1, 1, 2, 1]}
    return {
        "albert": lambda: hub("Albert", "eager", vocab_size=99, embedding_size=16, **ENCODER),
        "bloom": lambda: hub("Bloom", "eager", vocab_size=99, hidden_size=32, n_layer=4, n_head=4),
        "deberta": lambda: hub("DebertaV2", "eager", vocab_size=99, **ENCODER),
        "poolformer": lambda: hub("PoolFormer", "eager", **pyramid),
        "segformer": lambda: hub("Segformer", "eager", **pyramid),
        "inception": lambda: nn.Sequential(blocks.InceptionA(3, 8), blocks.InceptionB(232)),
    }


ARCHITECTURES = list(builders(""))
LANGUAGE = {"bert", "llama", "gpt2", "distilbert", "t5", "albert", "bloom", "deberta"}


def model_of(architecture: str, attention: str) -> tuple[nn.Module, tuple[Any, ...]]:
    """Returns the model and its example inputs. `attention` is "eager" or "sdpa"."""
    torch.manual_seed(0)
    model = (builders(attention) | onnx_builders())[architecture]().eval().requires_grad_(False)
    for name, tensor in model.state_dict().items():  # Biases and scales would otherwise all be alike.
        if tensor.is_floating_point() and tensor.dim() == 1:
            tensor.uniform_(*((0.9, 1.1) if name.endswith(("weight", "var")) else (-0.1, 0.1)))
    if architecture == "lstm":
        return model, (torch.rand(2, 5, 16),)
    return model, TOKENS if architecture in LANGUAGE else IMAGE
