package dev.freshet.bench.tpch;

import static java.util.stream.Collectors.joining;

import dev.freshet.bench.harness.Database;
import io.trino.tpch.OrderGenerator;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** TPC-H's eight tables, and the changes to orders and their line items that each round makes. */
public record TpchData(double scale, Deletes deletes) {
    /** Which orders a round deletes. TPC-H's own refresh functions take a range of keys. */
    public enum Deletes {
        RANGE,
        SCATTERED
    }

    private static final int ONE_IN = 1000;
    private static final int CHARACTERS_PER_INSERT = 16 << 20;

    /** Orders use the first 8 of every 32 keys. */
    private static final int KEYS_PER_ORDER = 4;

    /** So the key that lies this far above the first of 32 is free. */
    private static final int UNUSED_KEY = 16;

    private static final Map<String, String> PRIMARY_KEYS = Map.of(
            "customer", "c_custkey",
            "orders", "o_orderkey",
            "lineitem", "l_orderkey, l_linenumber",
            "part", "p_partkey",
            "partsupp", "ps_partkey, ps_suppkey",
            "supplier", "s_suppkey",
            "nation", "n_nationkey",
            "region", "r_regionkey");

    void load(Database database) {
        for (TpchTable<?> table : TpchTable.getTables()) {
            database.execute(create(table));
            String insert = "INSERT INTO " + table.getTableName() + " FORMAT TabSeparated\n";
            StringBuilder rows = new StringBuilder();
            for (TpchEntity row : table.createGenerator(scale, 1, 1)) {
                if (rows.length() > CHARACTERS_PER_INSERT) {
                    database.execute(insert + rows);
                    rows.setLength(0);
                }
                // The generator ends every field with a bar, the last one too.
                String line = row.toLine().replace('|', '\t');
                rows.append(line, 0, line.length() - 1).append('\n');
            }
            database.execute(insert + rows);
        }
    }

    /** Inserts 0.1% of the orders and deletes as many. Rounds count from 0, and no two touch the same order. */
    List<String> changes(int round) {
        return List.of(
                insert(TpchTable.ORDERS, round),
                insert(TpchTable.LINE_ITEM, round),
                delete(TpchTable.ORDERS, round),
                delete(TpchTable.LINE_ITEM, round));
    }

    /** Adds a copy of one order under a new key, with its line items, or in every other round deletes that again. */
    List<String> oneOrder(int round) {
        long original = 32L * (1000 + round / 2 * 37L) % (keysPerRound() * ONE_IN / 2) + 1;
        return Stream.<TpchTable<?>>of(TpchTable.ORDERS, TpchTable.LINE_ITEM)
                .map(table -> round % 2 == 0
                        ? copy(table, UNUSED_KEY, orderKey(table) + " = " + original)
                        : "DELETE FROM %s WHERE %s = %s"
                                .formatted(table.getTableName(), orderKey(table), original + UNUSED_KEY))
                .toList();
    }

    static String create(TpchTable<?> table) {
        String columns = table.getColumns().stream()
                .map(column -> column.getColumnName() + " " + type(column))
                .collect(joining(", "));
        return "CREATE TABLE %s (%s) ENGINE = MergeTree ORDER BY (%s)"
                .formatted(table.getTableName(), columns, PRIMARY_KEYS.get(table.getTableName()));
    }

    private static String type(TpchColumn<?> column) {
        return switch (column.getType().getBase()) {
            case IDENTIFIER, INTEGER -> "Int32";
            case DOUBLE -> "Decimal(15, 2)";
            case DATE -> "Date";
            case VARCHAR -> "String";
        };
    }

    /** The library makes no refresh sets, so the new orders are copies of the last ones, under keys above all others. */
    private String insert(TpchTable<?> table, int round) {
        return copy(table, (2L * round + 1) * keysPerRound(), inSlice(orderKey(table), ONE_IN - 1 - round));
    }

    private static String copy(TpchTable<?> table, long keyShift, String condition) {
        String key = orderKey(table);
        String others = table.getColumns().stream()
                .skip(1)
                .map(TpchColumn::getColumnName)
                .collect(joining(", "));
        return "INSERT INTO %s SELECT %s + %s, %s FROM %s WHERE %s"
                .formatted(table.getTableName(), key, keyShift, others, table.getTableName(), condition);
    }

    private String delete(TpchTable<?> table, int round) {
        String key = orderKey(table);
        String condition = deletes == Deletes.RANGE
                ? inSlice(key, round)
                : "(intDiv(%s, 32) * 8 + %s %% 32) %% %s = %s".formatted(key, key, ONE_IN, round);
        return "DELETE FROM " + table.getTableName() + " WHERE " + condition;
    }

    private String inSlice(String key, int slice) {
        return "%s > %s AND %s <= %s".formatted(key, slice * keysPerRound(), key, (slice + 1) * keysPerRound());
    }

    private long keysPerRound() {
        return (long) Math.ceil(scale * OrderGenerator.SCALE_BASE * KEYS_PER_ORDER / ONE_IN);
    }

    private static String orderKey(TpchTable<?> table) {
        return table.getColumns().get(0).getColumnName();
    }
}
