// Bundles each page in pages/ with its script and styles. Usage: node build.mjs [OUTPUT_FOLDER]
import { copyFile, mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const web = fileURLToPath(new URL(".", import.meta.url));
const output = process.argv[2] ?? join(web, "../src/hingeline/server/viewer");
const three = join(web, "node_modules/three");
const pages = await readdir(join(web, "pages"));

const served = pages.filter((name) => name.endsWith(".html"));
const options = { outdir: output, bundle: true, format: "esm", target: "es2022", minify: true, write: false };

const { outputFiles } = await build({
  ...options,
  entryPoints: served.map((name) => join(web, "pages", name.replace(".html", ".ts"))),
  splitting: true,
});
const standalone = await build({ ...options, entryPoints: [join(web, "pages/standalone.ts")] });

await rm(output, { recursive: true, force: true });
await mkdir(output, { recursive: true });
for (const file of outputFiles) await writeFile(file.path, file.contents);
// The icon goes into each page: a browser asks for one at its leisure, when the server may have stopped.
const icon = `data:image/svg+xml;base64,${await readFile(join(web, "pages/icon.svg"), "base64")}`;
const markupOf = async (name) => (await readFile(join(web, "pages", name), "utf8")).replace("icon.svg", icon);
for (const name of served) await writeFile(join(output, name), await markupOf(name));

// The flight page with its styles and script inside it, and blanks that export/page.py fills.
const inline = (ending) => standalone.outputFiles.find(({ path }) => path.endsWith(ending)).text;
const policy = "default-src blob: data: 'unsafe-inline' 'unsafe-eval'";
const data = '<script id="contents" type="application/json">{{contents}}</script>\n<script>{{program}}</script>';
const template = (await markupOf("fly.html"))
  .replace("<title>Hingeline", `<meta http-equiv="Content-Security-Policy" content="${policy}">\n<title>{{title}}`)
  .replace('<link rel="stylesheet" href="fly.css">', () => `<style>${inline(".css")}</style>`)
  .replace('<script type="module" src="fly.js"></script>', "")
  .replace("Connecting…", "Loading… This page needs a browser with JavaScript.")
  .replace("</body>", () => `${data}\n<script type="module">${inline(".js")}</script>\n</body>`);
await writeFile(join(output, "standalone.template"), template);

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
