// The editor's session. The server forgets one when it restarts or after an idle hour, so USE and SET are kept here to make it again.

import * as api from './api.js';

const STORED_STATE = 'freshet.session';
const SESSION_NOT_FOUND = 372;
const LEADING_COMMENTS = /^(?:\s|(?:--|#[ !]).*|\/\*[^]*?\*\/)*/;

/** The last USE, and each SET in its order. */
const state = JSON.parse(sessionStorage.getItem(STORED_STATE)) ?? { use: null, sets: [] };
let id = null;

const inSession = (session) => ({ session_id: session, session_timeout: 3600 });

/** A session is taken only once it is whole, so no statement runs without a USE or a SET that came before it. */
async function begin(statements, signal) {
  const fresh = `console-${crypto.getRandomValues(new Uint32Array(2)).join('')}`;
  for (const [place, sql] of ['SELECT 1', ...statements].entries()) {
    await (await api.send(sql, { ...inSession(fresh), session_check: Number(place > 0), log_queries: 0 }, signal)).text();
  }
  return fresh;
}

export async function send(sql, parameters, signal) {
  const bare = sql.replace(LEADING_COMMENTS, '');
  const isUse = /^USE\b/i.test(bare);
  const sendHere = () => api.send(sql, { ...parameters, ...inSession(id), session_check: 1 }, signal);
  // The database of the last USE may be gone, and another USE must still work.
  const sendAnew = async () => {
    id = await begin([...(state.use && !isUse ? [state.use] : []), ...state.sets], signal);
    return sendHere().catch((failure) => {
      id = isUse ? null : id;
      throw failure;
    });
  };
  const response = await (id === null
    ? sendAnew()
    : sendHere().catch((failure) => (failure.code === SESSION_NOT_FOUND ? sendAnew() : Promise.reject(failure))));
  if (isUse) {
    state.use = bare;
  } else if (/^SET\s+(?!(DEFAULT\s+)?ROLE\b)/i.test(bare) && state.sets.at(-1) !== bare) {
    state.sets.push(bare);
  }
  signal.throwIfAborted();
  sessionStorage.setItem(STORED_STATE, JSON.stringify(state));
  return response;
}

/** The USE that is in force, if there has been one. */
export const use = () => state.use;
