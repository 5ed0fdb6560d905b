package dev.freshet.mirrors.mysql;

import static java.util.Objects.requireNonNull;

import com.github.shyiko.mysql.binlog.event.EventData;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.AbstractRowsEventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Serializable;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads the rows of an event, for the tables that are wanted. The library turns a zero date into NULL, and a negative TIME into another
 * time, so those types are read here, as the text that the server would print.
 */
final class RowsDecoder extends AbstractRowsEventDataDeserializer<RowsDecoder.Rows> {
    /** A DATETIME's sign bit, and a TIME's. */
    private static final long DATETIME_ZERO = 1L << 39;

    private static final long TIME_ZERO = 1L << 23;
    private static final int FIRST_YEAR = 1900;

    /**
     * The rows of one event. An update has two for each, of which the first is the old one.
     *
     * @param areWhole says that each has all its columns, which a session can turn off
     */
    record Rows(TableMapEventData table, boolean areWhole, List<@Nullable Serializable[]> rows) implements EventData {}

    private final Map<Long, TableMapEventData> tables;
    private final Predicate<TableMapEventData> isWanted;
    private final boolean isUpdate;
    private final boolean hasExtraData;

    RowsDecoder(
            Map<Long, TableMapEventData> tables,
            Predicate<TableMapEventData> isWanted,
            boolean isUpdate,
            boolean hasExtraData) {
        super(tables);
        this.tables = tables;
        this.isWanted = isWanted;
        this.isUpdate = isUpdate;
        this.hasExtraData = hasExtraData;
    }

    @Override
    public Rows deserialize(ByteArrayInputStream in) throws IOException {
        long id = in.readLong(6);
        TableMapEventData table = requireNonNull(tables.get(id));
        List<@Nullable Serializable[]> rows = new ArrayList<>();
        if (!isWanted.test(table)) {
            return new Rows(table, true, rows);
        }
        // Flags come first. The length of the extra data counts itself.
        in.readInteger(2);
        in.read(hasExtraData ? in.readInteger(2) - 2 : 0);
        int width = in.readPackedInteger();
        BitSet columns = in.readBitSet(width, true);
        boolean areWhole = columns.cardinality() == width
                && (!isUpdate || in.readBitSet(width, true).cardinality() == width);
        while (areWhole && in.available() > 0) {
            rows.add(deserializeRow(id, columns, in));
        }
        return new Rows(table, areWhole, rows);
    }

    @Override
    protected Serializable deserializeYear(ByteArrayInputStream in) throws IOException {
        int year = in.readInteger(1);
        return year == 0 ? 0 : FIRST_YEAR + year;
    }

    @Override
    protected Serializable deserializeDate(ByteArrayInputStream in) throws IOException {
        int date = in.readInteger(3);
        return date(date >> 9, date >> 5 & 15, date & 31).toString();
    }

    @Override
    protected Serializable deserializeDatetimeV2(int digits, ByteArrayInputStream in) throws IOException {
        long packed = bigEndian(in, 5) - DATETIME_ZERO;
        long months = packed >> 22;
        StringBuilder text = date(months / 13, months % 13, packed >> 17 & 31).append(' ');
        return time(text, packed >> 12 & 31, packed >> 6 & 63, packed & 63, bigEndian(in, (digits + 1) / 2), digits);
    }

    @Override
    protected Serializable deserializeTimestampV2(int digits, ByteArrayInputStream in) throws IOException {
        long seconds = bigEndian(in, 4);
        long fraction = bigEndian(in, (digits + 1) / 2);
        LocalDateTime time = LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC);
        StringBuilder text = seconds + fraction == 0
                ? date(0, 0, 0)
                : date(time.getYear(), time.getMonthValue(), time.getDayOfMonth());
        return time(text.append(' '), time.getHour(), time.getMinute(), time.getSecond(), fraction, digits);
    }

    /** The fraction's bytes are the lower end of one signed number. */
    @Override
    protected Serializable deserializeTimeV2(int digits, ByteArrayInputStream in) throws IOException {
        int fractionBits = Byte.SIZE * ((digits + 1) / 2);
        long signed = bigEndian(in, 3 + fractionBits / Byte.SIZE) - (TIME_ZERO << fractionBits);
        long packed = Math.abs(signed) >> fractionBits;
        return time(
                new StringBuilder(signed < 0 ? "-" : ""),
                packed >> 12,
                packed >> 6 & 63,
                packed & 63,
                Math.abs(signed) & ((1L << fractionBits) - 1),
                digits);
    }

    private static long bigEndian(ByteArrayInputStream in, int bytes) throws IOException {
        return bytes == 0 ? 0 : Long.reverseBytes(in.readLong(bytes)) >>> (Long.SIZE - Byte.SIZE * bytes);
    }

    static StringBuilder date(long year, long month, long day) {
        return padded(
                padded(padded(new StringBuilder(), year, 4).append('-'), month, 2)
                        .append('-'),
                day,
                2);
    }

    /** A fraction is stored with an even number of digits. */
    static String time(StringBuilder text, long hour, long minute, long second, long fraction, int digits) {
        padded(padded(padded(text, hour, 2).append(':'), minute, 2).append(':'), second, 2);
        return (digits == 0 ? text : padded(text.append('.'), digits % 2 == 0 ? fraction : fraction / 10, digits))
                .toString();
    }

    private static StringBuilder padded(StringBuilder text, long number, int digits) {
        String own = Long.toString(number);
        return text.append("0".repeat(Math.max(0, digits - own.length()))).append(own);
    }
}
