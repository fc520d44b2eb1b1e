// Bundles the front end into the folder that is given. `bundle.py` runs this.

import { build } from "esbuild";

const [folder] = Deno.args;

/** The licences of the packages in a bundle, which ask to be passed on with their code. */
function notices(inputs: string[]): string {
  const packages = new Set<string>();
  for (const input of inputs) {
    const found = input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/);
    if (found) packages.add(found[0]);
  }
  const texts = [];
  for (const path of [...packages].sort()) {
    const { name, version } = JSON.parse(Deno.readTextFileSync(`${path}/package.json`));
    texts.push(`${name} ${version}\n\n${Deno.readTextFileSync(`${path}/LICENSE`).replaceAll("\r", "").trim()}`);
  }
  return `/*! linkweave's explorer (MIT OR Apache-2.0) holds these packages.\n\n${texts.join("\n\n")}\n*/\n`;
}

const styles = await build({ entryPoints: ["src/styles/all.css"], bundle: true, minify: true, write: false });
Deno.mkdirSync(folder, { recursive: true });
for (const name of ["page", "widget"]) {
  const result = await build({
    entryPoints: [`src/${name}.tsx`],
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    jsx: "automatic",
    jsxImportSource: "preact",
    define: { STYLES: JSON.stringify(styles.outputFiles[0].text) },
    metafile: true,
    write: false,
  });
  const code = result.outputFiles[0].text + notices(Object.keys(result.metafile.inputs));
  Deno.writeTextFileSync(`${folder}/${name}.js`, code);
}
