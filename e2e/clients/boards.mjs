// What every client is expected to do with a subscription to the board.
import assert from "node:assert/strict";

import { eventually, startServer } from "../support/server.mjs";

export const topRanks = "subscription { topRanks { id version top { userId totalCount } } }";

/** Starts a server that is closed when the test ends. */
export async function serve(t) {
  const server = await startServer();
  t.after(() => server.close());
  return server;
}

/** An observer that keeps the boards it is sent. An error or a `complete` fails whoever waits on it. */
export function collectBoards() {
  const boards = [];
  let failure;
  return {
    boards,
    next: ({ data, errors, error }) => (errors || error ? (failure = errors ?? error) : boards.push(data.topRanks)),
    error: (error) => (failure = error),
    complete: () => (failure ??= "the subscription was completed"),
    until: (what, check) => eventually(what, () => (assert.ifError(failure), check(boards))),
  };
}

/** Uploads as a new user, and waits for that to show on the latest of at least three more boards. */
export async function expectLiveBoards(server, observer, userId = "ann") {
  await observer.until("the first board", (boards) => boards.length > 0);
  const before = observer.boards.length;
  await server.graphql("mutation($userId: ID!) { uploadSteps(userId: $userId, stepCount: 777) { id } }", { userId });
  const shows = (board) => board.top.some((row) => row.userId === userId && row.totalCount === 777);
  await observer.until("the upload to show", (boards) => boards.length >= before + 3 && shows(boards.at(-1)));

  const versions = observer.boards.map((board) => board.version);
  assert.ok(
    versions.every((version, i) => i === 0 || version > versions[i - 1]),
    `versions do not rise: ${versions}`,
  );
}
