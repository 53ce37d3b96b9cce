/**
 * @typedef {{ query: string, variables?: object, operationName?: string }} Operation
 * @typedef {{ message: string, extensions?: { code?: string } }} GraphQLError
 */

// Relative, so that the pages also work below a proxy's path prefix.
export const endpoint = new URL("graphql", location.href);
export const socketEndpoint = endpoint.href.replace("http", "ws");

const patience = 30_000;

/** An error from the server, or UNREACHABLE when there was no answer. */
export class ApiError extends Error {
  /** @param {GraphQLError} error */
  constructor({ message, extensions }) {
    super(message);
    this.code = extensions?.code;
  }

  /** Whether the same request may work later. */
  get passing() {
    return this.code === "UNAVAILABLE" || this.code === "INTERNAL" || this.code === "UNREACHABLE";
  }

  /** Whether another credential may help. */
  get denied() {
    return this.code === "UNAUTHENTICATED" || this.code === "FORBIDDEN";
  }
}

/**
 * @param {string} credential
 * @returns {Record<string, string>}
 */
export function authorization(credential) {
  return credential ? { Authorization: `Bearer ${credential}` } : {};
}

/**
 * Runs a query or a mutation. It never throws: exactly one of `data` and `error` is set.
 * @param {Operation} operation
 * @param {string} credential
 * @returns {Promise<{ data?: any, error?: ApiError }>}
 */
export async function request(operation, credential) {
  try {
    const response = await fetch(endpoint, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...authorization(credential) },
      body: JSON.stringify(operation),
      signal: AbortSignal.timeout(patience),
    });
    const { data, errors } = parseExactly(await response.text());
    return data && !errors ? { data } : { error: new ApiError(errors[0]) };
  } catch (cause) {
    return { error: new ApiError({ message: String(cause), extensions: { code: "UNREACHABLE" } }) };
  }
}

/**
 * Parses JSON, keeping as digits any integer too big for a number, such as a 64-bit id.
 * @param {string} json
 */
export function parseExactly(json) {
  return JSON.parse(json, (_name, value, /** @type {{ source?: string } | undefined} */ context = undefined) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) ? (context?.source ?? value) : value,
  );
}
