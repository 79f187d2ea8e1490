// The store at a glance: its counts, tags and types, as last fetched.

import { coalesced, get } from "./api.js";

const listeners = [];

export let overview = null;

export const onOverview = (listener) => listeners.push(listener);

export const fetchOverview = coalesced(async () => {
  overview = await get("overview");
  for (const listener of listeners) listener();
});
