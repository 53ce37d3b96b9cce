// Copies the files that playground.html pins from node_modules into web/graphiql,
// which `go build -tags graphiql` embeds.
import { createHash } from "node:crypto";
import { cp, readFile, rm } from "node:fs/promises";

const pin = /"\{\{graphiql\}\}\/([\w-]+)@([\d.]+)\/([^"]+)"\s+integrity="([^"]+)"/g;
const page = await readFile(new URL("pages/playground.html", import.meta.url), "utf8");
const installed = new URL("../node_modules/", import.meta.url);
const target = new URL("graphiql/", import.meta.url);

await rm(target, { recursive: true, force: true });
for (const [, name, version, path, pinned] of page.matchAll(pin)) {
  const content = await readFile(new URL(`${name}/${path}`, installed));
  const actual = `sha384-${createHash("sha384").update(content).digest("base64")}`;
  if (actual !== pinned) {
    throw new Error(`${name}/${path} is ${actual}, but playground.html pins ${pinned}`);
  }
  for (const file of [path, "LICENSE"]) {
    await cp(new URL(`${name}/${file}`, installed), new URL(`${name}@${version}/${file}`, target));
  }
}
