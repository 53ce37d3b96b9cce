import { authorization, endpoint, socketEndpoint } from "../lib/api.js";
import { dayAt } from "../lib/calendar.js";
import { loadCredentials } from "../lib/credentials.js";
import { byId } from "../lib/dom.js";
import { examples } from "./examples.js";

const { React, ReactDOM, GraphiQL } = /** @type {any} */ (globalThis);
const { key, token, strongest } = loadCredentials();

if (React && ReactDOM && GraphiQL) {
  // The credential stays out of the header editor, whose contents GraphiQL's history writes to disk.
  const fetcher = GraphiQL.createFetcher({
    url: endpoint.href,
    subscriptionUrl: socketEndpoint,
    headers: authorization(strongest),
    wsConnectionParams: authorization(strongest),
    enableIncrementalDelivery: false,
  });
  const caller = key ? "with your key" : token ? "with your token" : "signed out";
  const logo = React.createElement(GraphiQL.Logo, {}, React.createElement("a", { href: "./" }, "steprank"), caller);
  const settings = { fetcher, defaultTabs: examples(dayAt(Date.now(), "UTC")), defaultEditorToolsVisibility: true };
  ReactDOM.createRoot(byId("graphiql")).render(React.createElement(GraphiQL, settings, logo));
} else {
  byId("unreachable").hidden = false;
}
