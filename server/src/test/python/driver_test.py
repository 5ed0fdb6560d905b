"""Uses the native protocol through clickhouse-driver and clickhouse-client. PythonClientsIT runs this."""
import os
import subprocess
import tempfile
import unittest
import uuid
from datetime import date, datetime
from decimal import Decimal
from ipaddress import IPv4Address, IPv6Address

from clickhouse_driver import Client
from clickhouse_driver.errors import ServerException

PORT = os.environ['FRESHET_TCP_PORT']


class NativeTest(unittest.TestCase):
    def setUp(self):
        self.client = Client('127.0.0.1', port=int(PORT))
        self.addCleanup(self.client.disconnect)

    def table(self, columns):
        self.client.execute(f'CREATE OR REPLACE TABLE t ({columns}) ENGINE = MergeTree ORDER BY tuple()')


class DriverTest(NativeTest):
    def test_every_kind_of_value_comes_back(self):
        values = {
            'UInt64': 2**64 - 1,
            'Int128': -2**100,
            'Float64': 0.1,
            'Bool': True,
            'Decimal(20, 3)': Decimal('-1.234'),
            'FixedString(2)': 'é',
            'LowCardinality(Nullable(String))': None,
            'Array(LowCardinality(String))': ['a', 'b', 'a'],
            'Map(String, Array(Nullable(Int8)))': {'k': [1, None]},
            'Tuple(Date32, DateTime64(3))': (date(1950, 1, 2), datetime(2024, 1, 2, 3, 4, 5, 500_000)),
            "Enum8('a' = -1)": 'a',
            'UUID': uuid.UUID(int=7),
            'IPv4': IPv4Address('192.0.2.1'),
            'IPv6': IPv6Address('2001:db8::1')}
        self.table(', '.join(f'c{place} {name}' for place, name in enumerate(values)))
        rows = [tuple(values.values())] * 2
        self.client.execute('INSERT INTO t VALUES', rows)
        self.assertEqual(self.client.execute('SELECT * FROM t'), rows)

    def test_an_insert_of_many_blocks_is_atomic(self):
        self.table('n UInt32, CONSTRAINT small CHECK n < 100000')
        with self.assertRaisesRegex(ServerException, 'VIOLATED_CONSTRAINT'):
            self.client.execute('INSERT INTO t VALUES', ((n,) for n in range(100_001)), settings={'insert_block_size': 1000})
        self.client.execute('INSERT INTO t VALUES', ((n,) for n in range(100_000)), settings={'insert_block_size': 1000})
        self.assertEqual(sorted(self.client.execute_iter('SELECT n FROM t')), [(n,) for n in range(100_000)])

    def test_an_empty_result_has_its_columns(self):
        self.assertEqual(
            self.client.execute("SELECT toLowCardinality('a') AS s WHERE 0", with_column_types=True), ([], [('s', 'LowCardinality(String)')]))

    def test_settings_and_external_tables(self):
        with self.assertRaisesRegex(ServerException, 'max_result_rows'):
            self.client.execute('SELECT * FROM numbers(5)', settings={'max_result_rows': 2})
        ids = {'name': 'ids', 'structure': [('id', 'UInt8')], 'data': [(2,), (5,)]}
        self.assertEqual(self.client.execute('SELECT sum(id) FROM ids', external_tables=[ids]), [(7,)])

    def test_a_query_is_cancelled_after_its_first_progress(self):
        next(self.client.execute_with_progress('SELECT max(number % 7) FROM system.numbers'))
        self.assertEqual(self.client.cancel(), [])
        self.assertEqual(self.client.execute('SELECT 1'), [(1,)])

    def test_a_wrong_password_has_its_code(self):
        with self.assertRaises(ServerException) as caught:
            Client('127.0.0.1', port=int(PORT), password='wrong').execute('SELECT 1')
        self.assertEqual(caught.exception.code, 516)


class CommandLineTest(NativeTest):
    def run_client(self, query, *options, data=''):
        command = ['clickhouse-client', '--host', '127.0.0.1', '--port', PORT, '--query', query, *options]
        with tempfile.TemporaryDirectory() as folder:
            return subprocess.run(command, input=data, stdout=subprocess.PIPE, text=True, check=True, cwd=folder).stdout

    def test_compressed_rows_go_in_and_out_with_defaults(self):
        for method in ['lz4', 'zstd']:
            self.table("n UInt32, s String DEFAULT 'none'")
            options = ['--compression', '1', '--network_compression_method', method]
            self.run_client('INSERT INTO t FORMAT JSONEachRow', *options, data='{"n": 1, "s": "a"}\n{"n": 2}\n')
            self.assertEqual(self.run_client('SELECT * FROM t ORDER BY n FORMAT CSV', *options), '1,"a"\n2,"none"\n')

    def test_totals_and_external_data(self):
        query = 'SELECT id % 2 AS odd, sum(id) FROM ids GROUP BY odd WITH TOTALS ORDER BY odd'
        external = ['--external', '--file=-', '--name=ids', '--structure=id UInt8']
        self.assertEqual(self.run_client(query, *external, data='1\n2\n3\n'), '0\t2\n1\t4\n\n0\t6\n')


if __name__ == '__main__':
    unittest.main()
