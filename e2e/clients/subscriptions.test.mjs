import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { createClient as createEventsClient } from "graphql-sse";
import { createClient } from "graphql-ws";
import { SubscriptionClient } from "subscriptions-transport-ws";
import WebSocket from "ws";

import { eventually } from "../support/server.mjs";
import { collectBoards, expectLiveBoards, serve, topRanks } from "./boards.mjs";

const retry = { retryAttempts: Infinity, shouldRetry: () => true };
const soon = () => new Promise((resolve) => setTimeout(resolve, 100));

// Each subscribes as a user, and returns a function that closes the client.
const clients = {
  "graphql-ws": (server, observer, credentials) => {
    const options = { url: server.socketUrl, webSocketImpl: WebSocket, connectionParams: credentials };
    return createClient({ ...options, ...retry, retryWait: soon }).subscribe({ query: topRanks }, observer);
  },
  "subscriptions-transport-ws": (server, observer, credentials) => {
    const client = new SubscriptionClient(server.socketUrl, { reconnect: true, connectionParams: credentials }, WebSocket);
    client.request({ query: topRanks }).subscribe(observer);
    return () => client.close();
  },
  "graphql-sse": (server, observer, credentials) => {
    const client = createEventsClient({ url: server.graphqlUrl, headers: credentials, ...retry, retry: soon });
    return client.subscribe({ query: topRanks }, observer);
  },
};

describe("subscription clients", { concurrency: true }, () => {
  for (const [name, subscribe] of Object.entries(clients)) {
    test(`${name} gets live boards, and resumes by itself after SIGTERM and a restart`, async (t) => {
      const server = await serve(t);
      const observer = collectBoards();
      const close = subscribe(server, observer, { Authorization: `Bearer ${server.token("ann")}` });
      try {
        await expectLiveBoards(server, observer);
        assert.equal(await server.stop("SIGTERM"), 0);
        await server.start();
        await expectLiveBoards(server, observer, "bob");
      } finally {
        close();
      }
    });
  }

  test("graphql-ws gets a board for every refresh", async (t) => {
    const server = await serve(t);
    const observer = collectBoards();
    t.after(clients["graphql-ws"](server, observer));
    await observer.until("the first board", (boards) => boards.length > 0);
    const seen = new Set();
    await eventually("four refreshes", async () => seen.add((await server.graphql("{ board { version } }")).board.version).size > 4);
    // The first of them may have come while the subscription was starting.
    const [, , ...versions] = seen;
    await observer.until("those boards", (boards) => boards.at(-1).version >= versions.at(-1));
    const pushed = observer.boards.map((board) => board.version);
    assert.deepEqual(
      versions.filter((version) => !pushed.includes(version)),
      [],
    );
  });

  test("graphql-ws is told why a credential is refused", async (t) => {
    const server = await serve(t);
    const connectionParams = { Authorization: "Bearer wrong" };
    const client = createClient({ url: server.socketUrl, webSocketImpl: WebSocket, connectionParams, retryAttempts: 0 });
    await assert.rejects(client.iterate({ query: topRanks }).next(), { code: 4403, reason: /not a key or token/ });
  });
});
