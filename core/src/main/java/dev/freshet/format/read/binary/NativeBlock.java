package dev.freshet.format.read.binary;

import static dev.freshet.error.ErrorCode.INCORRECT_DATA;
import static dev.freshet.error.ErrorCode.MEMORY_LIMIT_EXCEEDED;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.context.Cancellation;
import dev.freshet.format.codec.BinaryDecoder;
import dev.freshet.format.codec.BinaryInput;
import dev.freshet.format.codec.BinaryTypes;
import dev.freshet.format.codec.Row;
import dev.freshet.format.codec.ScalarDecoders;
import dev.freshet.format.write.NativeColumn;
import dev.freshet.function.cast.EngineText;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValueParser;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;

/**
 * Walks over the columns of a Native block, and leaves a reader at the start of each run of values. Rows are then put
 * together from the readers, so a block of any size needs memory only for its dictionaries.
 */
final class NativeBlock {
    private static final int READER_BYTES = 1 << 14;
    private static final long MAX_DICTIONARY_BYTES = 128 << 20;
    private static final int BYTES_AROUND_A_KEY = 24;
    private static final long SHARES_KEYS = 1 << 8;

    /** Opens the block's bytes again, from an offset. */
    private final LongFunction<InputStream> file;

    private final BinaryInput in;
    private final Cancellation cancellation;
    private long dictionaryBytes;

    NativeBlock(LongFunction<InputStream> file, BinaryInput in, Cancellation cancellation) {
        this.file = file;
        this.in = in;
        this.cancellation = cancellation;
    }

    BinaryDecoder column(Type type, long rows) {
        for (int left = rows == 0 ? 0 : NativeColumn.dictionaries(type); left > 0; left--) {
            if (in.signed(Long.BYTES) != NativeColumn.DICTIONARY_VERSION) {
                throw in.failure(
                        INCORRECT_DATA,
                        "The version of LowCardinality's layout must be 1, and JSON must be sent as text");
            }
        }
        return values(type, rows, false);
    }

    private BinaryDecoder values(Type given, long count, boolean nested) {
        Type type = BinaryTypes.layout(given);
        if (type instanceof Type.LowCardinality wrapper) {
            return count == 0 ? row -> false : indexed(wrapper.inner(), count, nested);
        }
        if (type instanceof Type.OrNull nullable) {
            return masked(nullable.inner(), count, nested);
        }
        if (type instanceof Type.Array array) {
            return lists(array.element(), count);
        }
        if (type instanceof Type.Tuple tuple) {
            if (tuple.fields().isEmpty()) {
                in.skip(count);
            }
            List<BinaryDecoder> fields = new ArrayList<>();
            tuple.fields().forEach(field -> fields.add(values(field, count, true)));
            return BinaryDecoder.tuple(fields);
        }
        if (type instanceof Type.Json) {
            return objects(type, scalars(Types.STRING, count));
        }
        return ScalarDecoders.of(type, scalars(type, count), nested);
    }

    private static BinaryDecoder objects(Type type, BinaryInput texts) {
        BinaryDecoder strings = ScalarDecoders.of(Types.STRING, texts, false);
        Row text = Row.binary();
        return row -> {
            text.reset(1);
            strings.read(text);
            byte[] value = EngineText.json(
                            type, ValueParser.parse(type, ByteStrings.of(text.bytes(), 0, text.length())))
                    .getBytes(UTF_8);
            row.append(value, 0, value.length);
            return true;
        };
    }

    /** Reads a Nullable column. The bytes in a NULL's place are skipped, as they need not be a value of the type. */
    private BinaryDecoder masked(Type type, long count, boolean nested) {
        BinaryInput nulls = scalars(Types.UINT8, count);
        BinaryInput values = scalars(type, count);
        BinaryDecoder value = ScalarDecoders.of(type, values, nested);
        return row -> {
            if (nulls.next() == 0) {
                return value.read(row);
            }
            skip(type, values);
            return false;
        };
    }

    private BinaryDecoder lists(Type element, long count) {
        long start = in.offset();
        long total = 0;
        for (long i = 0; i < count; i++) {
            long end = in.signed(Long.BYTES);
            if (end < total) {
                throw in.failure(INCORRECT_DATA, "The offsets of arrays must not decrease");
            }
            total = end;
        }
        BinaryInput ends = since(start);
        LongSupplier lengths = new LongSupplier() {
            private long end;

            @Override
            public long getAsLong() {
                long previous = end;
                end = ends.signed(Long.BYTES);
                return end - previous;
            }
        };
        return BinaryDecoder.array(lengths, values(element, total, true));
    }

    private BinaryDecoder indexed(Type type, long count, boolean nested) {
        long flags = in.signed(Long.BYTES);
        if ((flags & 0xFF) > 3 || (flags & SHARES_KEYS) != 0 || (flags & NativeColumn.HAS_KEYS) == 0) {
            throw in.failure(
                    INCORRECT_DATA,
                    "LowCardinality needs its own dictionary and indexes of 1 to 8 bytes, but has the flags 0x"
                            + Long.toHexString(flags));
        }
        int width = 1 << (int) (flags & 0xFF);
        List<byte[]> keys = dictionary(type, nested);
        long given = in.signed(Long.BYTES);
        if (given != count) {
            throw in.failure(
                    INCORRECT_DATA,
                    "LowCardinality has %s indexes for %d values".formatted(Long.toUnsignedString(given), count));
        }
        BinaryInput indexes = scalars(new Type.Int(8 * width, false), count);
        boolean nullable = type.isNullable();
        return row -> {
            long index = indexes.unsigned(width);
            if (index < 0 || index >= keys.size()) {
                throw indexes.failure(
                        INCORRECT_DATA,
                        "The LowCardinality index %s is outside its dictionary of %d keys"
                                .formatted(Long.toUnsignedString(index), keys.size()));
            }
            byte[] key = keys.get((int) index);
            row.append(key, 0, key.length);
            return !nullable || index > 0;
        };
    }

    private List<byte[]> dictionary(Type type, boolean nested) {
        long size = in.signed(Long.BYTES);
        BinaryDecoder decoder = ScalarDecoders.of(type.base(), in, nested);
        List<byte[]> keys = new ArrayList<>();
        Row text = Row.binary();
        while (keys.size() != size) {
            text.reset(0);
            if (keys.isEmpty() && type.isNullable()) {
                skip(type.base(), in);
            } else {
                decoder.read(text);
            }
            keys.add(Arrays.copyOf(text.bytes(), text.length()));
            dictionaryBytes += text.length() + BYTES_AROUND_A_KEY;
            if (dictionaryBytes > MAX_DICTIONARY_BYTES) {
                throw in.failure(
                        MEMORY_LIMIT_EXCEEDED,
                        "The block's dictionaries are larger than the limit of 128 MiB. Send smaller blocks");
            }
        }
        return keys;
    }

    /** Passes values, and gives a reader of them. */
    private BinaryInput scalars(Type type, long count) {
        long start = in.offset();
        if (type == Types.STRING) {
            for (long i = 0; i < count; i++) {
                skip(type, in);
            }
        } else {
            int width = BinaryTypes.width(type);
            in.skip(Math.min(count, Long.MAX_VALUE / width) * width);
        }
        return since(start);
    }

    private static void skip(Type type, BinaryInput values) {
        values.skip(type == Types.STRING ? values.length(values.varying()) : BinaryTypes.width(type));
    }

    private BinaryInput since(long start) {
        return new BinaryInput(
                file.apply(start), start, (int) Math.min(READER_BYTES, in.offset() - start), cancellation);
    }
}
