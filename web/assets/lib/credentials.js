import { parseExactly } from "./api.js";
import { linkTo, readView } from "./view.js";

/**
 * @typedef {object} Credentials
 * @property {string} key The API key or the SMS read key, or "".
 * @property {string} token A user's JWT, or "".
 * @property {string} strongest Whichever of the two may do more, or "".
 */

const storageName = "steprank.credentials";

/**
 * Returns this tab's credentials. Any in the fragment replace them and leave the
 * address bar, so that a copied link or a shared screen gives nothing away.
 * @returns {Credentials}
 */
export function loadCredentials() {
  takeFromFragment();
  addEventListener("popstate", (event) => {
    if (!takeFromFragment()) return;
    event.stopImmediatePropagation();
    location.reload();
  });
  const { key = "", token = "" } = JSON.parse(sessionStorage.getItem(storageName) ?? "{}");
  return { key, token, strongest: key || token };
}

function takeFromFragment() {
  const { key, token, ...view } = readView();
  if (!key && !token) return false;
  sessionStorage.setItem(storageName, JSON.stringify({ key, token }));
  history.replaceState(null, "", linkTo(view));
  return true;
}

/** @param {string} secret A key or a token. */
export function signIn(secret) {
  sessionStorage.setItem(
    storageName,
    JSON.stringify(subjectOf(secret) === undefined ? { key: secret } : { token: secret }),
  );
  location.reload();
}

export function signOut() {
  sessionStorage.removeItem(storageName);
  location.reload();
}

/**
 * A JWT's `sub`: "" if it has none, and undefined if this is no JWT. Only the server verifies it.
 * @param {string} token
 */
export function subjectOf(token) {
  try {
    const payload = atob(token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/"));
    const claims = new TextDecoder().decode(Uint8Array.from(payload, (byte) => byte.charCodeAt(0)));
    return String(parseExactly(claims).sub ?? "");
  } catch {
    return undefined;
  }
}
