"""What `check` finds in quantised and narrow models without a run, and `gate` as an assertion."""

import irscope
import numpy
import onnx
import pytest
from conftest import net

PAIR = "q = QuantizeLinear(x, a, z) y = DequantizeLinear(q, b, w)"


def faults_in(body, result="float", **weights):
    model = onnx.parser.parse_model(
        f'<ir_version: 9, opset_import: ["": 19]> g (float[2,100] x) => ({result}[2,100] y) {{ {body} }}'
    )
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(numpy.asarray(array), name) for name, array in weights.items()
    )
    return [
        (found.rule, found.message) for found in irscope.check(model).findings if found.severity == "fault"
    ]


def pair(first, second, zero=3):
    return faults_in(
        PAIR, a=numpy.float32(first), b=numpy.float32(second), z=numpy.uint8(3), w=numpy.uint8(zero)
    )


@pytest.mark.parametrize("scale", [1.33e36, 0, numpy.nan, numpy.inf])
def test_an_absurd_scale_is_a_fault_also_in_one_channel(scale):
    assert {rule for rule, _ in pair(scale, scale)} == {"scale"}
    channels = numpy.full(100, 0.1, "float32")
    channels[70] = scale
    ((rule, message),) = faults_in("q = QuantizeLinear(x, a) y = DequantizeLinear(q, a)", a=channels)
    assert (rule, f"has a scale of {scale:.3g}" in message) == ("scale", True)


def test_a_pair_must_agree():
    assert pair(0.1, 0.1) == []
    assert pair(0.1, 0.2) == [
        ("pair", "DequantizeLinear id:1 has a scale of 0.2, but QuantizeLinear id:0 quantised with 0.1")
    ]
    assert "zero point of 4" in pair(0.1, 0.1, zero=4)[0][1]


def test_a_constant_overflows_float16_in_a_cast_or_as_a_stored_factor():
    masked = "m = Mul(x, c) y = Cast <to = 10> (m)"
    assert [rule for rule, _ in faults_in(masked, "float16", c=numpy.float32(-3.4e38))] == ["overflow"]
    assert faults_in(masked, "float16", c=numpy.float32(1e5)) == []
    infinite = numpy.full(100, numpy.inf, "float16")
    assert [rule for rule, _ in faults_in("h = Cast <to = 10> (x) y = Mul(h, c)", "float16", c=infinite)] == [
        "overflow"
    ]
    assert faults_in("h = Cast <to = 10> (x) y = Sub(h, c)", "float16", c=infinite) == []


def test_a_gate_is_an_assertion_with_a_message():
    assert irscope.gate(net(), baseline="net.onnx", expect="type:Sigmoid == 1")
    with pytest.raises(AssertionError, match="the gate fails; type:Sigmoid == 1: it has 0 matches"):
        assert irscope.gate(net(("gate", "Tanh")), expect="type:Sigmoid == 1")
