// The graph of tables and views. Rows flow from left to right.

import { byId, changeDetector, colour, darkScheme } from './dom.js';

const COLUMN_WIDTH = 205;
const ROW_HEIGHT = 74;
const LONGEST_LABEL = 20;

const hasNewShape = changeDetector();
let graph;

function styles() {
  const tint = (node) => colour(node.data('state') ?? 'quiet');
  return [
    {
      selector: 'node',
      style: {
        label: 'data(label)', shape: 'round-rectangle', width: 156, height: 46, color: colour('text'), 'font-size': 12.5,
        'font-family': 'system-ui, sans-serif', 'text-wrap': 'wrap', 'text-valign': 'center', 'line-height': 1.3,
        'background-color': tint, 'background-opacity': 0.14, 'border-color': tint, 'border-width': 1.5,
      },
    },
    { selector: 'node[?isTable]', style: { shape: 'rectangle', 'background-opacity': 0.05, 'border-width': 1 } },
    { selector: 'node[?alerted]', style: { 'outline-color': colour('Failing'), 'outline-width': 2, 'outline-offset': 3, 'outline-style': 'dashed' } },
    { selector: 'node.chosen', style: { 'border-width': 3.5, 'font-weight': 'bold' } },
    {
      selector: 'edge',
      style: { width: 1.5, 'curve-style': 'bezier', 'target-arrow-shape': 'triangle', 'line-color': colour('Stopped'), 'target-arrow-color': colour('Stopped') },
    },
    { selector: 'edge[relation = "after"]', style: { 'line-style': 'dashed' } },
  ];
}

/** Each object stands one column right of all that feeds it, as far as cycles allow, and as near as it can to their rows. */
function positions(objects, edges) {
  const feeders = Map.groupBy(edges, (edge) => edge.target);
  const sources = (id) => (feeders.get(id) ?? []).map((edge) => edge.source);
  const columns = new Map();
  const column = (id) => {
    if (!columns.has(id)) {
      columns.set(id, 0);
      columns.set(id, Math.max(-1, ...sources(id).map(column)) + 1);
    }
    return columns.get(id);
  };
  const places = {};
  const height = (id) => sources(id).reduce((sum, source) => sum + (places[source]?.y ?? 0), 0) / (sources(id).length || 1);
  [...Map.groupBy(objects.map((each) => each.id), column)].sort(([a], [b]) => a - b).forEach(([x, ids]) => {
    ids.sort((a, b) => height(a) - height(b))
      .forEach((id, row) => { places[id] = { x: x * COLUMN_WIDTH, y: (row - ids.length / 2) * ROW_HEIGHT }; });
  });
  return places;
}

function fit() {
  graph.resize().fit(undefined, 24);
  graph.zoom(Math.min(graph.zoom(), 1.15)).center();
}

function create(choose) {
  graph = cytoscape({ container: byId('graph'), style: styles(), minZoom: 0.1, maxZoom: 2, autounselectify: true, boxSelectionEnabled: false });
  graph.on('tap', 'node[!isTable]', (event) => choose(event.target.id()));
  darkScheme.addEventListener('change', () => graph.style(styles()));
  new ResizeObserver(fit).observe(byId('graph'));
}

/** The layout, and with it the user's panning, changes only when the objects or their links do. */
export function draw(objects, edges, chosen, choose) {
  if (!graph) {
    create(choose);
  }
  if (hasNewShape([objects.map((each) => each.id), edges])) {
    const places = positions(objects, edges);
    graph.elements().remove();
    graph.add([...objects.map(({ id }) => ({ data: { id, label: '' }, position: places[id] })), ...edges.map((edge) => ({ data: { ...edge } }))]);
    fit();
  }
  graph.batch(() => objects.forEach(({ id, title, caption, state, isTable, alerts }) => {
    const name = title.length > LONGEST_LABEL ? `…${title.slice(1 - LONGEST_LABEL)}` : title;
    graph.getElementById(id).data({ label: `${name}\n${caption}`, state, isTable, alerted: alerts.length > 0 }).toggleClass('chosen', id === chosen);
  }));
}
