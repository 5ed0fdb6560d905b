// Statements go to the server as any client's do, with the login of this tab.

const STORED_LOGIN = 'freshet.login';
const AUTHENTICATION_FAILED = 516;

/** It is null after a logout. It never changes while the page lives, so nothing that was begun can go on as another user. */
const login = JSON.parse(sessionStorage.getItem(STORED_LOGIN) ?? '{"user": "default", "secret": ""}');

/** Raises "refused" when the server does not take the login. */
export const events = new EventTarget();

export const user = () => login?.user;
export const hasSecret = () => Boolean(login?.secret);
export const isLogin = (other) => other.user === login?.user && other.secret === login?.secret;

/** Loads the page anew under another login, or none. That drops all that it holds, and cancels what is running. */
export function startOver(other) {
  sessionStorage.clear();
  sessionStorage.setItem(STORED_LOGIN, JSON.stringify(other));
  location.reload();
}

/** A failure has the server's error code as its `code`. */
export async function send(sql, parameters = {}, signal = undefined, sender = login) {
  const bytes = new TextEncoder().encode(`${sender.user}:${sender.secret}`);
  const response = await fetch(`./?${new URLSearchParams(parameters)}`, {
    method: 'POST',
    body: sql,
    signal,
    credentials: 'omit',
    headers: { Authorization: `Basic ${btoa(String.fromCharCode(...bytes))}` },
  });
  if (response.ok) {
    return response;
  }
  const message = (await response.text()).trim().replace(/^Code: \d+\. DB::Exception: /, '');
  const code = Number(response.headers.get('X-ClickHouse-Exception-Code'));
  if (code === AUTHENTICATION_FAILED && sender === login) {
    events.dispatchEvent(new CustomEvent('refused', { detail: message }));
  }
  throw Object.assign(new Error(message), { code });
}

/** The rows as objects. Names of views go in as parameters, and never into the SQL. */
export async function rows(sql, view = undefined) {
  const parameters = { default_format: 'JSONEachRow', output_format_json_quote_64bit_integers: 0, log_queries: 0 };
  if (view) {
    const escaped = (text) => text.replaceAll('\\', '\\\\');
    Object.assign(parameters, {
      param_database: escaped(view.database),
      param_view: escaped(view.name),
      param_database_name: view.database,
      param_view_name: view.name,
    });
  }
  const text = await (await send(sql, parameters)).text();
  return text.split('\n').filter(Boolean).map((line) => JSON.parse(line));
}

export const THE_VIEW = '{database_name:Identifier}.{view_name:Identifier}';
export const OF_THE_VIEW = 'database = {database:String} AND view = {view:String}';
