import { signIn, signOut } from "./credentials.js";
import { byId, element } from "./dom.js";
import { text } from "./text.js";

/**
 * Fills in the bar at the top of a page: the links to the others, and signing in or out.
 * @param {"./" | "sms"} current
 * @param {import("./credentials.js").Credentials} credentials
 */
export function showMasthead(current, { strongest }) {
  const links = Object.entries({ "./": text.board, sms: text.sms, playground: "API" }).map(([href, name]) =>
    element("a", href === current ? { href, "aria-current": "page" } : { href }, name),
  );
  const account = element("button", { type: "button" }, strongest ? text.signOut : text.signIn);
  account.onclick = strongest ? signOut : askToSignIn;
  byId("masthead").append(
    element(
      "span",
      { class: "brand" },
      element("img", { src: "assets/icon.svg", alt: "" }),
      element("b", {}, "steprank"),
    ),
    element("nav", { "aria-label": text.pages }, ...links),
    account,
  );
}

export function askToSignIn() {
  // Printable ASCII is all that an HTTP header can carry.
  const secret = element("input", { type: "password", required: "", pattern: "[ -~]+", autocomplete: "off" });
  const cancel = element("button", { type: "button" }, text.cancel);
  const form = element(
    "form",
    {},
    element("h2", {}, text.signIn),
    element("label", { class: "field" }, text.secret, secret),
    element("p", { class: "hint" }, text.secretHint),
    element("div", { class: "actions" }, cancel, element("button", { class: "primary" }, text.signIn)),
  );
  const dialog = element("dialog", { class: "card sign-in", "aria-label": text.signIn }, form);
  form.onsubmit = (event) => {
    event.preventDefault();
    signIn(secret.value.trim());
  };
  cancel.onclick = () => dialog.close();
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
}
