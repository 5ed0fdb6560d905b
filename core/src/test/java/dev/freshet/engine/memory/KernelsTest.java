package dev.freshet.engine.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.block.Block;
import dev.freshet.collect.Lists;
import dev.freshet.context.Cancellation;
import dev.freshet.engine.duckdb.Engine;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.engine.duckdb.block.BatchScan;
import dev.freshet.engine.duckdb.block.BlockSpool;
import dev.freshet.engine.memory.operator.Program;
import dev.freshet.engine.memory.scalar.Scalar;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.BlockConversion;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.error.QueryException;
import dev.freshet.function.Aggregates;
import dev.freshet.function.Functions;
import dev.freshet.function.cast.Bytes;
import dev.freshet.incremental.Stage;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.parser.Parser;
import dev.freshet.type.TimeUnitName;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValueParser;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Calls every function on random and extreme values of many types. Wherever the memory engine gives a value, DuckDB must give the same.
 * The property {@code freshet.calls} says how many of the calls to compare.
 */
class KernelsTest {
    private static final int ROWS = 96;
    private static final int CALLS = Integer.getInteger("freshet.calls", 1500);

    private static final Map<String, String> VALUES = Map.ofEntries(
            Map.entry("Bool", "true false"),
            Map.entry("Int8", "0 1 -1 2 7 -7 127 -128 100"),
            Map.entry("Nullable(UInt8)", "0 1 2 3 255 128 NULL"),
            Map.entry("Int32", "0 1 -1 5 -15 25 2147483647 -2147483648 19000 86400 16777217"),
            Map.entry("UInt32", "0 1 10 4294967295 1735689600 65536"),
            Map.entry("Nullable(Int64)", "0 1 -1 3 -45 9223372036854775807 -9223372036854775808 9007199254740993 NULL"),
            Map.entry("UInt64", "0 1 12 18446744073709551615 9223372036854775808 9223372036854775807 4294967296"),
            Map.entry("Int128", "0 1 -1 150 9223372036854775807 -9223372036854775807 9007199254740993"),
            Map.entry("UInt128", "0 1 35 9223372036854775807"),
            Map.entry("Float32", "0 -0 1.5 -2.5 0.1 3.4e38 1e-40 nan inf -inf 16777216"),
            Map.entry(
                    "Nullable(Float64)",
                    "0 -0 1 0.5 2.5 -3.5 3.4999999999999996 0.49999999999999994 0.1 -7.25 1e308 5e-324 9007199254740992 nan inf -inf NULL"),
            Map.entry("Decimal(9, 2)", "0 0.01 -0.05 2.5 -2.55 9999999.99 -9999999.99 19.99"),
            Map.entry("Nullable(Decimal(18, 6))", "0 1 -0.000001 0.333333 2.5 999999999999.999999 -123456.654321 NULL"),
            Map.entry("Decimal(18, 18)", "0 0.5 -0.999999999999999999 0.000000000000000001"),
            Map.entry("Decimal(38, 4)", "0 1.5 -0.0001 922337203685477.5807 900719925474.0993 42"),
            Map.entry("Date", "1970-01-01 1970-01-04 2024-02-29 2024-12-30 2025-01-31 2021-01-03 2149-06-06"),
            Map.entry("Nullable(Date32)", "1900-01-01 1969-12-31 2000-03-31 2299-12-31 NULL"),
            Map.entry("DateTime", "1970-01-01T00:00:00 2024-02-29T23:59:59 2025-01-31T12:30:05 2106-02-07T06:28:15"),
            Map.entry("DateTime('America/Santiago')", "2024-09-08T01:00:00 2024-04-06T23:30:00 2025-01-01T00:00:00"),
            Map.entry(
                    "DateTime64(3)",
                    "1969-12-31T23:59:59.999 2025-01-01T00:00:00.5 1900-01-01T00:00:00 2024-12-30T07:08:09.001"),
            Map.entry("DateTime64(9, 'Asia/Kathmandu')", "1969-12-31T23:59:59.999999999 2025-01-01T00:00:00.000000001"),
            Map.entry("Nullable(String)", "~ a A ab abab b% é 😀 ｚ 12 nan a_b \udc80 x\udcff NULL"),
            Map.entry("FixedString(2)", "a ab é"),
            Map.entry("Enum8('b' = 1, 'a' = 2)", "a b"),
            Map.entry(
                    "UUID",
                    "00000000-0000-0000-0000-000000000000 80000000-0000-0000-0000-000000000001 00000000-0000-0001-ffff-ffffffffffff"));

    private static final List<Expression> CONSTANTS = List.of(
            new Expression.Literal(Types.UINT8, 0L),
            new Expression.Literal(Types.UINT8, 1L),
            new Expression.Literal(Types.UINT8, 2L),
            new Expression.Literal(Types.INT8, -1L),
            new Expression.Literal(Types.UINT16, 300L),
            new Expression.Literal(Types.FLOAT64, 2.5),
            new Expression.Literal(Types.NULL, null),
            new Expression.Literal(new Type.Interval(TimeUnitName.MONTH), 1L),
            new Expression.Literal(new Type.Interval(TimeUnitName.DAY), 3L),
            new Expression.Literal(new Type.Interval(TimeUnitName.MINUTE), 15L),
            Expressions.literal("a"),
            Expressions.literal("%b"),
            Expressions.literal("a%a%"),
            Expressions.literal("2024-12-30"),
            Expressions.literal("Africa/Cairo"));

    private final Random random = new Random(Long.getLong("freshet.seed", 1));
    private final List<Column> columns = new ArrayList<>();
    private final List<List<@Nullable Object>> rows = new ArrayList<>();

    /** A call, the rows on which the memory engine evaluated it, and what it gave. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Evaluated(Expression call, int[] rows, List<@Nullable Object> values) {}

    @Test
    void agreeWithDuckDb(@TempDir Path folder) {
        fill();
        Batch all = BlockConversion.toBatch(
                        Block.of(columns.stream().map(Column::type).toList(), rows))
                .computed();
        List<Expression> calls = calls();
        Collections.shuffle(calls, random);
        List<String> differences = new ArrayList<>();
        Set<String> covered = new TreeSet<>();
        try (Engine engine = new Engine(folder.resolve("data"), folder.resolve("spill"), 1L << 30)) {
            calls.stream()
                    .flatMap(call -> evaluate(call, all).stream())
                    .limit(CALLS)
                    .forEach(own -> {
                        covered.add(((Expression.Call) own.call).name());
                        Object theirs = inDuckDb(engine, own);
                        if (!theirs.equals(own.values)) {
                            differences.add(describe(own, theirs));
                        }
                    });
        }
        assertThat(differences).isEmpty();
        assertThat(covered)
                .contains("plus", "divide", "less", "CAST", "if", "round")
                .hasSizeGreaterThan(100);
    }

    @Test
    void aFewRowsAreInsertedAsTheyAre(@TempDir Path folder) {
        fill();
        // A string that is not text would take them all another way.
        rows.removeIf(row -> Bytes.areIn(row));
        Plan.Scan table = Stage.scanOf(Plan.Scan.UNVERSIONED, "t", columns);
        try (Engine engine = new Engine(folder.resolve("data"), folder.resolve("spill"), 1L << 30)) {
            try (Transaction transaction = engine.begin(new Cancellation())) {
                transaction.createTable(table);
                transaction.commit();
            }
            try (Transaction transaction = engine.begin(new Cancellation())) {
                transaction.insertLater(table, BlockConversion.toBatch(Block.of(Plans.types(table), rows)));
                assertThat(transaction.rows(table)).isNotEmpty().isEqualTo(rows);
            }
        }
    }

    @Test
    void rowsReachDuckDbAndComeBackAsTheyAre(@TempDir Path folder) {
        fill();
        List<Type> types = columns.stream().map(Column::type).toList();
        try (Engine engine = new Engine(folder.resolve("data"), folder.resolve("spill"), 1L << 30);
                Transaction transaction = engine.begin(new Cancellation())) {
            Batch given = BlockConversion.toBatch(Block.of(types, rows));
            Plan.Scan stored = transaction.materialize(BatchScan.of(given, columns, folder.resolve("rows")));
            BlockSpool.delete(folder.resolve("rows"));
            assertThat(transaction.rows(stored)).isEqualTo(rows);
            List<Batch> parts = new ArrayList<>();
            transaction.scan(stored, parts::add);
            assertThat(BlockConversion.toBlock(Batch.concat(parts, types.size()), types, 0, ROWS)
                            .rows())
                    .isEqualTo(rows);
        }
    }

    /** There are two columns of each type, so that a call gets different values of one. */
    private void fill() {
        List<List<String>> choices = new ArrayList<>();
        new TreeMap<>(VALUES).forEach((type, values) -> {
            for (int copy = 0; copy < 2; copy++) {
                columns.add(new Column(type, Parser.type(type)));
                choices.add(List.of(values.split(" ", -1)));
            }
        });
        for (int row = 0; row < ROWS; row++) {
            List<@Nullable Object> values = new ArrayList<>();
            for (List<String> own : choices) {
                String text = own.get(random.nextInt(own.size()));
                values.add(
                        text.equals("NULL")
                                ? null
                                : ValueParser.parse(
                                        columns.get(values.size()).type().base(), text.replace("~", "")));
            }
            rows.add(values);
        }
    }

    private List<Expression> calls() {
        List<Expression> calls = new ArrayList<>();
        List<Expression> operands = Lists.concat(columns, CONSTANTS);
        for (int i = 0; i < columns.size(); i += 2) {
            Column first = columns.get(i);
            columns.forEach(other -> add(calls, () -> Expressions.cast(first, other.type())));
            for (String name : Functions.names()) {
                if (!Aggregates.isAggregate(name)
                        && Functions.declaredName(name).equals(name)) {
                    add(calls, () -> Expressions.call(name, first));
                    for (int tries = 0; tries < Math.max(2, CALLS / 1000); tries++) {
                        add(calls, () -> Expressions.call(name, first, pick(operands)));
                        add(calls, () -> Expressions.call(name, first, pick(CONSTANTS), pick(operands)));
                    }
                }
            }
            for (Expression other : operands) {
                String name = pick(List.of(
                        "plus",
                        "minus",
                        "multiply",
                        "divide",
                        "intDiv",
                        "modulo",
                        "equals",
                        "less",
                        "greaterOrEquals",
                        "round",
                        "like"));
                add(calls, () -> Expressions.call(name, first, other));
                add(calls, () -> Expressions.call("if", Expressions.call(name, first, other), first, pick(operands)));
            }
        }
        return calls;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static void add(List<Expression> calls, Supplier<Expression> call) {
        try {
            Optional.of(call.get()).filter(Expression.Call.class::isInstance).ifPresent(calls::add);
        } catch (QueryException illegalTypes) {
            // Most combinations of a function and types mean nothing.
        }
    }

    /** One value that is declined declines its whole batch, so the rows are tried singly first. */
    private Optional<Evaluated> evaluate(Expression call, Batch all) {
        try {
            Scalar compiled = new Program().expressions(columns).value(call);
            int[] accepted = IntStream.range(0, ROWS)
                    .filter(row ->
                            values(call, compiled, all.take(new int[] {row})).isPresent())
                    .toArray();
            return accepted.length == 0
                    ? Optional.empty()
                    : values(call, compiled, all.take(accepted)).map(values -> new Evaluated(call, accepted, values));
        } catch (Declined declined) {
            return Optional.empty();
        }
    }

    private static Optional<List<@Nullable Object>> values(Expression call, Scalar compiled, Batch input) {
        try {
            return Optional.of(firstColumn(BlockConversion.toBlock(
                    Scalar.project(List.of(compiled), input), List.of(call.type()), 0, input.size())));
        } catch (Declined declined) {
            return Optional.empty();
        }
    }

    private static List<@Nullable Object> firstColumn(Block block) {
        return block.rows().stream().<@Nullable Object>map(row -> row.get(0)).toList();
    }

    private Object inDuckDb(Engine engine, Evaluated own) {
        List<Column> used = List.copyOf(Expressions.columns(own.call));
        List<List<Expression>> given = Arrays.stream(own.rows)
                .mapToObj(row -> used.stream()
                        .<Expression>map(column -> new Expression.Literal(
                                column.type(), rows.get(row).get(columns.indexOf(column))))
                        .toList())
                .toList();
        try (Transaction transaction = engine.begin(new Cancellation())) {
            return firstColumn(transaction.block(new Plan.Project(
                    new Plan.Values(used, given), Map.of(new Column("value", own.call.type()), own.call))));
        } catch (QueryException failure) {
            return failure.reason();
        }
    }

    private String describe(Evaluated own, Object theirs) {
        String call = ((Expression.Call) own.call).name()
                + own.call.children().stream()
                        .map(child -> child instanceof Expression.Call inner ? inner.name() + inner.children() : child)
                        .toList()
                + " -> " + own.call.type();
        if (!(theirs instanceof List<?> values)) {
            return call + " fails in DuckDB: " + theirs;
        }
        int row = IntStream.range(0, values.size())
                .filter(i -> !Objects.equals(values.get(i), own.values.get(i)))
                .findFirst()
                .orElseThrow();
        List<@Nullable Object> inputs = Expressions.columns(own.call).stream()
                .<@Nullable Object>map(column -> rows.get(own.rows[row]).get(columns.indexOf(column)))
                .toList();
        return "%s on %s is %s, and in DuckDB %s".formatted(call, inputs, own.values.get(row), values.get(row));
    }
}
