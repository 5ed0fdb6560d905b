// Reads a statement's result, and shows it as a table or a chart.

import { count, element } from './dom.js';
import * as plots from './plots.js';

/** Text keeps every digit of a Decimal or a UInt64, which JavaScript's numbers would not. */
export const FORMAT = 'TabSeparatedWithNamesAndTypes';

export const MAX_ROWS = 2000;
const MAX_CHARACTERS = 5_000_000;
const ESCAPES = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', 0: '\0' };

const chartBox = element('div', {});

const bare = (type) => type.replace(/^(LowCardinality\(|Nullable\(|SimpleAggregateFunction\(\w+, )+/, '');
const isNumber = (type) => /^(U?Int\d|Float|Decimal)/.test(bare(type));
const isTime = (type) => bare(type).startsWith('Date');
const unescape = (text) => text.replace(/\\(.)/g, (whole, letter) => ESCAPES[letter] ?? letter);

/** Stops reading, which cancels the query, once there is more than a page can show. */
export async function read(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let text = '';
  let lineBreaks = 0;
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    text += chunk.value;
    lineBreaks += chunk.value.split('\n').length - 1;
    if (lineBreaks > MAX_ROWS + 2 || text.length > MAX_CHARACTERS) {
      await reader.cancel();
      return parse(text, response, true);
    }
  }
  return parse(text, response, false);
}

function parse(text, response, cut) {
  const lines = text.split('\n').slice(0, -1).slice(0, MAX_ROWS + 2).map((line) => line.split('\t'));
  if (response.headers.get('X-ClickHouse-Format') !== FORMAT || lines.length < 2) {
    return { text, cut };
  }
  const [names, types] = lines.slice(0, 2).map((line) => line.map(unescape));
  const value = (field, i) => (field === '\\N' ? null : /^(Array|Tuple|Map)/.test(types[i]) ? field : unescape(field));
  return { names, types, cut, rows: lines.slice(2).map((line) => line.map(value)) };
}

export function describe(result) {
  const size = result.rows ? count(result.rows.length, 'row') : 'Done';
  return result.cut ? `${result.rows ? `The first ${size}` : 'The start'} of a longer result` : size;
}

export function show(box, result, asChart) {
  plots.clear(chartBox);
  if (!result.rows) {
    box.replaceChildren(element('pre', {}, result.text));
  } else if (asChart) {
    box.replaceChildren(chartBox);
    chart(box, result);
  } else {
    box.replaceChildren(table(result));
  }
}

function table({ names, types, rows }) {
  const align = (i) => ({ className: isNumber(types[i]) ? 'number' : '' });
  const head = names.map((name, i) => element('th', { ...align(i), scope: 'col' }, name, element('small', {}, types[i])));
  const cell = (value, i) => element('td', align(i), value ?? element('span', { className: 'quiet' }, 'NULL'));
  return element('table', {},
    element('thead', {}, element('tr', {}, ...head)),
    element('tbody', {}, ...rows.map((row) => element('tr', {}, ...row.map(cell)))));
}

/** The first column goes along the bottom, and each further column of numbers is a series. */
function chart(box, { names, types, rows }) {
  const columns = types.flatMap((type, i) => (i > 0 && isNumber(type) ? [i] : []));
  const time = isTime(types[0]);
  const ordered = time || isNumber(types[0]);
  const place = (row) => (time ? Date.parse(`${row[0]}${row[0].length > 10 ? '' : ' 00:00'}Z`.replace(' ', 'T')) / 1000 : Number(row[0]));
  const whole = rows.filter((row) => row.length === names.length);
  const shown = ordered ? whole.filter((row) => row[0] !== null && Number.isFinite(place(row))).sort((a, b) => place(a) - place(b)) : whole;
  if (columns.length === 0 || shown.length === 0) {
    plots.clear(chartBox, 'A chart needs rows with a time, a number or a name first, and then columns of numbers.');
    return;
  }
  const finite = (text) => (text !== null && Number.isFinite(Number(text)) ? Number(text) : null);
  plots.draw(chartBox, {
    x: shown.map((row) => (ordered ? place(row) : row[0] ?? 'NULL')),
    xLabel: names[0],
    series: columns.map((i) => ({ label: names[i], values: shown.map((row) => finite(row[i])) })),
    shape: ordered ? 'line' : 'bars',
    time,
    utc: true,
    height: Math.max(160, box.clientHeight - 80),
  });
}
