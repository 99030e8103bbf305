"""HLO, MLIR, Relay, Relax, FX, Paddle's PIR text and GE's readable dump."""

import re
import tarfile
from random import Random

from .lines import LineEditors, Syntax, exchange_lines
from .subject import FIXTURES, Format, Subject, files, in_series, stages_of_log

QUOTED = r'"(?:[^"\\\n]|\\.)*"'
BRACED = r"\{(?:[^{}\n\"]|" + QUOTED + r")*\}"

HLO = LineEditors(
    Syntax(
        meaningless=(
            rf"^(?:HloModule \S+|\d+ .*)|metadata={BRACED}|/\*.*?\*/|^\S.* \{{$"
            rf"|entry_computation_layout=.*?\)\}}",
            # The types of tuples and of wrappers repeat those of their parts.
            r"= (\(.*?\)|\S+) (?:tuple|get-tuple-element|fusion|call|parameter)\(",
            r"parameter\((\d+)\)",
        ),
        value=r"(?<![\w.=%\"-])(?!ROOT)%?[A-Za-z_][\w.-]*(?![\w.=\[(\"-])",
        definition=r" +(?:ROOT )?\S+ = ",
        header=r"\S.* \{$",
        commutative=r" (add|multiply|maximum|minimum|and|or|xor)\("
        r"|calls=%wrapped_(add|multiply|maximum|minimum|and|or|xor)_computation",
        impure=r"ROOT|infeed|outfeed",
        packaging=r" (tuple|get-tuple-element|call|fusion)\(",
        fixed_name=r" parameter\(",
        function=r"(?:calls|to_apply|body|condition)=(?P<name>[%\w.-]+)",
        words=(
            "add subtract multiply divide maximum minimum",
            "exponential tanh negate log rsqrt sqrt",
            "f32 f16 bf16",
            "s32 u32",
            "EQ NE LT LE GT GE",
            "true false",
            "kLoop kInput kCustom",
        ),
    )
)


def hlo_subjects() -> list[Subject]:
    with tarfile.open(FIXTURES / "xla/train_step.tar.xz") as archive:
        names = sorted(it for it in archive.getnames() if re.search(r"jit_train_step\.\d{4}\.", it))
        stages = [Subject(name, file.read()) for name in names if (file := archive.extractfile(name))]
    whole = files("xla/*.hlo", "xla/assorted-lowered.hlo.gz", "xla/assorted-compiled.hlo.gz", "mutants/*.hlo")
    return [*whole * 5, *in_series(stages)]


MLIR = LineEditors(
    Syntax(
        meaningless=(
            rf"//.*|^#loc.*|loc\((?:{QUOTED}|[^()\n]|\([^()\n]*\))*\)",
            # A use repeats the types of its operands, and a function's heading those of what it returns.
            r" : (\(.*\)) ->",
            r"func .*\) ->(.*) \{$",
            r"memref\.copy .* : (.*)",
            r"dense<1> : tensor<(\d)xi64>",  # The op fixes how many strides it has.
            r'"0x[0-9A-F]{8}(?=[0-9A-F]+"$)',  # The alignment of a resource.
            r"(?<!-> )(?<!to )(?<!\w: )(?<!> : )\b(?:tensor|memref|vector)<(?:[^<>\n]|<[^<>\n]*>)*>",
        ),
        value=r"%[\w$.-]+",
        definition=r" *%[^=\n]* = ",
        header=r" *(\w+\.func |\^bb)",
        commutative=r"\.(add|mul|multiply|maximum|minimum|and|or|xor|add[fi]|mul[fi]|andi|ori|xori|m(ax|in)\w*[fi])\b",
        impure=r"memref|\{$|\{ *(//.*)?$|custom_call|global|ptr"
        r"|linalg\.(reduce|map)|\.while|\.reduce\(|scf\.",
        function=r"call (?P<name>@[\w.]+)",
        words=(
            "add subtract multiply divide maximum minimum",
            "addf subf mulf divf",
            "addi subi muli",
            "exponential tanh negate",
            "EQ NE LT LE GT GE",
            "slt sle sgt eq ne",
            "olt ogt oeq",
            "true false",
            "parallel reduction",
            "d0 d1",
        ),
    )
)

RELAY = LineEditors(
    Syntax(
        meaningless=(
            r"/\*.*?\*/|^#\[.*|hash=\"\w+\"|meta\[[\w.]+\]\[\d+\]|(?<=\) )-> .*(?= \{$)|metadata=\{.*\}",
            r"let %\w+(: .*?) =",
        ),
        value=r"%[A-Za-z_]\w*|%\d+",
        definition=r" *(?:let )?%\w+[^=\n]* = ",
        header=r"def |fn | *%\w+ = fn ",
        commutative=r"\b(add|multiply|maximum|minimum)\(",
        impure=r"\{$|let |ref",
        packaging=r"= (\(|%\w+\.\d|%\w+\()",
        function=r"(?P<name>@\w+)\(",
        words=(
            "add subtract multiply divide",
            "relu softmax",
            "sqrt negative exp tanh sigmoid",
            "True False",
            "float32 float16",
        ),
    )
)

RELAX = LineEditors(
    Syntax(
        meaningless=(
            r"^ *(?:#|from |import ).*|R\.output\(.*|metadata\[.*?\]\[\d+\]|(?<=\) )-> .*:$",
            r"^metadata = (?:.|\n)*?\"\"\"\)",
            r"^ +\w+(: .*) = (?:\w+$|R\.match_cast\()",  # This only repeats the type of what follows.
        ),
        value=r"(?<![\w.\"])[a-z_]\w*(?![\w(.\"=])",
        definition=r" +\w+(?::[^=\n]*(?:dtype=[^=\n]*)*)? = ",
        header=r" *def ",
        commutative=r"R\.(add|multiply|maximum|minimum)\(",
        impure=r"T\.|cls = |alloc|kill|call_packed|inplace|cls\.\w+\(",
        packaging=r" = (\w+(\[\d+\])?|\w+(, \w+)+|\(.*\))$",
        fixed_name=r"T\.|cls = ",
        function=r"cls\.(?P<name>\w+)",
        words=("add subtract multiply divide", "relu gelu silu", "True False", "NCHW NHWC"),
    )
)

FX = LineEditors(
    Syntax(
        meaningless=(
            r"#.*|;  .* = None$|\[num_users=\d+\]"
            r"|^(?:Graph signature|Range constraints)(?:.|\n)*|target=\w+\]",
            r", (['\"][^'\"\n]* [^'\"\n]*['\"])",  # The message of an assertion.
            r"\]\[([^\]\n]*)\]\w*\"",  # Strides, which the stage before may not print.
        ),
        value=r"(?<![\w.\"'])%?[A-Za-z_]\w*(?![\w(\"']|\s?=|\.ops|\.nn)",
        definition=r" +%?\w+(?: ?: (?:\"[^\"]*\"|\[.*?\]))?(?: =|$) ",
        header=r" *def ",
        commutative=r"\.(add|mul|maximum|minimum|eq|ne)[.(\]]| [+*] ",
        impure=r"_\.|_\(|placeholder|inplace|in order|[-+*]= |grad_enabled|autocast",
        packaging=r" = ([\w.]+(\[\d+\])?(;|$))|operator\.getitem",
        in_place=r"aten\.\w+_\.",
        fixed_name=r"placeholder",
        function=r"(?<= = )self\.(?P<name>\w*(?:graph|submod)\w*)",
        words=("add sub mul div", "sin cos relu tanh", "True False", "f32 f16", "min max", "None 1"),
    )
)

PIR = LineEditors(
    Syntax(
        meaningless=(
            r"\[id:\d+\]|\"(?!data)\w+\(phi_kernel\)\"|(?<= : )\(.*\)(?= ->)"
            r"|(?:is_distributed|is_parameter|need_clip|persistable|stop_gradient"
            r"|trainable):\[.*?\]|origin_id:\d+|\"(?:pd_op\.data|data\(phi_kernel\))\" .*\}"
            r"|(?:struct_name|parameter_name):\".*?\"",
        ),
        value=r"%\d+",
        definition=r" *\([^()]*\) = ",
        header=r"(?!)",
        commutative=r"pd_op\.(add|multiply)\b",
        impure=r"\{$|_\"|fetch|data\(phi",
        words=("add subtract multiply divide", "relu tanh", "true false", "NCHW NHWC", "EXPLICIT SAME"),
    )
)

GE_READABLE = LineEditors(
    Syntax(
        meaningless=(r"\[#users=\d+\]|^graph.*",),
        value=r"%[\w/.]+",
        definition=r" +%\S+ : \S+ = ",
        header=r"(?!)",
        commutative=r"type=(Add|Mul)\]",
        impure=r"get_element",
        packaging=r"get_element",
        words=("Add Sub Mul", "Relu Tanh Sigmoid", "true false"),
    )
)


def mlir_subjects() -> list[Subject]:
    logs = [
        stages_of_log(f"mlir/logs/{it}.log.gz", r"^// -----// IR Dump.*", "@main")
        for it in ("lowering", "after")
    ]
    whole = files("mlir/models/*.mlir", "mlir/opt/*.mlir", "mlir/stablehlo/*.mlir", "mutants/*.mlir")
    return [*whole, *files("mutants/*.mlir") * 3, *files("mlir/stablehlo/cnn.mlir") * 8, *logs[0], *logs[1]]


def relay_subjects() -> list[Subject]:
    log = stages_of_log("tvm/relay/build.log.gz", r"^\w+ Running Pass: .*", "def @main(%data")
    log = [
        it for it in log if b"@_tmp" not in it.contents + (it.earlier or b"")
    ]  # A copy, made to infer a type.
    return [
        *files("tvm/relay/mlp.txt.gz", "tvm/relay/lstm.txt.gz", "tvm/relay/dcgan.txt.gz", "mutants/*.relay"),
        *log,
    ]


def relax_subjects() -> list[Subject]:
    log = stages_of_log("tvm/relax-0.27/passes.log.gz", r"^\w+ Running Pass: .*", "@R.function")
    return [*files("tvm/relax-*/co*.txt"), *log]


def fx_subjects() -> list[Subject]:
    decomposed = in_series(files("torch/cnn.txt", "torch/cnn-core.txt.gz"))
    whole = files(
        "torch/attention*.txt",
        "torch/cnn*.txt",
        "torch/control.txt",
        "torch/*-dynamo.txt",
        "mutants/*.py.txt",
    )
    return [*whole, *files("mutants/*.py.txt") * 2, *decomposed * 6]


def pir_subjects() -> list[Subject]:
    return stages_of_log("paddle/pir/conv.log.gz", r"^===-+===\n.*\n===-+===|(?<=^\})$", "pd_op.softmax")


def ge_readable_subjects() -> list[Subject]:
    return [*files("ge/control_flow_readable.txt") * 3, *in_series(files("ge/dumps/*/ge_readable_*"))]


SHARDINGS = HLO.replace(r"sharding=\{devices[^{}]*\}", lambda old, dice: "sharding={replicated}")
WHOLE_ZERO = HLO.replace(r"(?<=f32\[\] constant\()0(?=\))", lambda old, dice: "-0")


def exchange_parameters(contents: bytes, dice: Random) -> bytes | None:
    """Of a computation that subtracts, divides or compares them."""
    pattern = rb"parameter\(0\)([^{}]*?)parameter\(1\)(?=[^}]*(?:subtract|divide|compare)\()"
    places = list(re.finditer(pattern, contents))
    if not places:
        return None
    it = dice.choice(places)
    return contents[: it.start()] + b"parameter(1)" + it[1] + b"parameter(0)" + contents[it.end() :]


EMPTY_SLOT = FX.replace(r"\b[a-z]\w*, None\b", lambda old, dice: "None, " + old.split(",")[0])

FORMATS = [
    Format(
        "hlo",
        hlo_subjects,
        HLO.mutators()
        | {"sharding": SHARDINGS, "negative zero": WHOLE_ZERO, "parameter": exchange_parameters},
        HLO.harmless(),
        "run_hlo",
    ),
    Format(
        "mlir",
        mlir_subjects,
        MLIR.mutators() | {"order": exchange_lines("// in order")},
        MLIR.harmless(),
        "run_stablehlo",
    ),
    Format(
        "relay",
        relay_subjects,
        RELAY.mutators() | {"order": exchange_lines(r"/\* in order")},
        RELAY.harmless(),
    ),
    Format("relax", relax_subjects, RELAX.mutators(), RELAX.harmless()),
    Format(
        "fx",
        fx_subjects,
        FX.mutators() | {"order": exchange_lines("# in order"), "empty slot": EMPTY_SLOT},
        FX.harmless(),
    ),
    Format("pir-text", pir_subjects, PIR.mutators(), PIR.harmless()),
    Format("ge-readable", ge_readable_subjects, GE_READABLE.mutators(), GE_READABLE.harmless()),
]
