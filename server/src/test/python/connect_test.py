"""Uses Freshet through clickhouse-connect, ClickHouse's own client for Python. PythonClientsIT runs this."""
import io
import os
import unittest
import uuid
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import clickhouse_connect
import pandas as pd
import pyarrow as pa
import sqlalchemy
from clickhouse_connect.driver.exceptions import DatabaseError
from clickhouse_connect.driver.external import ExternalData

PORT = int(os.environ['FRESHET_HTTP_PORT'])


class ConnectTest(unittest.TestCase):
    def setUp(self):
        self.client = clickhouse_connect.get_client(host='127.0.0.1', port=PORT)
        self.addCleanup(self.client.close)

    def table(self, columns, order='tuple()'):
        self.client.command(f'CREATE OR REPLACE TABLE t ({columns}) ENGINE = MergeTree ORDER BY {order}')

    def rows(self, query='SELECT * FROM t', **options):
        return self.client.query(query, **options).result_rows

    def test_rows_come_back(self):
        self.table("n UInt64, s LowCardinality(Nullable(String)), d Date, p Decimal(18, 2), m Map(String, Array(Int8)), u UUID, e Enum8('a' = 1)")
        rows = [(2**64 - 1, None, date(2024, 2, 29), Decimal('-1.25'), {'k': [1, -2]}, uuid.UUID(int=7), 'a')]
        self.assertEqual(self.client.insert('t', rows).written_rows, 1)
        self.assertEqual(self.rows(), rows)

    def test_parameters_settings_and_errors(self):
        self.assertEqual(self.rows('SELECT {s:String}, {a:Array(UInt8)}', parameters={'s': "a'\t\\", 'a': [1, 2]}), [("a'\t\\", [1, 2])])
        with self.assertRaisesRegex(DatabaseError, 'max_result_rows'):
            self.rows('SELECT * FROM numbers(5)', settings={'max_result_rows': 2})

    def test_data_frames(self):
        self.table('n Int32, x Nullable(Float64), s String, at DateTime64(3)', 'n')
        frame = pd.DataFrame({'n': range(70_000), 'x': 0.5, 's': 'é', 'at': pd.Timestamp('2024-01-02 03:04:05.678')})
        self.client.insert_df('t', frame)
        back = self.client.query_df('SELECT * FROM t ORDER BY n')
        self.assertEqual(back.to_dict('list'), frame.to_dict('list'))
        with self.client.query_df_stream('SELECT n FROM t') as frames:
            self.assertEqual(sum(len(part) for part in frames), 70_000)

    def test_arrow_tables(self):
        self.table("n UInt32, s Nullable(String), at DateTime64(6, 'UTC'), l Array(Nullable(Int64)), p Decimal(9, 2), t Tuple(a Nullable(Int64))", 'n')
        table = pa.table({
            'n': [1, 2],
            's': pa.array(['a', None]).dictionary_encode(),
            'at': [datetime(1969, 1, 2, 3, 4, 5, 6, timezone.utc)] * 2,
            'l': pa.array([[1, None], []], pa.large_list(pa.int64())),
            'p': [Decimal('1.25'), Decimal('-3.00')],
            't': [{'a': 1}, {'a': None}]})
        self.client.insert_arrow('t', table)
        back = self.client.query_arrow('SELECT * FROM t ORDER BY n', use_strings=True)
        back.validate(full=True)
        self.assertEqual(back.to_pylist(), table.to_pylist())

    def test_arrow_streams_under_each_codec(self):
        query = 'SELECT number AS n, map(toString(n), [n]) AS m FROM numbers(100000)'
        for codec in ['none', 'lz4_frame', 'zstd']:
            with self.client.query_arrow_stream(query, settings={'output_format_arrow_compression_method': codec}) as batches:
                table = pa.Table.from_batches(list(batches))
            table.validate(full=True)
            self.assertEqual(table.slice(99_999).to_pylist(), [{'n': 99_999, 'm': [('99999', [99_999])]}])

    def test_arrow_types_that_freshet_never_writes(self):
        table = pa.table({
            'view': pa.array(['more than twelve bytes', None], pa.string_view()),
            'large': pa.array([b'a', b''], pa.large_binary()),
            'half': pa.array([1.5, None], pa.float32()).cast(pa.float16()),
            'day': pa.array([date(1969, 12, 31)] * 2, pa.date64()),
            'pair': pa.array([[1, 2], None], pa.list_(pa.int8(), 2)),
            'wait': pa.array([timedelta(seconds=2)] * 2, pa.duration('ms')),
            'unread': pa.array([1, 2], pa.time32('s'))})
        for codec in ['lz4', 'zstd']:
            self.table('view Nullable(String), large String, half Nullable(Float64), day Date32, pair Array(Int8), wait Int64')
            data = io.BytesIO()
            with pa.ipc.new_stream(data, table.schema, options=pa.ipc.IpcWriteOptions(compression=codec)) as writer:
                writer.write_table(table, max_chunksize=1)
            self.client.raw_insert('t', insert_block=data.getvalue(), fmt='ArrowStream')
            self.assertEqual(self.rows(), [
                ('more than twelve bytes', 'a', 1.5, date(1969, 12, 31), [1, 2], 2000), (None, '', None, date(1969, 12, 31), [], 2000)])

    def test_external_data(self):
        data = ExternalData(file_name='ids.csv', data=b'2\n5\n', fmt='CSV', structure=['id UInt8'])
        self.assertEqual(self.rows('SELECT sum(number) FROM numbers(9) WHERE number IN ids', external_data=data), [(7,)])

    def test_sqlalchemy_reflects_and_queries(self):
        self.table("id UInt32 COMMENT 'the key', name Nullable(String), tags Array(String)", 'id')
        self.client.insert('t', [(1, 'a', ['x']), (2, None, [])])
        engine = sqlalchemy.create_engine(f'clickhousedb://default@127.0.0.1:{PORT}/default')
        self.addCleanup(engine.dispose)
        with engine.connect() as connection:
            inspector = sqlalchemy.inspect(connection)
            self.assertTrue(inspector.has_table('t', 'default'))
            columns = [(column['name'], column['nullable']) for column in inspector.get_columns('t')]
            self.assertEqual(columns, [('id', False), ('name', True), ('tags', False)])
            table = sqlalchemy.Table('t', sqlalchemy.MetaData(schema='default'), autoload_with=connection)
            self.assertEqual(connection.execute(sqlalchemy.select(table.c.name).where(table.c.id == 1)).all(), [('a',)])


if __name__ == '__main__':
    unittest.main()
