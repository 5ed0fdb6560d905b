// The page "Query": the editor, and running what it holds.

import * as api from './api.js';
import { byId, darkScheme, element } from './dom.js';
import * as results from './results.js';
import * as session from './session.js';

/** Quoted text and comments, in which a semicolon ends nothing, and then the semicolon. */
const PIECES = /'(?:\\[^]|[^'\\])*'|"(?:\\[^]|[^"\\])*"|`(?:\\[^]|[^`\\])*`|(\$\w*\$)[^]*?\1|--.*|\/\*[^]*?\*\/|;|$/g;
const ONLY_COMMENTS = /^(\s|--.*(?!.)|\/\*(?:(?!\*\/)[^])*\*\/)*$/;

const editor = ace.edit('editor', { mode: 'ace/mode/sql', useWorker: false, showPrintMargin: false, highlightActiveLine: false, placeholder: 'SHOW TABLES' });
const lines = editor.session.getDocument();

let running = null;
let result = null;
let asChart = false;
let marker = null;

/** The statements in a text, each with its offset. */
function split(text) {
  const statements = [];
  let start = 0;
  for (const piece of text.matchAll(PIECES)) {
    if (piece[0] === ';' || piece[0] === '') {
      statements.push({ sql: text.slice(start, piece.index), offset: start });
      start = piece.index + 1;
    }
  }
  return statements.filter(({ sql }) => !ONLY_COMMENTS.test(sql));
}

async function run() {
  if (running) {
    return;
  }
  const selected = editor.getSelectedText();
  const base = selected ? lines.positionToIndex(editor.getSelectionRange().start) : 0;
  const started = performance.now();
  let offset = base;
  setRunning(new AbortController());
  unmark();
  try {
    for (const statement of split(selected || editor.getValue())) {
      offset = base + statement.offset;
      if (/^\s*SUBSCRIBE\b/i.test(statement.sql)) {
        throw new Error('The console shows a result at its end, and a subscription has none. Use freshet client.');
      }
      // Rows that are consumed and not shown would be lost, so the server is to refuse more than the page takes.
      const limit = /\bWITH\s*\(?\s*CONSUME\b/i.test(statement.sql) ? { max_result_rows: results.MAX_ROWS } : {};
      result = await results.read(await session.send(statement.sql, { default_format: results.FORMAT, ...limit }, running.signal));
    }
    byId('status').textContent = result ? `${results.describe(result)}, in ${Math.round(performance.now() - started)} ms` : '';
    showResult();
  } catch (failure) {
    result = null;
    byId('status').textContent = running.signal.aborted ? 'Cancelled' : 'Failed';
    const broken = 'The connection was lost, or the query failed after its first rows. system.query_log has the cause.';
    const message = running.signal.aborted ? '' : failure instanceof TypeError ? broken : failure.message;
    byId('result').replaceChildren(element('pre', { className: 'error', role: 'alert' }, mark(message, offset)));
  } finally {
    setRunning(null);
  }
}

function setRunning(controller) {
  running = controller;
  byId('run').disabled = Boolean(running);
  byId('cancel').disabled = !running;
  byId('database').textContent = session.use() ?? '';
  if (running) {
    byId('status').textContent = 'Running';
  }
}

/** Marks the word that the error points at, and returns the message with its place counted from the editor's start. */
function mark(message, offset) {
  return message.replace(/\(at line (\d+), column (\d+)\)(?=\. \(\w+\)$)/, (whole, line, column) => {
    const start = lines.indexToPosition(offset);
    const row = start.row + Number(line) - 1;
    const from = Number(column) - 1 + (row === start.row ? start.column : 0);
    const length = /^(\w+|.)?/.exec(lines.getLine(row).slice(from))[0].length;
    const placed = `(at line ${row + 1}, column ${from + 1})`;
    marker = editor.session.addMarker(new ace.Range(row, length ? from : Math.max(0, from - 1), row, from + length), 'mistake', 'text');
    editor.session.setAnnotations([{ row, type: 'error', text: message.replace(whole, placed) }]);
    editor.renderer.scrollCursorIntoView({ row, column: from });
    return placed;
  });
}

function unmark() {
  editor.session.removeMarker(marker);
  editor.session.clearAnnotations();
}

function showResult(chart = asChart) {
  asChart = chart;
  byId('as-chart').ariaPressed = asChart;
  byId('as-table').ariaPressed = !asChart;
  if (result) {
    results.show(byId('result'), result, asChart);
  }
}

export const cancel = () => running?.abort();

/** A browser may keep the text of a field across a reload. */
export function clear() {
  cancel();
  editor.setValue('');
}

export function open() {
  editor.resize();
  editor.focus();
}

const applyTheme = () => editor.setTheme(`ace/theme/${darkScheme.matches ? 'github_dark' : 'github_light_default'}`);
applyTheme();
darkScheme.addEventListener('change', applyTheme);
editor.renderer.setScrollMargin(8, 8);
editor.textInput.getElement().ariaLabel = 'SQL';
editor.commands.addCommand({ name: 'run', bindKey: { win: 'Ctrl-Enter', mac: 'Command-Enter|Ctrl-Enter' }, exec: run });
editor.on('change', unmark);
byId('run').onclick = run;
byId('cancel').onclick = cancel;
setRunning(null);
byId('as-table').onclick = () => showResult(false);
byId('as-chart').onclick = () => showResult(true);
