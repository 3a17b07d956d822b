// Bundles each page in pages/ with its script and styles. Usage: node build.mjs [OUTPUT_FOLDER]
import { copyFile, mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const web = fileURLToPath(new URL(".", import.meta.url));
const output = process.argv[2] ?? join(web, "../src/hingeline/server/viewer");
const three = join(web, "node_modules/three");
const pages = await readdir(join(web, "pages"));

const { outputFiles } = await build({
  entryPoints: pages.filter((name) => name.endsWith(".ts")).map((name) => join(web, "pages", name)),
  outdir: output,
  bundle: true,
  splitting: true,
  format: "esm",
  target: "es2022",
  minify: true,
  write: false,
});

await rm(output, { recursive: true, force: true });
await mkdir(output, { recursive: true });
for (const file of outputFiles) await writeFile(file.path, file.contents);
// The icon goes into each page: a browser asks for one at its leisure, when the server may have stopped.
const icon = `data:image/svg+xml;base64,${await readFile(join(web, "pages/icon.svg"), "base64")}`;
for (const name of pages.filter((name) => name.endsWith(".html"))) {
  await writeFile(join(output, name), (await readFile(join(web, "pages", name), "utf8")).replace("icon.svg", icon));
}
const decoders = {
  "draco/gltf": ["draco_wasm_wrapper.js", "draco_decoder.wasm"],
  basis: ["basis_transcoder.js", "basis_transcoder.wasm"],
};
for (const [folder, names] of Object.entries(decoders)) {
  for (const name of names) await copyFile(join(three, "examples/jsm/libs", folder, name), join(output, name));
}

const notices = [`three.js\n\n${await readFile(join(three, "LICENSE"), "utf8")}`];
for (const name of await readdir(join(web, "licences"))) {
  notices.push(await readFile(join(web, "licences", name), "utf8"));
}
await writeFile(join(output, "licences.txt"), notices.join("\n\n"));
