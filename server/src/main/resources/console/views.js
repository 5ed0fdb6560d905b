// The page "Views": the alerts, the list, the graph and the chosen view.

import * as api from './api.js';
import * as detail from './detail.js';
import { byId, changeDetector, count, dot, element } from './dom.js';
import * as graph from './graph.js';

const STATES = ['Current', 'Refreshing', 'Lagging', 'Failing', 'Stopped'];

const hasNewLists = changeDetector();
const key = (database, name) => JSON.stringify([database, name]);
let known = { objects: [], edges: [] };
let chosen = null;

async function load() {
  const [tables, views, links, alerts] = await Promise.all([
    "SELECT database, name, engine, total_rows FROM system.tables WHERE database != 'system' AND NOT startsWith(name, '.inner_id.') ORDER BY ALL",
    'SELECT * FROM system.materialized_views',
    'SELECT * FROM system.view_dependencies ORDER BY ALL',
    'SELECT * FROM system.view_alerts ORDER BY ALL',
  ].map((sql) => api.rows(sql)));
  const statuses = Map.groupBy(views, (each) => key(each.database, each.view));
  const raised = Map.groupBy(alerts, (each) => key(each.database, each.view));
  const objects = tables.map(({ database, name, engine, total_rows: rows }) => {
    const id = key(database, name);
    const status = statuses.get(id)?.[0];
    return {
      id, database, name, status,
      title: database === 'default' ? name : `${database}.${name}`,
      caption: status ? `${status.kind}, ${status.state.toLowerCase()}` : rows === null ? engine : count(rows, 'row'),
      state: status?.state,
      isTable: !engine.endsWith('View'),
      alerts: raised.get(id) ?? [],
    };
  });
  const ids = new Set(objects.map((each) => each.id));
  const edges = links.map(({ database, view, other_database: otherDatabase, other, relation }) => {
    const ends = [key(otherDatabase, other), key(database, view)];
    const [source, target] = relation === 'writes' ? ends.reverse() : ends;
    return { source, target, relation };
  });
  return { objects, edges: edges.filter(({ source, target }) => ids.has(source) && ids.has(target)) };
}

function item(view, ...children) {
  return element('li', {}, element('button', { onclick: () => choose(view.id), ariaCurrent: view.id === chosen ? 'true' : null }, ...children));
}

function fill(id, items, ifNone) {
  byId(id).replaceChildren(...(items.length ? items : [element('li', { className: 'quiet' }, ifNone)]));
}

function draw() {
  const views = known.objects.filter((each) => !each.isTable);
  if (hasNewLists([chosen, views.map(({ id, caption, alerts }) => [id, caption, alerts])])) {
    fill('alerts', views.flatMap((view) => view.alerts.map(({ alert, message }) =>
      item(view, element('b', {}, alert), ` ${view.title}`, element('small', {}, message)))), 'None');
    fill('view-list', views.map((view) =>
      item(view, dot(view.state ?? 'quiet'), view.title, element('small', {}, view.caption))), 'None that you may see');
  }
  const shown = detail.show(views.find((each) => each.id === chosen), update);
  graph.draw(known.objects, known.edges, chosen, choose);
  return shown;
}

function choose(id) {
  chosen = id;
  draw();
}

export async function update() {
  known = await load();
  await draw();
}

byId('legend').append(
  ...STATES.map((state) => element('span', {}, dot(state), state)),
  element('span', {}, 'A dashed frame is an alert, and a dashed arrow DEPENDS ON.'));
