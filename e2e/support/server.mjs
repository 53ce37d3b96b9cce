// Runs the binary named by STEPRANK_BIN on loopback, with throwaway data.
import { spawn } from "node:child_process";
import { createHmac, randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const patience = 60_000;

/**
 * Starts `steprank serve` (or `demo`) with extra flags, and resolves once it listens.
 * The caller must `close()` it.
 */
export async function startServer({ command = "serve", args = [] } = {}) {
  const server = new Server(command, args, await mkdtemp(join(tmpdir(), "steprank-")));
  try {
    await server.start();
  } catch (error) {
    await server.close();
    throw error;
  }
  return server;
}

/** Polls until `check` returns something truthy, and returns that. */
export async function eventually(what, check) {
  const deadline = Date.now() + patience;
  for (;;) {
    const result = await check();
    if (result) return result;
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${what}`);
    await sleep(25);
  }
}

class Server {
  /** Such as http://127.0.0.1:4321. It stays the same across restarts. */
  url = "";
  /** The credentials of `serve`. `demo` makes its own and prints them in its links. */
  key = randomBytes(24).toString("hex");
  smsReadKey = randomBytes(24).toString("hex");
  stdout = "";
  stderr = "";
  #jwtSecret = randomBytes(24).toString("hex");
  #args;
  #data;
  #child;
  #exited;

  constructor(command, args, data) {
    this.#args = [command, ...args];
    this.#data = data;
  }

  get graphqlUrl() {
    return `${this.url}/graphql`;
  }

  get socketUrl() {
    return this.graphqlUrl.replace("http", "ws");
  }

  /** Starts the process; after `stop`, on the same port and data. */
  async start() {
    if (!process.env.STEPRANK_BIN) throw new Error("set STEPRANK_BIN to a built steprank binary");
    const listen = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const child = spawn(process.env.STEPRANK_BIN, [...this.#args, "--listen", listen], { env: this.#environment() });
    await once(child, "spawn");
    this.#child = child;
    this.#exited = once(child, "close");
    this.stdout = "";
    child.stdout.setEncoding("utf8").on("data", (text) => (this.stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (this.stderr += text));
    [, this.url] = await this.printed(/Listening on (http:\S+)\n/);
  }

  /** Waits for `pattern` on standard output and returns the match. */
  printed(pattern) {
    return eventually(`steprank to print ${pattern}`, () => {
      if (this.#child.exitCode !== null) throw new Error(`steprank exited early:\n${this.stderr}`);
      return this.stdout.match(pattern);
    });
  }

  /** Signals the process and resolves with its exit code once it has gone. */
  async stop(signal = "SIGTERM") {
    this.signal(signal);
    const [code] = (await this.#exited) ?? [];
    return code;
  }

  signal(name) {
    this.#child?.kill(name);
  }

  async restart(signal = "SIGTERM") {
    await this.stop(signal);
    await this.start();
  }

  /** Ends the process and deletes its data. */
  async close() {
    await this.stop("SIGKILL");
    await rm(this.#data, { recursive: true, force: true });
  }

  /** A JWT for the user that `serve` accepts for the next hour. */
  token(userId) {
    const encode = (part) => Buffer.from(JSON.stringify(part)).toString("base64url");
    const claims = { sub: userId, exp: Math.floor(Date.now() / 1000) + 3600 };
    const signed = `${encode({ alg: "HS256", typ: "JWT" })}.${encode(claims)}`;
    return `${signed}.${createHmac("sha256", this.#jwtSecret).update(signed).digest("base64url")}`;
  }

  /** Runs an operation with the API key and returns its data. Any error throws. */
  async graphql(query, variables = {}) {
    const response = await fetch(this.graphqlUrl, {
      method: "POST",
      headers: { "Content-Type": "application/json", Authorization: `Bearer ${this.key}` },
      body: JSON.stringify({ query, variables }),
    });
    const { data, errors } = await response.json();
    if (errors) throw new Error(JSON.stringify(errors));
    return data;
  }

  // The developer's own STEPRANK_* settings could point a test at real stores.
  #environment() {
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("STEPRANK_"));
    return {
      ...Object.fromEntries(inherited),
      STEPRANK_DATA: this.#data,
      STEPRANK_API_KEY: this.key,
      STEPRANK_SMS_READ_KEY: this.smsReadKey,
      STEPRANK_JWT_SECRET: this.#jwtSecret,
    };
  }
}
