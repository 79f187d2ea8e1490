// Calls to the server. The token is kept in localStorage, which no other port can read.

export class Refusal extends Error {
  /** `kind` is changed, missing, credential, invalid, locked, offline or failed. */
  constructor({ kind, message }) {
    super(message);
    this.kind = kind;
  }
}

const OFFLINE = {
  kind: "offline",
  message:
    "The server does not answer. Run `mdmem web` again, and open the address that it prints.",
};

/** Takes the token out of the address. A wrong one does not displace one that works. */
export async function signIn() {
  const address = new URL(location);
  const offered = address.searchParams.get("token");
  if (!offered) return;
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
  await call("version", {}, offered).then(
    () => localStorage.setItem("token", offered),
    () => {}, // the first ordinary call reports it
  );
}

export const get = (name, parameters = {}) =>
  call(`${name}?${new URLSearchParams(parameters)}`, {});

export const post = (name, fields) => call(name, { method: "POST", body: JSON.stringify(fields) });

async function call(path, options, token = localStorage.getItem("token")) {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const response = await fetch(`/api/${path}`, { ...options, headers }).catch(() => {
    throw new Refusal(OFFLINE);
  });
  const answer = await response.json().catch(() => {
    throw new Refusal({ kind: "failed", message: `The server answered: ${response.statusText}.` });
  });
  if (!response.ok) throw new Refusal(answer);
  return answer;
}

export function nullIfMissing(error) {
  if (error.kind !== "missing") throw error;
  return null;
}

/** Runs `task` once at a time. Calls made meanwhile become one more run, so typing never queues up. */
export function coalesced(task) {
  let running = null;
  let isWanted = false;
  async function drain() {
    try {
      while (isWanted) {
        isWanted = false;
        await task();
      }
    } finally {
      running = null;
    }
  }
  return () => {
    isWanted = true;
    return (running ??= drain());
  };
}
