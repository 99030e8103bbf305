// Models for the tests. Most are small dumps of GE.

import { closeSync, openSync, writeSync } from "node:fs";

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

/** Too many ops to open whole: `count` scopes of eight. Unless they are alike, an attribute tells them apart. */
export function layers(count, areAlike = false) {
  const names = Array.from({ length: 8 * count }, (_, i) => `layer${Math.floor(i / 8)}/op${i % 8}`);
  const types = ["MatMul", "Relu", "Neg", "Tanh", "Exp", "Abs", "Sqrt", "Sigmoid"];
  return graph(
    op("x", "Data"),
    names.map((name, i) =>
      op(
        name,
        types[i % 8],
        [names[i - 1] ?? "x"],
        i % 8 === 7 && !areAlike ? `    attr { key: "alpha" value { i: ${i} } }\n` : "",
      ),
    ),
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

export function npy(number) {
  const header = "{'descr': '<f4', 'fortran_order': False, 'shape': (1,)}\n";
  const start = Buffer.from(`\x93NUMPY\x01\x00${String.fromCharCode(header.length)}\x00${header}`, "latin1");
  return Buffer.concat([start, Buffer.from(Float32Array.of(number).buffer)]);
}

function varint(number) {
  return number < 128 ? [number] : [(number % 128) + 128, ...varint(Math.floor(number / 128))];
}

const head = (field, size) => [field * 8 + 2, ...varint(size)];
const field = (number, bytes) => [...head(number, bytes.length), ...bytes];
const text = (number, string) => field(number, [...Buffer.from(string)]);

/**
 * Writes an ONNX model that adds `count` weights of `size` bytes each. They are holes in the file, but for the last
 * element of each, which is `mark`.
 */
export function writeHeavyOnnx(path, count, size, mark = 1) {
  const names = Array.from({ length: count }, (_, i) => `w${i}`);
  const node = field(1, [...names.flatMap((name) => text(1, name)), ...text(2, "y"), ...text(4, "Sum")]);
  const rest = [...node, ...field(12, text(1, "y"))];
  const starts = names.map((name) => {
    const tensor = [8, ...varint(size / 4), 16, 1, ...text(8, name), ...head(9, size)];
    return [...head(5, tensor.length + size), ...tensor];
  });
  const graphSize = rest.length + starts.flat().length + count * size;
  const file = openSync(path, "w");
  let at = 0;
  const write = (bytes) => {
    at += writeSync(file, Uint8Array.from(bytes), 0, bytes.length, at);
  };
  write([8, 8, ...field(8, [16, 17]), ...head(7, graphSize), ...rest]);
  for (const start of starts) {
    write(start);
    at += size - 4;
    write(new Uint8Array(Float32Array.of(mark).buffer));
  }
  closeSync(file);
  return path;
}
