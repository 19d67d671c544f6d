// Builds the web app in the folder that is named: node web/build/build.js FOLDER
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { OLDEST, tooNewInScript, tooNewInStyles } from "./browsers.js";

const folder = resolve(process.argv[2] ?? "dist");
process.chdir(fileURLToPath(new URL("..", import.meta.url)));

/** Writes the SDK's messages. The SDK's own build has buf do that, which is a large download. */
function generateMessages() {
  const out = "../sdk/typescript/src/gen";
  const protos = ["common", "deck", "game"].flatMap((part) =>
    readdirSync(`../proto/yearworm/${part}/v1`).map((name) => `yearworm/${part}/v1/${name}`),
  );
  mkdirSync(out, { recursive: true });
  execFileSync("protoc", [
    "--plugin=node_modules/.bin/protoc-gen-es",
    "--proto_path=../proto",
    `--es_out=target=ts,import_extension=js:${out}`,
    ...protos,
  ]);
}

/**
 * The licences of the packages that are in the bundle.
 * @param {string[]} inputs the files that it was made from
 */
function licencesOf(inputs) {
  const packages = new Set(
    inputs.flatMap((path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []),
  );
  const describe = (/** @type {string} */ path) => {
    const { name, license } = JSON.parse(readFileSync(`${path}/package.json`, "utf8"));
    const texts = readdirSync(path).filter((file) => /^licen[cs]e/i.test(file));
    return [`${name}: ${license}`, ...texts.map((file) => readFileSync(join(path, file), "utf8"))];
  };
  return [...packages].flatMap(describe).join("\n\n");
}

generateMessages();
const languages = readdirSync("languages").map((name) => basename(name, ".json"));
const { outputFiles, metafile } = await build({
  entryPoints: [
    { in: "src/main.ts", out: "app" },
    { in: "src/styles/all.css", out: "app" },
    { in: "console/main.ts", out: "console" },
    { in: "console/console.css", out: "console" },
  ],
  absWorkingDir: process.cwd(),
  outdir: folder,
  bundle: true,
  minify: true,
  format: "esm",
  target: Object.entries(OLDEST).map(([browser, version]) => browser + version),
  tsconfig: "tsconfig.json",
  // For the SDK's own imports.
  nodePaths: ["node_modules"],
  define: { LANGUAGES: JSON.stringify(languages) },
  metafile: true,
  write: false,
});

const files = new Map(outputFiles.map(({ path, text }) => [basename(path), text]));
const tooNew = [
  ...tooNewInScript(files.get("app.js") ?? ""),
  ...(await tooNewInStyles(files.get("app.css") ?? "")),
];
if (tooNew.length > 0) {
  console.error(`The oldest browsers in web/package.json lack these:\n  ${tooNew.join("\n  ")}`);
  process.exit(1);
}

for (const language of languages) {
  files.set(`words-${language}.json`, readFileSync(`languages/${language}.json`, "utf8"));
}
files.set("licences.txt", licencesOf(Object.keys(metafile.inputs)));
// The page comes last, since scripts/build-web takes it as the sign of a whole build.
for (const name of ["icon.svg", "console.html", "index.html"])
  files.set(name, readFileSync(name, "utf8"));
rmSync(join(folder, "index.html"), { force: true });
mkdirSync(folder, { recursive: true });
for (const [name, text] of files) {
  writeFileSync(join(folder, `${name}.gz`), gzipSync(text, { level: 9 }));
  writeFileSync(join(folder, name), text);
}
