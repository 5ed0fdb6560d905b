// NodeClientIT runs this against the server in FRESHET_URL.
import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { test } from 'node:test';
import { ClickHouseLogLevel, createClient, TupleParam } from '@clickhouse/client';

// Each type with a value, as JSON has it both ways.
const SAMPLES = Object.entries({
  Int8: -128,
  Int16: -32768,
  Int32: -2147483648,
  Int64: '-9223372036854775808',
  Int128: '-170141183460469231731687303715884105728',
  UInt8: 255,
  UInt16: 65535,
  UInt32: 4294967295,
  UInt64: '18446744073709551615',
  UInt128: '340282366920938463463374607431768211455',
  Float32: 0.1,
  Float64: -0.1,
  'Decimal(38, 10)': '1234567890123456789012345678.0123456789',
  Bool: true,
  String: "it's \\ é\t\n",
  'FixedString(3)': 'abc',
  Date: '2149-06-06',
  Date32: '1900-01-01',
  "DateTime('Asia/Tokyo')": '2024-02-29 23:59:58',
  'DateTime64(6)': '2024-02-29 23:59:58.123456',
  UUID: '61f0c404-5cb3-11e7-907b-a6006ad3dba0',
  IPv4: '127.0.0.9',
  "Enum8('a' = -1, 'b' = 2)": 'b',
  'LowCardinality(String)': 'low',
  'Nullable(Int32)': null,
  'SimpleAggregateFunction(max, Int32)': 5,
  'Array(Nullable(String))': ["x'", null],
  'Tuple(Int32, String)': [1, 'a'],
  'Tuple(n Int32, s String)': { n: 1, s: 'a' },
  'Map(String, Array(Int32))': { k: [1, 2] },
});
const VALUES = SAMPLES.map(([, value]) => value);

function connect(t, options = {}) {
  const client = createClient({
    url: process.env.FRESHET_URL,
    request_timeout: 120_000,
    log: { level: ClickHouseLogLevel.OFF },
    clickhouse_settings: { output_format_json_quote_64bit_integers: 1, output_format_json_quote_decimals: 1 },
    ...options,
  });
  t.after(() => client.close());
  return client;
}

async function rows(client, query, query_params) {
  return (await client.query({ query, query_params, format: 'JSONCompactEachRow' })).json();
}

test('pings', async (t) => {
  const client = connect(t);
  assert.deepEqual(await client.ping(), { success: true });
  assert.deepEqual(await client.ping({ select: true }), { success: true });
});

for (const compressed of [false, true]) {
  const options = { compression: { request: compressed, response: compressed } };

  test(`every type goes in and comes back, compressed: ${compressed}`, async (t) => {
    const client = connect(t, options);
    const columns = SAMPLES.map(([type], i) => `c${i} ${type}`);
    const object = Object.fromEntries(VALUES.map((value, i) => [`c${i}`, value]));
    await client.command({ query: `CREATE OR REPLACE TABLE every (${columns}) ENGINE = MergeTree ORDER BY c0;` });

    await client.insert({ table: 'every', values: [VALUES] });
    const { summary } = await client.insert({ table: 'every', values: [object], format: 'JSONEachRow' });

    assert.equal(summary.written_rows, '1');
    const result = await client.query({ query: 'SELECT * FROM every' });
    assert.equal(result.response_headers['content-encoding'], compressed ? 'gzip' : undefined);
    const { meta, data } = await result.json();
    assert.deepEqual(data, [object, object]);
    assert.equal(meta[4].type, 'Int128');
  });

  test(`rows stream both ways, compressed: ${compressed}`, async (t) => {
    const client = connect(t, options);
    const count = 200_000;
    await client.command({ query: 'CREATE OR REPLACE TABLE streamed (n UInt32) ENGINE = MergeTree ORDER BY n' });

    await client.insert({ table: 'streamed', values: Readable.from(Array.from({ length: count }, (_, n) => [n])) });

    let next = 0;
    const result = await client.query({ query: 'SELECT n FROM streamed ORDER BY n', format: 'JSONEachRow' });
    for await (const batch of result.stream()) {
      batch.forEach((row) => assert.equal(row.json().n, next++));
    }
    assert.equal(next, count);
  });

  test(`a late error fails the stream, compressed: ${compressed}`, async (t) => {
    const query = 'SELECT number, rand64(), rand64(), throwIf(number = 1199999) FROM numbers(1200000)';
    const result = await connect(t, options).query({ query, format: 'JSONCompactEachRow' });

    // The broken connection may be noticed before the error's text is read.
    await assert.rejects(result.stream().forEach(() => {}), /throwIf|aborted/);
  });
}

test('parameters are bound as values', async (t) => {
  const query = `SELECT {s:String}, {a:Array(String)}, {m:Map(String, UInt8)}, {z:Nullable(UInt8)}, {b:Bool},
    {d:DateTime64(3)}, {t:Tuple(UInt8, String)} FROM {table:Identifier}.one`;
  const s = "a'b\tc\\); --";
  const given = { s, a: ['x', "y'"], m: { k: 1 }, z: null, b: true, d: new Date(1700000000123), t: new TupleParam([1, 'a']) };

  assert.deepEqual(await rows(connect(t), query, { ...given, table: 'system' }), [
    [s, ['x', "y'"], { k: 1 }, null, true, '2023-11-14 22:13:20.123', [1, 'a']],
  ]);
});

test('every kind of view is created and read', async (t) => {
  await connect(t).command({ query: 'CREATE DATABASE shop' });
  const client = connect(t, { database: 'shop', session_id: 'views' });
  const kinds = {
    managed: '',
    triggered: 'ENGINE = AggregatingMergeTree ORDER BY shop',
    refreshable: 'REFRESH EVERY 1 DAY ENGINE = Memory',
  };
  await client.command({ query: 'CREATE TABLE sales (shop String, items Nested(price Int32)) ENGINE = MergeTree ORDER BY shop' });
  for (const [view, clauses] of Object.entries(kinds)) {
    const select = 'SELECT shop, sumState(items.price[1]) AS total FROM sales GROUP BY shop';
    await client.command({ query: `CREATE MATERIALIZED VIEW ${view} ${clauses} AS ${select}` });
  }

  await client.insert({ table: 'sales', values: [['a', [1]], ['a', [2, 9]]] });
  await client.command({ query: 'REFRESH MATERIALIZED VIEW refreshable' });

  for (const view of Object.keys(kinds)) {
    assert.deepEqual(await rows(client, `SELECT shop, sumMerge(total) FROM ${view} GROUP BY shop`), [['a', '3']], view);
  }
});

test('an error has its code and name', async (t) => {
  await assert.rejects(rows(connect(t), 'SELECT * FROM missing'), { code: '60', type: 'UNKNOWN_TABLE' });
});
