import { ApiError, authorization, socketEndpoint } from "./api.js";

/**
 * @typedef {object} Observer
 * @property {(data: any) => void} next
 * @property {() => void} dropped The connection was lost, and is being made again.
 * @property {(error: ApiError) => void} refused The subscription has ended for good.
 */

const quietLimit = 8_000;
const firstDelay = 500;
const longestDelay = 15_000;
const credentialRefused = [4401, 4403];

/** One subscription on a `graphql-transport-ws` socket of its own, renewed until it is stopped or refused. */
export class Subscription {
  #operation;
  #credential;
  #observer;
  /** @type {WebSocket | undefined} */
  #socket;
  #timer = 0;
  #failures = 0;

  /**
   * @param {import("./api.js").Operation} operation
   * @param {string} credential
   * @param {Observer} observer
   */
  constructor(operation, credential, observer) {
    this.#operation = operation;
    this.#credential = credential;
    this.#observer = observer;
    addEventListener("online", this.#connect);
    this.#connect();
  }

  stop() {
    removeEventListener("online", this.#connect);
    this.#disconnect();
  }

  #connect = () => {
    this.#disconnect();
    const socket = new WebSocket(socketEndpoint, "graphql-transport-ws");
    socket.onopen = () => this.#send({ type: "connection_init", payload: authorization(this.#credential) });
    socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    socket.onclose = ({ code, reason }) => {
      if (credentialRefused.includes(code)) this.#fail({ message: reason, extensions: { code: "UNAUTHENTICATED" } });
      else this.#retry();
    };
    this.#socket = socket;
    this.#watch();
  };

  #disconnect() {
    clearTimeout(this.#timer);
    if (!this.#socket) return;
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close(1000);
    this.#socket = undefined;
  }

  /** After sleep or a change of network a socket can be dead without ever closing; only a ping tells. */
  #watch() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#send({ type: "ping" });
      this.#timer = setTimeout(() => this.#retry(), quietLimit);
    }, quietLimit);
  }

  /** @param {{ type: string, payload?: any }} message */
  #receive({ type, payload }) {
    this.#watch();
    switch (type) {
      case "connection_ack":
        return this.#send({ type: "subscribe", id: "1", payload: this.#operation });
      case "ping":
        return this.#send({ type: "pong" });
      case "next":
        if (payload.errors) return this.#fail(payload.errors[0]);
        this.#failures = 0;
        return this.#observer.next(payload.data);
      case "error":
        return this.#fail(payload[0]);
      case "complete":
        return this.#retry();
    }
  }

  /** @param {import("./api.js").GraphQLError} cause */
  #fail(cause) {
    const error = new ApiError(cause);
    if (error.passing) return this.#retry();
    this.stop();
    this.#observer.refused(error);
  }

  #retry() {
    this.#disconnect();
    // The random part keeps a restarted server from meeting all its viewers at once.
    const delay = Math.min(longestDelay, firstDelay * 2 ** this.#failures++) * (0.5 + Math.random() / 2);
    this.#timer = setTimeout(this.#connect, delay);
    this.#observer.dropped();
  }

  /** @param {object} message */
  #send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }
}
