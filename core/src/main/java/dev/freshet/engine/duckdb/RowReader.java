package dev.freshet.engine.duckdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.block.Block;
import dev.freshet.block.BlockBuilder;
import dev.freshet.context.Cancellation;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.type.EngineStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Struct;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Reads the rows of DuckDB's results into blocks. */
final class RowReader {
    /** The last byte of {@link EngineStrings#MARK}, with which every string ends that is not stored as itself. */
    private static final byte MARK_END = (byte) 0xBF;

    /** Copies one cell of the current row. The choice of reader is made once, as tests of a type cost more than the copying. */
    private interface CellReader {
        void read(ResultSet row, int column, BlockBuilder block) throws SQLException;
    }

    private static final int ROWS_BETWEEN_CHECKS = 2048;

    private final List<Type> types;
    private final CellReader[] readers;

    RowReader(List<Type> types) {
        this.types = types;
        readers = types.stream().map(type -> reader(SqlTypes.layout(type))).toArray(CellReader[]::new);
    }

    /** The plan with its columns in the form that the reader expects. */
    static Plan readable(Plan plan) {
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        for (Column column : plan.columns()) {
            Expression value = readable(column);
            outputs.put(value.equals(column) ? column : column.copy(), value);
        }
        return outputs.keySet().containsAll(plan.columns()) ? plan : new Plan.Project(plan, outputs);
    }

    private static Expression readable(Column column) {
        // The driver calls back into Java to decode each VARCHAR, and copies a BLOB several times faster.
        if (SqlTypes.layout(column.type()) == Types.STRING) {
            return Expressions.apply("encode", column, term -> Term.of(term.type(), "encode(%s)", term));
        }
        Type form = withInstantsAsText(SqlTypes.storage(column.type()));
        return column.type().canBeNull() || SqlTypes.areSame(form, column.type())
                ? column
                : Expressions.apply("CAST", column, term -> Term.of(term.type(), "CAST(%s AS %s)", term, form));
    }

    /** Gives the rows of a statement that has run, in blocks of at most these sizes, none of them empty. */
    void read(Statement statement, int maxRows, long maxBytes, Cancellation cancellation, Consumer<Block> consumer)
            throws SQLException {
        BlockBuilder block = new BlockBuilder(types);
        try (ResultSet results = statement.getResultSet()) {
            for (long count = 1; results.next(); count++) {
                read(results, block);
                if (block.size() == maxRows || block.bytes() >= maxBytes) {
                    consumer.accept(block.build());
                }
                if (count % ROWS_BETWEEN_CHECKS == 0) {
                    cancellation.check();
                }
            }
        }
        if (block.size() > 0) {
            consumer.accept(block.build());
        }
    }

    private void read(ResultSet row, BlockBuilder block) throws SQLException {
        for (int column = 0; column < readers.length; column++) {
            readers[column].read(row, column, block);
        }
        block.endRow();
    }

    private static CellReader reader(Type type) {
        if (type == Types.STRING) {
            return (row, column, block) -> {
                byte[] bytes = row.getBytes(column + 1);
                if (bytes != null && bytes.length > 0 && bytes[bytes.length - 1] == MARK_END) {
                    block.set(column, EngineStrings.decode(new String(bytes, UTF_8)));
                } else if (bytes != null) {
                    block.setBytes(column, bytes);
                }
            };
        }
        if (type instanceof Type.Moment) {
            return (row, column, block) -> {
                LocalDateTime time = row.getObject(column + 1, LocalDateTime.class);
                block.set(column, time == null ? null : time.toInstant(ZoneOffset.UTC));
            };
        }
        if (type instanceof Type.Int integer && integer.fitsLong()) {
            return (row, column, block) -> {
                long value = row.getLong(column + 1);
                if (!row.wasNull()) {
                    block.setLong(column, value);
                }
            };
        }
        if (type instanceof Type.Decimal || type instanceof Type.Floating || Types.isDate(type)) {
            return (row, column, block) -> block.set(column, row.getObject(column + 1));
        }
        return (row, column, block) -> block.set(column, convert(row.getObject(column + 1), type));
    }

    private static @Nullable Object convert(@Nullable Object value, Type type) throws SQLException {
        if (value == null || type == Types.NOTHING) {
            return null;
        }
        if (type instanceof Type.Int integer) {
            if (integer.fitsLong()) {
                return ((Number) value).longValue();
            }
            return value instanceof BigInteger ? value : BigInteger.valueOf(((Number) value).longValue());
        }
        if (Types.isString(type) || Types.isDynamic(type)) {
            return EngineStrings.decode((String) value);
        }
        if (type == Types.BOOL) {
            return ((Number) value).intValue() != 0;
        }
        if (type instanceof Type.Enumeration || type instanceof Type.Interval || type == Types.IPV4) {
            return ((Number) value).longValue();
        }
        if (type instanceof Type.Moment) {
            return instant((String) value);
        }
        if (type instanceof Type.Array array) {
            return convertAll((Object[]) ((java.sql.Array) value).getArray(), index -> array.element());
        }
        if (type instanceof Type.Tuple tuple) {
            return tuple.fields().isEmpty()
                    ? List.of()
                    : convertAll(((Struct) value).getAttributes(), tuple.fields()::get);
        }
        return value;
    }

    /** DuckDB prints a year past 9999 without a sign, and one before 1 as a year BC. */
    private static Instant instant(String text) {
        int yearEnd = text.indexOf('-');
        int year = Integer.parseInt(text, 0, yearEnd, 10);
        String rest = text.substring(yearEnd).replace(" (BC)", "").replace(' ', 'T');
        return LocalDateTime.parse("2000" + rest)
                .withYear(text.contains("BC") ? 1 - year : year)
                .toInstant(ZoneOffset.UTC);
    }

    private static List<@Nullable Object> convertAll(Object[] values, IntFunction<Type> types) throws SQLException {
        List<@Nullable Object> converted = new ArrayList<>(values.length);
        for (int i = 0; i < values.length; i++) {
            converted.add(convert(values[i], SqlTypes.layout(types.apply(i))));
        }
        return Collections.unmodifiableList(converted);
    }

    /** The driver would read a nested timestamp in the JVM's zone. */
    private static Type withInstantsAsText(Type type) {
        return Types.isMoment(type) ? Types.STRING : Types.mapParts(type, RowReader::withInstantsAsText);
    }
}
