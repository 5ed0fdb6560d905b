// The frame: the login, the choice of page, and keeping the page up to date.

import * as api from './api.js';
import { byId } from './dom.js';
import * as query from './query.js';
import * as views from './views.js';

const POLL_MILLISECONDS = 3000;
const dialog = byId('login');

let timer;

/** Whether there is no login that the server takes. The page then shows nothing of the last one's. */
let locked = !api.user();

async function poll() {
  clearTimeout(timer);
  try {
    if (!dialog.open && !document.hidden && !locked) {
      const [{ n }] = await api.rows('SELECT count() AS n FROM system.view_alerts');
      Object.assign(byId('alert-count'), { hidden: n === 0, textContent: n });
      if (!byId('views').hidden) {
        await views.update();
      }
      byId('outage').textContent = '';
    }
  } catch (failure) {
    // What is on the page would otherwise pass for current.
    byId('outage').textContent = dialog.open ? '' : `Not up to date: ${failure instanceof TypeError ? 'the server does not answer' : failure.message}`;
  }
  clearTimeout(timer);
  timer = setTimeout(poll, POLL_MILLISECONDS);
}

function route() {
  const page = location.hash === '#views' ? 'views' : 'query';
  for (const name of ['query', 'views']) {
    byId(name).hidden = locked || name !== page;
    byId(`to-${name}`).ariaCurrent = name === page ? 'page' : null;
  }
  if (locked) {
    askForLogin(byId('login-error').textContent);
  } else if (page === 'query') {
    query.open();
  }
  byId('switch-user').textContent = locked ? 'Log in' : api.user();
  byId('logout').hidden = !api.user();
  poll();
}

function askForLogin(message) {
  byId('login-error').textContent = message;
  if (!dialog.open) {
    dialog.showModal();
  }
}

function startOver(login) {
  query.clear();
  document.body.style.display = 'none';
  api.startOver(login);
}

dialog.querySelector('form').onsubmit = async (event) => {
  event.preventDefault();
  const { user, secret } = event.target.elements;
  const login = { user: user.value, secret: secret.value };
  try {
    await api.send('SELECT 1', { log_queries: 0 }, undefined, login);
    secret.value = '';
    if (api.isLogin(login)) {
      locked = false;
      dialog.close();
      route();
    } else {
      startOver(login);
    }
  } catch (failure) {
    askForLogin(failure.message);
  }
};

// Without a password, a refusal only means that one is needed.
api.events.addEventListener('refused', (event) => {
  locked = true;
  byId('login-error').textContent = api.hasSecret() ? event.detail : '';
  route();
});
byId('logout').onclick = () => startOver(null);
byId('switch-user').onclick = () => askForLogin('');
addEventListener('hashchange', route);
route();
