// The chosen view: how it stands, how its refreshes went, and its buttons.

import { OF_THE_VIEW, rows, THE_VIEW } from './api.js';
import { byId, changeDetector, count, dot, element } from './dom.js';
import * as plots from './plots.js';

const PLOT_HEIGHT = 120;
const STRATEGIES = { Incremental: 'accent', Full: 'Lagging', Failed: 'Failing' };

const isNew = Object.fromEntries(['definition', 'stages', 'lag', 'refreshes'].map((part) => [part, changeDetector()]));
let shown = null;

function describe({ caption, status }) {
  if (!status) {
    return [caption];
  }
  const lag = status.pending_rows > 0 ? `, ${count(status.pending_rows, 'changed row')} and ${status.lag_seconds.toFixed(1)} s behind` : '';
  const read = status.read_path ? ` Reads are ${status.read_path}.` : '';
  return [dot(status.state), `${caption}. ${count(status.stored_rows, 'stored row')}${lag}.${read} `,
    element('span', { className: 'error' }, status.last_error)];
}

function showRefreshes(log) {
  const series = Object.entries(STRATEGIES).map(([label, colour]) =>
    ({ label, colour, values: log.map((each) => (each.outcome === label ? each.duration_ms : null)) }));
  if (log.length === 0) {
    plots.clear(byId('refresh-plot'), 'None is in the log.');
  } else {
    plots.draw(byId('refresh-plot'), { x: log.map((each) => each.at / 1e6), xLabel: 'Time', series, shape: 'points', time: true, height: PLOT_HEIGHT });
  }
}

function showLag(history) {
  if (!history || history.seconds.length < 2) {
    plots.clear(byId('lag-plot'), 'There are too few samples yet.');
  } else {
    const x = history.seconds.map((lag, i) => history.until - (history.seconds.length - 1 - i) * history.step_seconds);
    plots.draw(byId('lag-plot'), { x, xLabel: 'Time', series: [{ label: 'Lag', values: history.seconds }], shape: 'line', time: true, height: PLOT_HEIGHT });
  }
}

async function load(view, refreshesItself) {
  const orError = (sql) => rows(sql, view).catch((failure) => [{ statement: failure.message, explain: failure.message }]);
  const [[{ statement }], stages, [history], log, [rebuild]] = await Promise.all([
    orError(`SHOW CREATE ${THE_VIEW}`),
    ...(refreshesItself ? [
      orError(`EXPLAIN REFRESH ${THE_VIEW}`),
      rows(`SELECT toUnixTimestamp(last_time) AS until, step_seconds, seconds FROM system.view_lag_history WHERE ${OF_THE_VIEW}`, view),
      rows(`SELECT toUnixTimestamp64Micro(start_time) AS at, duration_ms, if(exception = '', strategy, 'Failed') AS outcome
            FROM system.view_refresh_log WHERE ${OF_THE_VIEW} AND outcome != 'NoChange' ORDER BY at DESC LIMIT 200`, view),
      rows(`SELECT toDateTime(start_time) AS at, reason FROM system.view_refresh_log
            WHERE ${OF_THE_VIEW} AND strategy = 'Full' AND exception = '' ORDER BY start_time DESC LIMIT 1`, view),
    ] : [[], [], [], []]),
  ]);
  if (shown !== view) {
    return;
  }
  if (isNew.definition([view.id, statement])) {
    byId('definition').textContent = statement;
  }
  if (isNew.stages([view.id, stages, rebuild])) {
    byId('stages').replaceChildren(...stages.map(({ explain }) => element('li', {}, explain)));
    byId('rebuild').textContent = rebuild ? `${rebuild.at} UTC: ${rebuild.reason}` : 'None is in the log.';
  }
  if (isNew.lag([view.id, history])) {
    showLag(history);
  }
  if (isNew.refreshes([view.id, log])) {
    showRefreshes(log.reverse());
  }
}

function bind(id, view, statement, report, changed) {
  const button = byId(id);
  button.onclick = async () => {
    const tell = (className, text) => shown?.id === view.id && byId('outcome').replaceChildren(element('span', { className }, text));
    button.disabled = true;
    tell('quiet', 'Working');
    try {
      tell(...report(await rows(`${statement} ${THE_VIEW}`, view)));
      await changed();
    } catch (failure) {
      tell('error', failure.message);
    } finally {
      button.disabled = false;
    }
  };
}

function checked([result]) {
  return result.ok
    ? ['', `It equals its query: ${count(result.stored_rows, 'row')}.`]
    : ['error', `It differs from its query: ${count(result.missing_rows, 'row')} missing, ${result.extra_rows} extra.`];
}

/** Without a view, it hides the panel. {@code changed} is called after a button has done its work. */
export async function show(view, changed) {
  if (view?.id !== shown?.id) {
    ['outcome', 'definition', 'stages', 'rebuild'].forEach((id) => byId(id).replaceChildren());
    ['lag-plot', 'refresh-plot'].forEach((id) => plots.clear(byId(id)));
    Object.values(isNew).forEach((forget) => forget(null));
  }
  shown = view;
  byId('detail').hidden = !view;
  if (!view) {
    return;
  }
  const refreshesItself = ['Managed', 'Refreshable'].includes(view.status?.kind);
  const stopped = view.state === 'Stopped';
  byId('detail-name').textContent = view.title;
  byId('detail-state').replaceChildren(...describe(view));
  byId('stop').textContent = stopped ? 'Start' : 'Stop';
  ['timed', 'refresh', 'stop'].forEach((id) => { byId(id).hidden = !refreshesItself; });
  bind('refresh', view, 'REFRESH MATERIALIZED VIEW', () => ['', 'Refreshed.'], changed);
  bind('check', view, 'CHECK VIEW', checked, changed);
  bind('stop', view, `SYSTEM ${stopped ? 'START' : 'STOP'} VIEW`, () => ['', stopped ? 'Started.' : 'Background refreshes are stopped.'], changed);
  await load(view, refreshesItself).catch((failure) => { byId('rebuild').textContent = failure.message; });
}
