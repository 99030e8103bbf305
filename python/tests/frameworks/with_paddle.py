import sys

import paddle


def model(gate):
    paddle.seed(1)
    with paddle.utils.unique_name.guard():
        return paddle.nn.Sequential(
            paddle.nn.Conv2D(3, 4, 3), gate, paddle.nn.Flatten(), paddle.nn.Linear(144, 5)
        )


def compile_it():
    config = paddle.inference.Config("good.json", "good.pdiparams")
    config.disable_glog_info()
    paddle.inference.create_predictor(config)


if sys.argv[1] == "save":
    for name, gate in (("good", paddle.nn.Sigmoid()), ("bad", paddle.nn.Tanh())):
        paddle.jit.save(model(gate), name, [paddle.static.InputSpec([2, 3, 8, 8], name="x")])
    paddle.jit.save(model(paddle.nn.Sigmoid()), "open", [paddle.static.InputSpec([None, 3, 8, 8], name="x")])
elif sys.argv[1] == "legacy":
    paddle.jit.save(model(paddle.nn.Hardswish()), "good", [paddle.static.InputSpec([2, 3, 8, 8], name="x")])
elif sys.argv[1] == "embedding":
    paddle.jit.save(
        paddle.nn.Embedding(50, 4), "embedding", [paddle.static.InputSpec([None, 6], "int64", "ids")]
    )
elif sys.argv[1] == "train":
    model(paddle.nn.Sigmoid())(paddle.ones([2, 3, 8, 8])).sum().backward()
    print("trained")
    raise RuntimeError("the script's own crash")
elif sys.argv[1] == "compile":
    compile_it()
    print("compiled")
else:
    import irscope

    with irscope.capture("passes") as folder:
        compile_it()
    print(irscope.stats(paddle.jit.load("good").program()).macs, len(irscope.open(folder)))
