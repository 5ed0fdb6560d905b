// The frame: the login, the choice of page, and keeping the page up to date.

import * as api from './api.js';
import { byId } from './dom.js';
import * as query from './query.js';
import * as views from './views.js';

const POLL_MILLISECONDS = 3000;
const dialog = byId('login');

let timer;

async function poll() {
  clearTimeout(timer);
  try {
    if (!dialog.open && !document.hidden) {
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
    byId(name).hidden = name !== page;
    byId(`to-${name}`).ariaCurrent = name === page ? 'page' : null;
  }
  if (page === 'query') {
    query.open();
  }
  byId('switch-user').textContent = api.user();
  poll();
}

function askForLogin(message) {
  byId('login-error').textContent = message;
  if (!dialog.open) {
    dialog.showModal();
  }
}

dialog.querySelector('form').onsubmit = async (event) => {
  event.preventDefault();
  const { user, secret } = event.target.elements;
  api.logIn(user.value, secret.value);
  query.forget();
  try {
    await api.rows('SELECT 1');
    secret.value = '';
    dialog.close();
    route();
  } catch (failure) {
    askForLogin(failure.message);
  }
};

// Without a password, a refusal only means that one is needed.
api.events.addEventListener('refused', (event) => askForLogin(api.hasSecret() ? event.detail : ''));
byId('switch-user').onclick = () => askForLogin('');
addEventListener('hashchange', route);
route();
