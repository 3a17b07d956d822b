// Bundles tests/*.test.ts and runs them with node:test. Usage: node test.mjs [PART_OF_A_FILE_NAME]
import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

const tests = fileURLToPath(new URL("tests", import.meta.url));
const wanted = process.argv[2] ?? "";
const names = (await readdir(tests)).filter((name) => name.endsWith(".test.ts") && name.includes(wanted));
if (!names.length) throw new Error(`No file in ${tests} has "${wanted}" in its name.`);

const folder = await mkdtemp(join(tmpdir(), "hingeline-tests-"));
try {
  const outfile = join(folder, "tests.mjs");
  await build({
    stdin: { contents: names.map((name) => `import "./${name}";`).join("\n"), resolveDir: tests },
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    sourcemap: "inline",
  });
  process.setSourceMapsEnabled(true);
  await import(pathToFileURL(outfile));
} finally {
  await rm(folder, { recursive: true });
}
