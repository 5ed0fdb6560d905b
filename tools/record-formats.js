#!/usr/bin/env node
// Records what real ClickHouse (the npm package chdb) writes for the queries in the format tests' cases.json.
// usage: NODE_PATH=DIR/node_modules node record-formats.js    (after: npm install --prefix DIR chdb@3.4.0)
const fs = require('fs');
const os = require('os');
const path = require('path');
const { Session } = require('chdb');

const folder = path.join(__dirname, '../core/src/test/resources/data-formats');
const { sample, cases } = JSON.parse(fs.readFileSync(path.join(folder, 'cases.json')));

async function record(clickhouse) {
  const rows = sample[0].values.map((_, row) => `(${sample.map(({ values }) => values[row]).join(', ')})`);
  clickhouse.query("SET session_timezone = 'UTC'");
  clickhouse.query(`CREATE TABLE sample (${sample.map(({ column }) => column).join(', ')}) ENGINE = Memory`);
  clickhouse.query(`INSERT INTO sample VALUES ${rows.join(', ')}`);
  const lines = [];
  for (const { name, query, settings, formats } of cases) {
    // Statistics and progress differ from run to run.
    const all = Object.entries({ ...settings, output_format_write_statistics: '0' });
    const sql = `${query} SETTINGS ${all.map(([setting, value]) => `${setting} = '${value}'`).join(', ')}`;
    for (const format of formats) {
      const bytes = Buffer.from((await clickhouse.queryAsync(sql, { format })).bytes());
      const output = /^(RowBinary|Native)/.test(format)
        ? { hex: bytes.toString('hex') }
        : { text: bytes.toString().replace(/^\{"progress":.*\n/gm, '') };
      lines.push(JSON.stringify({ name, format, ...output }) + '\n');
    }
  }
  fs.writeFileSync(path.join(folder, 'recorded.jsonl'), lines.join(''));
}

const data = fs.mkdtempSync(path.join(os.tmpdir(), 'record-formats-'));
const clickhouse = new Session(data);
record(clickhouse).finally(() => {
  clickhouse.cleanup();
  fs.rmSync(data, { recursive: true, force: true });
});
