package dev.freshet.format.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.engine.duckdb.block.BlockSpool;
import dev.freshet.engine.duckdb.block.SpoolWriter;
import dev.freshet.format.codec.Row;
import dev.freshet.function.Stability;
import dev.freshet.function.cast.FieldConversions;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.FileLayout;
import dev.freshet.plan.Plan;
import dev.freshet.type.FastFieldParser;
import dev.freshet.type.Field;
import dev.freshet.type.Notation;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rows on their way to DuckDB through a working file, and the plan that reads them back. DuckDB's own reader cannot take people's
 * files as they are: when strict it refuses mixed line ends, and when lenient it drops extra fields and the text after a quote. Its JSON reader
 * rounds long decimals.
 *
 * <p>A field that {@link FastFieldParser} can read travels as a number, and any other as text. A row also has its place in its source, and
 * marks for the fields that were given as NULL.
 */
public final class StagedRows implements AutoCloseable {
    private static final int LINE = 0;
    private static final int ORIGIN = 1;
    private static final int NULL_MARKS = 2;

    /** The state of one field. It has a column for its text and, if it may be read as a number, the next column for that. */
    private static final class Slot {
        final int textColumn;
        final @Nullable FastFieldParser form;
        final boolean isFloat;
        final boolean takesEmptyText;
        boolean given;
        boolean everLeftOut;
        boolean everNull;
        boolean everUsual;
        boolean everUnusual;
        ColumnNotation[] observers = {};

        /** The observer of numbers, for as long as it can still learn from those that the fast parser reads. */
        @Nullable
        ColumnNotation open;

        Slot(int textColumn, Type type) {
            this.textColumn = textColumn;
            form = FastFieldParser.of(type).orElse(null);
            isFloat = Types.isFloat(type);
            takesEmptyText = takesEmptyText(type);
        }

        void add(Slot other) {
            given |= other.given;
            everLeftOut |= other.everLeftOut;
            everNull |= other.everNull;
            everUsual |= other.everUsual;
            everUnusual |= other.everUnusual;
        }
    }

    private final List<Field> fields;
    private final Slot[] slots;
    private final boolean emptyIsText;
    private final BlockSpool spool;
    private final SpoolWriter block;

    /** The writers of parts that have been taken, whose memory later parts use again. */
    private final Queue<SpoolWriter> spareWriters = new ArrayDeque<>();

    private final StringBuilder nullMarks = new StringBuilder();
    private boolean keepsTexts;
    private boolean hasOrigins;
    private long size;

    /** @param emptyIsText says that the format writes the empty string as nothing at all */
    public StagedRows(Path path, List<Field> fields, boolean emptyIsText) {
        this.fields = fields;
        this.emptyIsText = emptyIsText;
        slots = new Slot[fields.size()];
        List<Type> types = new ArrayList<>(List.of(Types.INT64, Types.STRING, Types.STRING));
        for (int i = 0; i < slots.length; i++) {
            Type type = fields.get(i).type();
            slots[i] = new Slot(types.size(), type);
            types.add(Types.STRING);
            if (slots[i].form != null) {
                types.add(slots[i].isFloat ? Types.FLOAT64 : Types.INT64);
            }
        }
        spool = new BlockSpool(path, types);
        block = spool.writer();
    }

    private StagedRows(StagedRows whole) {
        fields = whole.fields;
        emptyIsText = whole.emptyIsText;
        keepsTexts = whole.keepsTexts;
        spool = whole.spool;
        block = whole.spareWriters.isEmpty() ? spool.sideWriter() : whole.spareWriters.remove();
        slots = new Slot[fields.size()];
        Arrays.setAll(
                slots, i -> new Slot(whole.slots[i].textColumn, fields.get(i).type()));
    }

    /** Takes some later rows on another thread. They count once these rows {@link #take} them. A part is not closed. */
    public StagedRows newPart() {
        return new StagedRows(this);
    }

    /** Does the writing that {@link #take} would otherwise do for this part. */
    public void flush() {
        block.flush();
    }

    /** Adds the rows of a part, which is then spent. */
    public void take(StagedRows part) {
        block.take(part.block);
        spareWriters.add(part.block);
        size += part.size;
        hasOrigins |= part.hasOrigins;
        for (int i = 0; i < slots.length; i++) {
            slots[i].add(part.slots[i]);
        }
    }

    /** The number of rows that were added, with any that were taken back. */
    public long size() {
        return size;
    }

    /** Whether the rows have outgrown one block, which is the quickest way into a table. */
    public boolean isLarge() {
        return block.hasFlushed();
    }

    public static boolean takesEmptyText(Type type) {
        return Types.isString(type)
                || (type.base() instanceof Type.Enumeration members
                        && members.numberOf("").isPresent());
    }

    /** Keeps every field's {@link #text}, so that it can be read as another type too. */
    public void keepTexts() {
        keepsTexts = true;
    }

    /** Passes the values of the following rows to the notation, which needs them to settle how the file writes numbers and dates. */
    public void observe(FileNotation notation) {
        for (int i = 0; i < slots.length; i++) {
            Type type = fields.get(i).type();
            int field = i;
            // An inferred String may yet be read as a number or a date.
            slots[i].observers = (keepsTexts && Types.isString(type)
                            ? Stream.of(Notation.DECIMAL_POINT, Notation.DAY_FIRST)
                            : Notation.firstOf(type).stream())
                    .map(first -> notation.observer(field, first))
                    .toArray(ColumnNotation[]::new);
            slots[i].open = Types.isFloat(type) || Types.isDecimal(type) ? slots[i].observers[0] : null;
        }
    }

    /** Adds a row, given the cell of each field. The origin is what follows the line's number in an error. */
    public void add(Row row, int[] cells, String origin) {
        block.setLong(LINE, row.line());
        if (!origin.isEmpty()) {
            hasOrigins = true;
            set(ORIGIN, origin);
        }
        for (int field = 0; field < cells.length; field++) {
            Slot slot = slots[field];
            int cell = cells[field];
            slot.given |= cell != ColumnMatcher.NONE;
            if (cell != ColumnMatcher.NONE && row.kind(cell) == Row.Kind.NUMBER) {
                setNumber(slot, row.number(cell));
            } else if (cell == ColumnMatcher.NONE || isLeftOut(row, cell, slot)) {
                slot.everLeftOut = true;
            } else if (row.kind(cell) == Row.Kind.NULL) {
                slot.everNull = true;
                nullMarks.append(nullMark(field));
            } else {
                set(slot, row, cell);
            }
        }
        if (!nullMarks.isEmpty()) {
            set(NULL_MARKS, nullMarks.toString());
            nullMarks.setLength(0);
        }
        block.endRow();
        size++;
    }

    /** A float comes as its bits. */
    private void setNumber(Slot slot, long number) {
        slot.everUsual = true;
        block.setLong(slot.textColumn + 1, number);
    }

    private boolean isLeftOut(Row row, int cell, Slot slot) {
        Row.Kind kind = row.kind(cell);
        return kind != Row.Kind.NULL
                && row.start(cell) == row.end(cell)
                && (!slot.takesEmptyText || (kind == Row.Kind.EMPTY && !emptyIsText));
    }

    private void set(Slot slot, Row row, int cell) {
        byte[] text = row.bytes();
        int start = row.start(cell);
        int end = row.end(cell);
        long number = slot.form == null ? FastFieldParser.UNUSUAL : slot.form.read(text, start, end);
        boolean needsText = keepsTexts;
        if (number != FastFieldParser.UNUSUAL) {
            setNumber(slot, number);
            if (slot.open != null) {
                // A later row may show that 1.234 has a thousands point.
                needsText |= slot.open.observe(row, cell);
                slot.open = slot.open.isOpen() ? slot.open : null;
            }
        } else {
            slot.everUnusual = true;
            needsText = true;
            for (int i = 0; i < slot.observers.length && start < end; i++) {
                slot.observers[i].observe(row, cell);
            }
        }
        if (needsText) {
            block.setBytes(slot.textColumn, text, start, end);
        }
    }

    private void set(int column, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        block.setBytes(column, bytes, 0, bytes.length);
    }

    private static String nullMark(int field) {
        return "<" + field + ">";
    }

    /** The rows from here to the next mark can be taken back. */
    public void mark() {
        block.mark();
    }

    public void returnToMark() {
        block.returnToMark();
    }

    public Plan finish() {
        return spool.finish();
    }

    List<Field> fields() {
        return fields;
    }

    /** The text that follows "At line" in an error. */
    public Expression line() {
        List<Column> parts = spool.columns().subList(LINE, hasOrigins ? ORIGIN + 1 : ORIGIN);
        return Expressions.apply(
                "concat",
                parts,
                Term.of(Types.STRING, hasOrigins ? "concat($1, $2)" : "concat($1)"),
                Stability.IMMUTABLE);
    }

    /** What {@link #add} was given as the row's origin. */
    public Column origin() {
        return spool.columns().get(ORIGIN);
    }

    /** The field's text. Unless texts are kept, it is NULL where the fast parser read a value that has only one meaning. */
    public Column text(int field) {
        return spool.columns().get(slots[field].textColumn);
    }

    private Column number(int field) {
        return spool.columns().get(slots[field].textColumn + 1);
    }

    /** The field's value, or NULL where it has none. The supplier converts its {@link #text}. */
    public Expression value(int field, Supplier<Expression> ofText) {
        return value(field, ofText, fields.get(field).type());
    }

    /** The value of a field in a local notation. Its text counts wherever the row has one. */
    public Expression rewrittenValue(int field, Expression ofText) {
        return slots[field].everUsual
                ? coalesce(ofText, usual(field, fields.get(field).type()))
                : ofText;
    }

    private Expression value(int field, Supplier<Expression> ofText, Type written) {
        if (!slots[field].everUsual) {
            return ofText.get();
        }
        return slots[field].everUnusual ? coalesce(usual(field, written), ofText.get()) : usual(field, written);
    }

    private Expression usual(int field, Type written) {
        Type type = fields.get(field).type();
        // Where the clocks go forward, a later time on the clock may be an earlier instant.
        boolean keepsOrder = !Types.isFloat(type) && !(written.base() instanceof Type.Moment moment && !moment.isUtc());
        return Expressions.apply(
                keepsOrder ? FileLayout.Blocks.IN_ORDER : "CAST",
                number(field),
                number -> FieldConversions.fromUsual(number, written).as(type));
    }

    private static Expression coalesce(Expression first, Expression second) {
        return Expressions.apply(
                "coalesce", List.of(first, second), Term.of(first.type(), "coalesce($1, $2)"), Stability.IMMUTABLE);
    }

    /** The value of a field that was given as {@link EngineText}, or its type's default. */
    public Expression engineValue(int field) {
        Type type = fields.get(field).type();
        Supplier<Expression> ofText =
                () -> Expressions.apply("CAST", text(field), text -> FieldConversions.fromEngineText(text, type));
        Type inUtc = type.base() instanceof Type.Moment moment ? moment.withZone(ZoneOffset.UTC) : type;
        Expression value = value(field, ofText, inUtc);
        return slots[field].everUsual && !slots[field].everUnusual && !mayLackValue(field)
                ? value
                : orDefault(value, type);
    }

    public static Expression orDefault(Expression value, Type type) {
        return Expressions.apply("CAST", value, term -> FieldConversions.orDefault(term, type));
    }

    public boolean isGiven(int field) {
        return slots[field].given;
    }

    public boolean mayLackValue(int field) {
        return slots[field].everLeftOut || slots[field].everNull;
    }

    /** The condition under which the field takes its default. That includes NULL, if the column cannot hold it. */
    public Expression isMissing(int field, boolean nullable) {
        Slot slot = slots[field];
        if (!slot.everLeftOut && (nullable || !slot.everNull)) {
            return Expressions.FALSE;
        }
        List<Expression> tests = new ArrayList<>(List.of(Expressions.call("isNull", text(field))));
        if (slot.everUsual) {
            tests.add(Expressions.call("isNull", number(field)));
        }
        if (nullable && slot.everNull) {
            tests.add(Expressions.isNotTrue(Expressions.call(
                    "like", spool.columns().get(NULL_MARKS), Expressions.literal("%" + nullMark(field) + "%"))));
        }
        return Expressions.and(tests);
    }

    @Override
    public void close() {
        spool.close();
    }
}
