// Small GE dumps for the tests.

const TENSOR = 'dtype: DT_FLOAT shape { dim: [1, 8] } layout: "ND"';

export function op(name, type, inputs = [], rest = "") {
  const slots = inputs.map(
    (input) => `    input: ${JSON.stringify(`${input}:0`)}\n    input_desc { ${TENSOR} }\n`,
  );
  return `  op {\n    name: ${JSON.stringify(name)}\n    type: "${type}"\n${slots.join("")}    output_desc { ${TENSOR} }\n${rest}  }\n`;
}

export function graph(...ops) {
  return `graph {\n  name: "g"\n${ops.flat().join("")}}\n`;
}

/** Too many ops to open whole: `count` scopes of eight. */
export function layers(count) {
  const names = Array.from({ length: 8 * count }, (_, i) => `layer${Math.floor(i / 8)}/op${i % 8}`);
  const types = ["MatMul", "Relu", "Neg", "Tanh", "Exp", "Abs", "Sqrt", "Sigmoid"];
  return graph(
    op("x", "Data"),
    names.map((name, i) => op(name, types[i % 8], [names[i - 1] ?? "x"])),
  );
}

/** A product with a weight of 0, 1, ..., 99, and named ports. */
export function weighted() {
  const bytes = new Uint8Array(Float32Array.from({ length: 100 }, (_, i) => i).buffer);
  const data = [...bytes].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
  const value = `    attr { key: "value" value { t { desc { dtype: DT_FLOAT shape { dim: [10, 10] } } data: "${data}" } } }\n`;
  const ports =
    '    attr { key: "_input_name_key" value { list { s: ["x1", "x2"] } } }\n    attr { key: "_input_name_value" value { list { i: [0, 1] } } }\n';
  const flag = '    attr { key: "transpose_x2" value { b: true } }\n';
  return graph(
    op("x", "Data"),
    op("w", "Const", [], value),
    op("fc", "MatMul", ["x", "w"], ports + flag),
    op("act", "Relu", ["fc"]),
  );
}

export const NASTY = '</script><script>document.title="owned"</script><img src=x onerror=alert(1)>';

export const nasty = () => graph(op("x", "Data"), op(NASTY, "Relu", ["x"]));
