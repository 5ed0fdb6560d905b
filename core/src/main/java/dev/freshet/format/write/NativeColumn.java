package dev.freshet.format.write;

import static java.util.Objects.requireNonNull;

import dev.freshet.block.ColumnVector;
import dev.freshet.format.codec.BinaryOutput;
import dev.freshet.format.codec.BinaryTypes;
import dev.freshet.format.codec.CellEncoder;
import dev.freshet.format.codec.RowBinaryEncoder;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValuePrinter;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gathers one column of a Native block. */
public interface NativeColumn {
    /** Stands before a column's data, once for each LowCardinality and each JSON in its type. For JSON, it says that the values are text. */
    long DICTIONARY_VERSION = 1;

    /** The flag beside the width of the indexes which says that the block brings its own dictionary. */
    long HAS_KEYS = 1 << 9;

    /** Returns how many bytes the column grew by. */
    long add(@Nullable Object value);

    /** Adds the values from the first up to, and without, the end. */
    default long add(ColumnVector column, int first, int end) {
        long bytes = 0;
        for (int row = first; row < end; row++) {
            bytes += add(column.get(row));
        }
        return bytes;
    }

    /** Appends the values, and forgets them. */
    void moveTo(BinaryOutput out);

    static NativeColumn of(Type given) {
        Type type = BinaryTypes.layout(given);
        if (type instanceof Type.LowCardinality wrapper) {
            return new Indexed(wrapper.inner());
        }
        if (type instanceof Type.OrNull nullable) {
            // A stored NULL has zeros in ClickHouse, even where they are no member of the Enum.
            Object filler = nullable.inner() instanceof Type.Enumeration
                    ? Long.valueOf(0)
                    : Types.defaultValue(nullable.inner());
            return new Masked(new BinaryOutput(), of(nullable.inner()), filler);
        }
        if (type instanceof Type.Array array) {
            return new Lists(of(array.element()));
        }
        if (type instanceof Type.Tuple tuple) {
            return tuple.fields().isEmpty()
                    ? of(Types.NOTHING)
                    : new Tuples(tuple.fields().stream().map(NativeColumn::of).toList());
        }
        if (type instanceof Type.Json) {
            Function<Object, String> text = ValuePrinter.text(type);
            RowBinaryEncoder encoder = (value, out) -> out.string(text.apply(requireNonNull(value)));
            return new Scalars(encoder, (column, row, out) -> encoder.write(column.get(row), out), new BinaryOutput());
        }
        return new Scalars(RowBinaryEncoder.of(type), CellEncoder.of(type), new BinaryOutput());
    }

    static int dictionaries(Type given) {
        Type type = BinaryTypes.layout(given);
        if (type instanceof Type.Array array) {
            return dictionaries(array.element());
        }
        if (type instanceof Type.Tuple tuple) {
            return tuple.fields().stream().mapToInt(NativeColumn::dictionaries).sum();
        }
        return type instanceof Type.LowCardinality || type instanceof Type.Json ? 1 : 0;
    }

    record Scalars(RowBinaryEncoder encoder, CellEncoder cells, BinaryOutput values) implements NativeColumn {
        @Override
        public long add(ColumnVector column, int first, int end) {
            long before = values.size();
            cells.write(column, first, end, values);
            return values.size() - before;
        }

        @Override
        public long add(@Nullable Object value) {
            long before = values.size();
            encoder.write(value, values);
            return values.size() - before;
        }

        @Override
        public void moveTo(BinaryOutput out) {
            values.moveTo(out);
        }
    }

    /** A byte for each row that is 1 for NULL, then the values with a filler in those places. */
    record Masked(
            BinaryOutput nulls,
            NativeColumn values,
            @Nullable Object filler) implements NativeColumn {
        @Override
        public long add(ColumnVector column, int first, int end) {
            long bytes = (long) end - first;
            int run = first;
            for (int row = first; row < end; row++) {
                nulls.fixed(column.isNull(row) ? 1 : 0, 1);
                if (column.isNull(row)) {
                    bytes += values.add(column, run, row) + values.add(filler);
                    run = row + 1;
                }
            }
            return bytes + values.add(column, run, end);
        }

        @Override
        public long add(@Nullable Object value) {
            nulls.fixed(value == null ? 1 : 0, 1);
            return 1 + values.add(value == null ? filler : value);
        }

        @Override
        public void moveTo(BinaryOutput out) {
            nulls.moveTo(out);
            values.moveTo(out);
        }
    }

    record Tuples(List<NativeColumn> fields) implements NativeColumn {
        @Override
        public long add(@Nullable Object value) {
            long bytes = 0;
            for (int i = 0; i < fields.size(); i++) {
                bytes += fields.get(i).add(((List<?>) requireNonNull(value)).get(i));
            }
            return bytes;
        }

        @Override
        public void moveTo(BinaryOutput out) {
            fields.forEach(field -> field.moveTo(out));
        }
    }

    /** Where each row's elements end, then the elements of all rows. */
    final class Lists implements NativeColumn {
        private final BinaryOutput ends = new BinaryOutput();
        private final NativeColumn elements;
        private long count;

        Lists(NativeColumn elements) {
            this.elements = elements;
        }

        @Override
        public long add(@Nullable Object value) {
            List<?> list = (List<?>) requireNonNull(value);
            long bytes = Long.BYTES;
            for (int i = 0; i < list.size(); i++) {
                bytes += elements.add(list.get(i));
            }
            count += list.size();
            ends.fixed(count, Long.BYTES);
            return bytes;
        }

        @Override
        public void moveTo(BinaryOutput out) {
            ends.moveTo(out);
            elements.moveTo(out);
            count = 0;
        }
    }

    /** A dictionary, which starts with a place for NULL if the type has it and then the default, and indexes into it. */
    final class Indexed implements NativeColumn {
        private static final long REPLACES_KEYS = 1 << 10;
        private static final int RECENT_STRINGS = 1024;

        private final Type type;
        private final NativeColumn keys;
        private final Map<@Nullable Object, Integer> places = new HashMap<>();
        private final byte[][] recent = new byte[RECENT_STRINGS][];
        private final int[] recentPlaces = new int[RECENT_STRINGS];
        private int[] indexes = new int[16];
        private int count;

        Indexed(Type type) {
            this.type = type;
            this.keys = NativeColumn.of(type.base());
        }

        @Override
        public long add(@Nullable Object value) {
            if (count == 0) {
                Object zero = Types.defaultValue(type.base());
                if (type.isNullable() && zero != null) {
                    enter(null, zero);
                }
                enter(zero, zero);
            }
            long bytes = places.containsKey(value) ? 0 : enter(value, value);
            addIndex(requireNonNull(places.get(value)));
            return bytes + Integer.BYTES;
        }

        /** A string that recurs is found by its bytes, and so is not decoded again. */
        @Override
        public long add(ColumnVector column, int first, int end) {
            if (!(column instanceof ColumnVector.Strings strings)) {
                return NativeColumn.super.add(column, first, end);
            }
            long bytes = 0;
            for (int row = first; row < end; row++) {
                bytes += strings.isNull(row) ? add(null) : add(strings, row);
            }
            return bytes;
        }

        private long add(ColumnVector.Strings strings, int row) {
            byte[] text = strings.array(row);
            int start = strings.start(row);
            int end = strings.end(row);
            int hash = 0;
            for (int at = start; at < end; at++) {
                hash = 31 * hash + text[at];
            }
            int slot = hash & (RECENT_STRINGS - 1);
            byte[] known = recent[slot];
            if (known != null && Arrays.equals(known, 0, known.length, text, start, end)) {
                addIndex(recentPlaces[slot]);
                return Integer.BYTES;
            }
            long bytes = add(strings.get(row));
            recent[slot] = Arrays.copyOfRange(text, start, end);
            recentPlaces[slot] = indexes[count - 1];
            return bytes;
        }

        private void addIndex(int place) {
            if (count == indexes.length) {
                indexes = Arrays.copyOf(indexes, 2 * count);
            }
            indexes[count++] = place;
        }

        private long enter(@Nullable Object value, @Nullable Object key) {
            places.put(value, places.size());
            return keys.add(key);
        }

        @Override
        public void moveTo(BinaryOutput out) {
            if (count == 0) {
                return;
            }
            int widthCode = places.size() <= 0xFF ? 0 : places.size() <= 0xFFFF ? 1 : 2;
            out.fixed(HAS_KEYS | REPLACES_KEYS | widthCode, Long.BYTES);
            out.fixed(places.size(), Long.BYTES);
            keys.moveTo(out);
            out.fixed(count, Long.BYTES);
            for (int i = 0; i < count; i++) {
                out.fixed(indexes[i], 1 << widthCode);
            }
            places.clear();
            Arrays.fill(recent, null);
            count = 0;
        }
    }
}
