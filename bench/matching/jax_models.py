"""Narrow models in JAX. Each takes a function that gives it the next weight of a shape."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp

Weight = Callable[..., Any]


def dense(w: Weight, x: Any, width: int) -> Any:
    return x @ w(x.shape[-1], width) + w(width)


def conv(w: Weight, x: Any, width: int, size: int = 3, stride: int = 1, groups: int = 1) -> Any:
    kernel = w(size, size, x.shape[-1] // groups, width)
    layouts = ("NHWC", "HWIO", "NHWC")
    return jax.lax.conv_general_dilated(x, kernel, (stride, stride), "SAME", None, None, layouts, groups)


def batch_norm(w: Weight, x: Any) -> Any:
    return (x - w(x.shape[-1])) * jax.lax.rsqrt(w(x.shape[-1]) + 1e-5) * w(x.shape[-1]) + w(x.shape[-1])


def layer_norm(w: Weight, x: Any) -> Any:
    centred = x - x.mean(-1, keepdims=True)
    return centred * jax.lax.rsqrt((centred**2).mean(-1, keepdims=True) + 1e-5) * w(x.shape[-1]) + w(
        x.shape[-1]
    )


def rms_norm(w: Weight, x: Any) -> Any:
    return x * jax.lax.rsqrt((x**2).mean(-1, keepdims=True) + 1e-6) * w(x.shape[-1])


def attend(heads: list[Any], adjust: Callable[[Any], Any]) -> Any:
    shares = jax.nn.softmax(adjust(jnp.einsum("bqhd,bkhd->bhqk", heads[0], heads[1])))
    return jnp.einsum("bhqk,bkhd->bqhd", shares, heads[2]).reshape(4, 8, 32)


def resnet(w: Weight, x: Any) -> Any:
    for width in (8, 8, 16, 16):
        skip = x if x.shape[-1] == width else batch_norm(w, conv(w, x, width, 1))
        x = jax.nn.relu(batch_norm(w, conv(w, jax.nn.relu(batch_norm(w, conv(w, x, width))), width)) + skip)
    return dense(w, x.mean((1, 2)), 12)


def unet(w: Weight, x: Any) -> Any:
    skips = []
    for width in (8, 16):
        skips.append(x := jax.nn.silu(layer_norm(w, conv(w, x, width))))
        x = conv(w, x, width, stride=2)
    for skip in reversed(skips):
        x = jnp.concatenate([x.repeat(2, 1).repeat(2, 2), skip], -1)
        x = jax.nn.silu(layer_norm(w, conv(w, x, skip.shape[-1])))
    return x


def convnext(w: Weight, x: Any) -> Any:
    for width in (8, 16):
        x = layer_norm(w, conv(w, x, width, 2, 2))
        for _ in range(2):
            mixed = layer_norm(w, conv(w, x, width, 7, groups=width))
            x = x + dense(w, jax.nn.gelu(dense(w, mixed, 4 * width)), width) * w(width)
    return dense(w, x.mean((1, 2)), 12)


def bert(w: Weight, x: Any) -> Any:
    for _ in range(3):
        heads = [dense(w, x, 32).reshape(4, 8, 4, 8) for _ in range(3)]
        x = layer_norm(w, x + dense(w, attend(heads, lambda scores: scores / 8**0.5), 32))
        x = layer_norm(w, x + dense(w, jax.nn.gelu(dense(w, x, 64), approximate=False), 32))
    return x


def llama(w: Weight, x: Any) -> Any:
    angles = jnp.arange(8.0)[:, None, None] * w(8)
    for _ in range(3):
        normed = rms_norm(w, x)
        heads = [(normed @ w(32, 32)).reshape(4, 8, 4, 8) for _ in range(3)]
        for i in (0, 1):
            turned = jnp.concatenate([-heads[i][..., 4:], heads[i][..., :4]], -1)
            heads[i] = heads[i] * jnp.cos(angles) + turned * jnp.sin(angles)
        x = x + attend(heads, lambda scores: jnp.where(jnp.tri(8, dtype=bool), scores, -1e9)) @ w(32, 32)
        normed = rms_norm(w, x)
        x = x + (jax.nn.silu(normed @ w(32, 64)) * (normed @ w(32, 64))) @ w(64, 32)
    return x


def t5(w: Weight, x: Any) -> Any:
    bias = w(16, 4)[jnp.arange(8)[:, None] - jnp.arange(8) + 7].transpose(2, 0, 1)
    for _ in range(3):
        normed = rms_norm(w, x)
        heads = [(normed @ w(32, 32)).reshape(4, 8, 4, 8) for _ in range(3)]
        x = x + attend(heads, lambda scores: scores + bias) @ w(32, 32)
        x = x + jax.nn.relu(rms_norm(w, x) @ w(32, 64)) @ w(64, 32)
    return rms_norm(w, x)


def mixer(w: Weight, x: Any) -> Any:
    for _ in range(3):
        x = x + dense(w, jax.nn.gelu(dense(w, layer_norm(w, x).swapaxes(1, 2), 16)), 8).swapaxes(1, 2)
        x = x + dense(w, jax.nn.gelu(dense(w, layer_norm(w, x), 64)), 32)
    return x.mean(1)


def lstm(w: Weight, x: Any) -> Any:
    x = x.swapaxes(0, 1)
    for _ in range(2):
        weights = (w(32, 128), w(32, 128), w(128))

        def step(state: Any, item: Any, weights: Any = weights) -> Any:
            enter, forget, new, leave = jnp.split(
                item @ weights[0] + state[0] @ weights[1] + weights[2], 4, -1
            )
            cell = jax.nn.sigmoid(forget) * state[1] + jax.nn.sigmoid(enter) * jnp.tanh(new)
            hidden = jax.nn.sigmoid(leave) * jnp.tanh(cell)
            return (hidden, cell), hidden

        x = jax.lax.scan(step, (jnp.zeros((4, 32)),) * 2, x)[1]
    return x


MODELS = {model.__name__: model for model in (resnet, unet, convnext, bert, llama, t5, mixer, lstm)}


def lowered(architecture: str, is_training: bool, is_sharded: bool) -> Any:
    """Training takes the gradient of the squared output. Sharding splits the batch and the matrices."""
    model = MODELS[architecture]
    x_shape = (4, 16, 16, 4) if architecture in ("resnet", "unet", "convnext") else (4, 8, 32)
    shapes: list[tuple[int, ...]] = []

    def note(*shape: int) -> Any:
        shapes.append(shape)
        return jnp.zeros(shape)

    def forward(weights: list[Any], x: Any) -> Any:
        rest = iter(weights)
        return model(lambda *_: next(rest), x)

    def argument(shape: tuple[int, ...], *axes: str | None) -> Any:
        if not is_sharded:
            return jax.ShapeDtypeStruct(shape, jnp.float32)
        mesh = jax.sharding.Mesh([jax.devices()[:2], jax.devices()[2:]], ("batch", "model"))
        return jax.ShapeDtypeStruct(shape, jnp.float32, sharding=jax.NamedSharding(mesh, jax.P(*axes)))

    jax.eval_shape(lambda: model(note, jnp.zeros(x_shape)))
    step = jax.grad(lambda weights, x: (forward(weights, x) ** 2).mean()) if is_training else forward
    weights = [argument(shape, None, "model") if len(shape) == 2 else argument(shape) for shape in shapes]
    return jax.jit(step).lower(weights, argument(x_shape, "batch"))
