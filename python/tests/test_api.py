import os
import threading
import time
import urllib.request
from pathlib import Path

import irscope
import numpy
import onnx
import pandas
import pytest
from conftest import ROOT, irscope_does, net
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

PASSES = ROOT / "examples/passes"


def test_walks_a_live_model():
    model = net()
    stage = irscope.open(model, shapes={"x": (2, 3, 8, 8)})[0]
    conv = stage.ops[0]
    assert (conv.name, conv.type, conv.attrs["pads"]) == ("conv", "Conv", [1, 1, 1, 1])
    assert [op.name for op in stage.ops[1].results[0].users] == ["gate", "gated"]
    assert conv.results[0].producer == conv
    assert stage.outputs[0].shape == (2, 5)
    for weight, stored in zip(stage.weights, model.graph.initializer, strict=True):
        numpy.testing.assert_array_equal(weight.numpy(), onnx.numpy_helper.to_array(stored), strict=True)
    with pytest.raises(irscope.Error, match="does not hold its contents"):
        conv.results[0].numpy()
    assert irscope.stats(stage).macs == 2 * (4 * 8 * 8 * 27 + 20)


def test_gives_weights_of_every_dtype():
    path = ROOT / "fixtures/onnx/dtypes.onnx"
    stored = {it.name: onnx.numpy_helper.to_array(it) for it in onnx.load(path).graph.initializer}
    weights = [it for it in irscope.open(path).last.weights if it.name in stored]
    assert len(weights) > 10
    for weight in weights:
        numpy.testing.assert_array_equal(
            weight.numpy(), stored[weight.name].astype(weight.numpy().dtype), weight.name
        )


def test_mirrors_the_commands():
    compilation = irscope.open(PASSES)
    assert [stage.name for stage in compilation][-2:] == ["FoldConstant", "FuseOps"]
    assert (
        irscope.diff(compilation["FuseOps"]).summary
        == irscope.diff(compilation[4], compilation[5]).summary
        != {}
    )
    assert irscope.diff(net(), net(("gate", "Tanh"))).rows[0]["before"] == "gate"
    conv = irscope.find(compilation[0], "type:nn.conv2d")[0]
    assert irscope.history(conv)[-1].after[0].type == "nn.conv2d"
    assert pandas.DataFrame(irscope.passes(PASSES).rows)["ops"].iloc[-1] == len(compilation.last.ops)
    assert pandas.DataFrame(irscope.stats(PASSES, by="type").rows)["macs"].sum() == irscope.stats(PASSES).macs
    assert irscope.memory(net(), {"x": (1, 3, 8, 8)}).peak_bytes == 3 * 4 * 4 * 8 * 8
    assert irscope.check(PASSES).rows == []
    assert {row["stream"] for row in irscope.streams(ROOT / "fixtures/ge/dumps").rows} == {0, 1}
    assert (
        len(irscope.profile(ROOT / "fixtures/megengine/profile.json.gz", top=2, order_by="+time").rows) == 2
    )


def test_trouble_is_an_error_and_damage_a_warning():
    with pytest.raises(irscope.Error, match="gone.onnx: cannot read"):
        irscope.open("gone.onnx")
    with pytest.raises(irscope.Error, match="has no input 'z'"):
        irscope.stats("net.onnx", {"z": (1,)})
    with pytest.raises(TypeError, match="not int"):
        irscope.open(3)
    Path("-cut.onnx").write_bytes(Path("net.onnx").read_bytes()[:150])
    with pytest.warns(irscope.InputWarning):
        assert irscope.stats("-cut.onnx").json["partial"]


def test_a_comparison_is_a_tree_to_walk():
    values = {name: numpy.ones(3, "float32") for name in "xcrgm"}
    numpy.savez("a.npz", **values)
    numpy.savez("b.npz", **values | {name: 2 * values[name] for name in "rm"})
    found = irscope.compare("a.npz", "b.npz", graph=net())
    assert not found.ok
    assert [root.op.name for root in found.roots] == ["relu"]
    assert [it.name for it in found["r"].consumers] == ["g", "m"]
    assert [it.name for it in found["m"].dependencies] == ["r", "g"]
    assert found["r"].spoiled == [found["m"]]


def test_draws_inline_and_serves():
    assert ">Conv<" in irscope.draw(net())._repr_svg_()
    assert "<svg" in irscope.open(PASSES)._repr_svg_()
    assert "Tanh" in irscope.draw(net(("gate", "Tanh")), before=net()).svg
    with irscope.view(net(), browser=False) as viewer:
        assert b'"ops": 8' in urllib.request.urlopen(viewer.url + "api/graph?stage=0").read()
    with pytest.raises(OSError, match="refused"):
        urllib.request.urlopen(viewer.url)


def test_releases_the_lock_while_it_works():
    os.mkfifo("pipe")
    found = []
    reader = threading.Thread(target=lambda: found.append(irscope.open("pipe")), daemon=True)
    reader.start()
    time.sleep(0.2)
    assert reader.is_alive()  # It waits for the pipe, and yet this thread runs.
    Path("pipe").write_bytes(net().SerializeToString())
    reader.join()
    assert len(found[0].last.ops) == 8


def test_tensorboard_loads_the_export():
    irscope_does("export", "net.onnx", "--shape", "x=1x3x8x8", "--to", "tensorboard", "-o", "logs")
    events = EventAccumulator("logs").Reload()
    nodes = {node.name: node for node in events.Graph().node}
    assert list(nodes["gated"].input) == ["relu", "gate"]
    assert [dim.size for dim in nodes["conv"].attr["_output_shapes"].list.shape[0].dim] == [1, 4, 8, 8]
    assert max(it.value for it in events.Scalars("memory/live_bytes")) == 3072
    assert b"Peak: 3,072 bytes" in events.Tensors("memory/peak")[0].tensor_proto.string_val[0]


def test_draw_takes_visutvms_flags():
    irscope_does("draw", "-ri", PASSES / "0_Imported.relay", "-sn", "one", "-wi")
    irscope_does(
        "draw",
        "-bp",
        PASSES / "4_FoldConstant.relay",
        "-ap",
        PASSES / "5_FuseOps.relay",
        "-pn",
        "FuseOps",
        "-sn",
        "two",
    )
    assert "1×3×32×32" in Path("one.svg").read_text()
    assert "moved into" in Path("two.svg").read_text()


def test_stages_are_indexed_like_a_list():
    compilation = irscope.open(PASSES)
    assert compilation[numpy.int64(2)].name == "EliminateCommonSubexpr"
    assert [stage.index for stage in compilation[1:3]] == [1, 2]
