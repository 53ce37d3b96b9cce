import assert from "node:assert/strict";
import { test } from "node:test";

import { buildClientSchema, getIntrospectionQuery, validateSchema } from "graphql";
import { auditServer } from "graphql-http";

import { serve } from "./boards.mjs";

test("every audit of GraphQL over HTTP passes, the optional ones too", async (t) => {
  const server = await serve(t);
  const results = await auditServer({ url: server.graphqlUrl });
  const failures = results.filter(({ status }) => status !== "ok").map(({ name, reason }) => `${name}: ${reason}`);
  assert.deepEqual(failures, []);
  assert.equal(results.length, 61);
});

test("anyone may run GraphiQL's introspection, and it describes a valid schema", async (t) => {
  const server = await serve(t);
  const query = getIntrospectionQuery({
    specifiedByUrl: true,
    directiveIsRepeatable: true,
    schemaDescription: true,
    inputValueDeprecation: true,
    oneOf: true,
  });
  const response = await fetch(server.graphqlUrl, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ query }),
  });
  const { data, errors } = await response.json();
  assert.ifError(errors);
  const schema = buildClientSchema(data);
  assert.deepEqual(validateSchema(schema), []);
  assert.ok(schema.getSubscriptionType().getFields().topRanks);
});
