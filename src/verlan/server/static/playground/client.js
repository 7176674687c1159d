// Gets the analysis of a post, and keeps trying while the server is away.

import { ask } from "./page.js";

const SLOW_MS = 1500;
const GIVE_UP_MS = 30_000;
const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 4000;
// What a busy server answers, or a proxy whose server is down.
const PASSING_STATUSES = [408, 502, 503, 504];
// The language of a word or two is a guess, which is not worth a warning.
const ENOUGH_WORDS = /\p{L}\S*\s+\S*\p{L}\S*\s+\S*\p{L}/u;
const CHARACTERS_IDENTIFIED = 2000;

let models = null;
const meaningsByModel = new Map();
let current = new AbortController();

/** Forgets the work in progress: none of its handlers is called again. */
export function cancel() {
  current.abort();
  current = new AbortController();
}

/**
 * Runs `work(signal)` until it succeeds, is refused for good, or is replaced by a later call.
 * Calls `onDone(result)`, `onSlow()`, and `onFailure(error, willRetry)`.
 */
export async function persist(work, { onDone, onSlow, onFailure }) {
  cancel();
  const { signal } = current;
  const slow = setTimeout(() => signal.aborted || onSlow(), SLOW_MS);
  for (let delay = FIRST_RETRY_MS; !signal.aborted; delay = Math.min(2 * delay, LONGEST_RETRY_MS)) {
    const attempt = work(AbortSignal.any([signal, AbortSignal.timeout(GIVE_UP_MS)]));
    const [{ value, reason: error }] = await Promise.allSettled([attempt]);
    clearTimeout(slow);
    if (signal.aborted) return;
    if (!error) return onDone(value);
    // The server that comes back may have other models.
    models = null;
    meaningsByModel.clear();
    const willRetry = error.status === undefined || PASSING_STATUSES.includes(error.status);
    onFailure(error, willRetry);
    if (!willRetry) return;
    await new Promise((resolve) => setTimeout(resolve, delay));
  }
}

export async function servedModels(signal) {
  return (models ??= await ask("/api/models", undefined, signal));
}

/**
 * {analysis, model, meanings, language}: what `named` makes of the text, or else the model of its language.
 * `language` is what the text seems to be in. If no model reads that, `model` is undefined.
 */
export async function analyse(text, named, served, signal) {
  const call = async (stage, batch) => (await ask(`/api/${stage}`, JSON.stringify(batch), signal)).documents[0];
  const start = text.slice(0, CHARACTERS_IDENTIFIED);
  const [analysis, identified] = await Promise.all([
    call("parse", { texts: [text], lang: named?.name ?? "auto", svg: true, noisiness: true }),
    named && ENOUGH_WORDS.test(start) ? call("tokenize", { texts: [start], lang: "auto" }) : null,
  ]);
  const model = named ?? served.find((one) => one.language === analysis.language);
  if (model && !meaningsByModel.has(model.name)) {
    meaningsByModel.set(model.name, await ask(`/api/meanings/${encodeURIComponent(model.name)}`, undefined, signal));
  }
  return { analysis, model, meanings: meaningsByModel.get(model?.name), language: (identified ?? analysis).language };
}
