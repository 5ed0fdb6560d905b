// Statements go to the server as any client's do, with the login of this tab.

const STORED_LOGIN = 'freshet.login';
const AUTHENTICATION_FAILED = 516;

let login = JSON.parse(sessionStorage.getItem(STORED_LOGIN)) ?? { user: 'default', secret: '' };

/** Raises "refused" when the server does not take the login. */
export const events = new EventTarget();

export const user = () => login.user;
export const hasSecret = () => login.secret !== '';

export function logIn(user, secret) {
  login = { user, secret };
  sessionStorage.setItem(STORED_LOGIN, JSON.stringify(login));
}

export async function send(sql, parameters = {}, signal = undefined) {
  const bytes = new TextEncoder().encode(`${login.user}:${login.secret}`);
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
  if (Number(response.headers.get('X-ClickHouse-Exception-Code')) === AUTHENTICATION_FAILED) {
    events.dispatchEvent(new CustomEvent('refused', { detail: message }));
  }
  throw new Error(message);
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
