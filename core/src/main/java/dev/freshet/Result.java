package dev.freshet;

import dev.freshet.block.Block;
import dev.freshet.block.BlockBuilder;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.ResultSink;
import dev.freshet.format.Formats;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValuePrinter;
import java.io.ByteArrayOutputStream;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A statement's rows, in memory. A value is null, or by its type: Long (BigInteger for UInt64 and wider), Float, Double,
 * BigDecimal, Boolean, String (also for Enum and IPv4), LocalDate, Instant, UUID, List (Array and Tuple) or Map.
 */
public final class Result {
    private final List<Field> columns;
    private final Block rows;

    private Result(List<Field> columns, Block rows) {
        this.columns = columns;
        this.rows = rows;
    }

    public List<String> columnNames() {
        return columns.stream().map(Field::name).toList();
    }

    /** ClickHouse's names of the columns' types. */
    public List<String> columnTypes() {
        return columns.stream().map(column -> column.type().toString()).toList();
    }

    public int size() {
        return rows.size();
    }

    /** Rows and columns count from 0. */
    public @Nullable Object get(int row, int column) {
        return export(columns.get(column).type(), rows.get(Objects.checkIndex(row, size()), column));
    }

    /** The bytes of a String or FixedString. In what {@link #get} gives, a byte b that is not UTF-8 is the character U+DC00 + b. */
    public byte @Nullable [] bytes(int row, int column) {
        return get(row, column) instanceof String value ? ByteStrings.bytes(value) : null;
    }

    public List<List<@Nullable Object>> rows() {
        return IntStream.range(0, size())
                .mapToObj(row -> IntStream.range(0, columns.size())
                        .<@Nullable Object>mapToObj(column -> get(row, column))
                        .toList())
                .toList();
    }

    /** The rows as TabSeparated. */
    @Override
    public String toString() {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ResultSink writer = Formats.output("TabSeparated").writer().apply(out, QuerySettings.DEFAULTS);
        writer.start(columns);
        writer.write(rows);
        writer.finish();
        return ByteStrings.of(out.toByteArray());
    }

    private static @Nullable Object export(Type declared, @Nullable Object value) {
        Type type = declared.base();
        if (value != null && (type instanceof Type.Json || type == Types.IPV6 || Types.isDynamic(type))) {
            return ValuePrinter.plain(type, value);
        }
        if (!(value instanceof List<?> list)) {
            return value != null && (type instanceof Type.Enumeration || type == Types.IPV4)
                    ? ValuePrinter.plain(type, value)
                    : value;
        }
        if (type instanceof Type.Mapping mapping) {
            Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
            list.forEach(entry -> map.putIfAbsent(
                    export(mapping.key(), ((List<?>) entry).get(0)),
                    export(mapping.value(), ((List<?>) entry).get(1))));
            return Collections.unmodifiableMap(map);
        }
        return type instanceof Type.AggregateState
                ? value
                : IntStream.range(0, list.size())
                        .<@Nullable Object>mapToObj(i -> export(
                                type instanceof Type.Array array
                                        ? array.element()
                                        : ((Type.Tuple) type).fields().get(i),
                                list.get(i)))
                        .toList();
    }

    /** The row of WITH TOTALS comes last. */
    static class Collector implements ResultSink {
        private BlockBuilder rows = new BlockBuilder(List.of());
        private List<Field> columns = List.of();

        @Override
        public void start(List<Field> fields) {
            columns = fields;
            rows = new BlockBuilder(fields.stream().map(Field::type).toList());
        }

        @Override
        public void write(Block block) {
            for (int row = 0; row < block.size(); row++) {
                for (int column = 0; column < columns.size(); column++) {
                    rows.set(column, block.get(row, column));
                }
                rows.endRow();
            }
        }

        @Override
        public void totals(Block row) {
            write(row);
        }

        Result result() {
            return new Result(columns, rows.build());
        }
    }

    /** Hands the rows over whenever they are flushed, and at their end. */
    static final class Batches extends Collector {
        private final Consumer<Result> consumer;

        Batches(Consumer<Result> consumer) {
            this.consumer = consumer;
        }

        @Override
        public void flush() {
            Result batch = result();
            if (batch.rows.size() > 0) {
                consumer.accept(batch);
            }
        }

        @Override
        public void finish() {
            flush();
        }
    }
}
