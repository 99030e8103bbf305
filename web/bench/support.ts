import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { ROOT } from "../test/support";

/** It has what bench/requirements.txt lists. */
export const PYTHON = process.env.BENCH_PYTHON ?? join(ROOT, "build-bench/bin/python");

export function generate(script, ...words) {
  execFileSync(PYTHON, ["-B", join(ROOT, "bench", script), ...words]);
}
