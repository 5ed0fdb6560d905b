package dev.freshet.engine.duckdb.block;

import static java.util.Objects.requireNonNull;

import dev.freshet.engine.memory.vector.LongForm;
import dev.freshet.function.cast.EngineText;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Hands any number of rows of Java values to DuckDB. Nothing is checked, so each value must be one of its column's type. */
public final class ValueSpool implements AutoCloseable {
    private static final int MICROS_DIGITS = 6;
    private static final int FIRST_BLOCK_BYTES = 1 << 20;

    /** How a column's values travel. */
    private enum Form {
        NUMBER(Types.INT64),
        FLOAT(Types.FLOAT64),
        STRING(Types.STRING),
        ENGINE_TEXT(Types.STRING);

        @SuppressWarnings("ImmutableEnumChecker")
        final Type carrier;

        Form(Type carrier) {
            this.carrier = carrier;
        }
    }

    private final List<Field> fields;
    private final Form[] forms;
    private final BlockSpool spool;
    private final SpoolWriter writer;
    private long bytes;

    /** Whoever named the working file must {@linkplain BlockSpool#delete delete} it. */
    public ValueSpool(Path file, List<Field> fields) {
        this.fields = fields;
        forms = fields.stream().map(field -> formOf(field.type().base())).toArray(Form[]::new);
        spool = new BlockSpool(file, Stream.of(forms).map(form -> form.carrier).toList());
        writer = spool.writer();
    }

    private static Form formOf(Type type) {
        if ((type instanceof Type.Int integer && integer.fitsLong())
                || (type instanceof Type.Decimal decimal && decimal.precision() <= LongForm.MAX_DIGITS)
                || (type instanceof Type.Moment moment && moment.precision() <= MICROS_DIGITS)
                || type == Types.DATE32) {
            return Form.NUMBER;
        }
        return type.equals(Types.FLOAT64) ? Form.FLOAT : type == Types.STRING ? Form.STRING : Form.ENGINE_TEXT;
    }

    public void add(@Nullable Object[] row) {
        for (int column = 0; column < forms.length; column++) {
            Object value = row[column];
            if (value != null) {
                switch (forms[column]) {
                    case NUMBER -> writer.setLong(column, number(value, column));
                    case FLOAT -> writer.setDouble(column, (Double) value);
                    case STRING -> setText(column, (String) value);
                    case ENGINE_TEXT ->
                        setText(
                                column,
                                requireNonNull(
                                        EngineText.of(fields.get(column).type().base(), value)));
                }
            }
        }
        bytes += (long) Long.BYTES * forms.length;
        writer.endRow();
        // A spool's first block would grow large, which costs a caller that fills one spool after another much
        // collecting.
        if (bytes >= FIRST_BLOCK_BYTES && !writer.hasFlushed()) {
            writer.flush();
        }
    }

    private long number(Object value, int column) {
        if (value instanceof Instant instant) {
            return instant.getEpochSecond() * 1_000_000 + instant.getNano() / 1000;
        } else if (value instanceof BigDecimal decimal) {
            return decimal.movePointRight(
                            ((Type.Decimal) fields.get(column).type().base()).scale())
                    .longValueExact();
        }
        return value instanceof LocalDate date
                ? date.toEpochDay()
                : value instanceof Boolean truth ? (truth ? 1 : 0) : (Long) value;
    }

    private void setText(int column, String text) {
        writer.setBytes(column, ByteStrings.bytes(text));
        bytes += text.length();
    }

    /** About how large the rows are so far. */
    public long bytes() {
        return bytes;
    }

    /** Ends the rows, and returns the plan that reads them. */
    public Plan finish() {
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        for (int column = 0; column < forms.length; column++) {
            Type type = fields.get(column).type();
            Column carried = spool.columns().get(column);
            outputs.put(
                    new Column(fields.get(column).name(), type),
                    forms[column] == Form.ENGINE_TEXT
                            ? Expressions.apply("CAST", carried, text -> EngineText.value(text, type))
                            : Expressions.primitive(
                                    "typed", Term.of(type, BatchScan.typed(LongForm.of(type))), carried));
        }
        try (spool) {
            return Plans.project(spool.finish(), outputs);
        }
    }

    @Override
    public void close() {
        spool.close();
    }
}
