package dev.freshet.format.read.binary;

import static dev.freshet.error.ErrorCode.INCORRECT_DATA;

import dev.freshet.context.FormatSettings;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.format.codec.BinaryDecoder;
import dev.freshet.format.codec.BinaryInput;
import dev.freshet.format.codec.BinarySkimmer;
import dev.freshet.format.codec.Header;
import dev.freshet.format.codec.Row;
import dev.freshet.format.file.Source;
import dev.freshet.format.read.HeaderColumns;
import dev.freshet.format.read.ReadContext;
import dev.freshet.type.Field;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads RowBinary and its kin. As in ClickHouse, a header's type must be the column's: nothing is converted. */
public final class RowBinaryTable implements BinaryTable {
    /** A variant of RowBinary. If it marks defaults, a flag before each value tells whether the default stands in its place. */
    public record Layout(Header header, boolean marksDefaults) implements Opener {
        @Override
        public void open(Source source, List<Field> wanted, ReadContext context, Consumer<BinaryTable> reader)
                throws IOException {
            if (!wanted.isEmpty() || header == Header.NAMES_AND_TYPES) {
                try (InputStream stream = source.openBinary()) {
                    BinaryInput in = new BinaryInput(stream, 0, BinaryInput.BUFFER_BYTES, context.cancellation());
                    reader.accept(new RowBinaryTable(this, source, in, wanted, context.settings()));
                }
            }
        }
    }

    private static final int PART_BYTES = 1 << 20;

    private final Source source;
    private final BinaryInput in;
    private final boolean marksDefaults;
    private final List<Field> columns;
    private final List<BinaryDecoder> decoders;

    /** It is made for the first part. */
    private @Nullable BinarySkimmer skimmer;

    /** After a row that could not be skimmed, rows are decoded one by one up to this offset. */
    private long splitsFrom;

    /** @param wanted is empty to take the header's columns as they are */
    public RowBinaryTable(Layout layout, Source source, BinaryInput in, List<Field> wanted, Settings settings) {
        this.source = source;
        this.in = in;
        this.marksDefaults = layout.marksDefaults();
        try {
            columns = layout.header() == Header.NONE || in.atEnd() ? wanted : header(layout.header(), wanted, settings);
        } catch (QueryException failure) {
            throw BinaryTable.at("the header", source, null, failure);
        }
        decoders = decoders(columns, in);
    }

    private RowBinaryTable(RowBinaryTable whole, BinaryInput rows) {
        source = whole.source;
        in = rows;
        marksDefaults = whole.marksDefaults;
        columns = whole.columns;
        decoders = decoders(columns, rows);
    }

    private static List<BinaryDecoder> decoders(List<Field> columns, BinaryInput in) {
        return columns.stream()
                .map(column -> BinaryDecoder.rowBinary(column.type(), in, false))
                .toList();
    }

    /** A part goes by its bytes, so it may have fewer rows than were asked for. */
    @Override
    public @Nullable Part split(int minRows) {
        if (in.offset() < splitsFrom) {
            return null;
        }
        if (skimmer == null) {
            skimmer = BinarySkimmer.all(columns.stream()
                    .map(column -> BinarySkimmer.of(column.type()))
                    .map(value -> marksDefaults ? BinarySkimmer.flagged(value) : value)
                    .toList());
        }
        BinaryInput.Rows rows = in.takeRows(skimmer, PART_BYTES);
        splitsFrom = rows.count() == 0 ? in.offset() + PART_BYTES : 0;
        return rows.count() == 0 ? null : new Part(new RowBinaryTable(this, rows.input()), rows.count());
    }

    private List<Field> header(Header header, List<Field> wanted, Settings settings) {
        int count = BinaryTable.columnCount(in);
        List<String> names = texts(count);
        List<String> types = texts(header == Header.NAMES_AND_TYPES ? count : 0);
        boolean byName = wanted.isEmpty() || settings.get(FormatSettings.USE_HEADER);
        if (!byName && count != wanted.size()) {
            throw new QueryException(
                    INCORRECT_DATA, "Expected %d columns, but found %d".formatted(wanted.size(), count));
        }
        // Without its type, there is no telling where an unknown column's value ends.
        boolean skipsUnknown = !types.isEmpty() && settings.get(FormatSettings.SKIP_UNKNOWN_FIELDS);
        int[] places = byName && !wanted.isEmpty()
                ? HeaderColumns.places(names, wanted, skipsUnknown)
                : IntStream.range(0, wanted.size()).toArray();
        Map<Integer, Field> known = new HashMap<>();
        IntStream.range(0, places.length).forEach(column -> known.put(places[column], wanted.get(column)));
        List<Field> fields = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Field column = known.get(i);
            if (column != null && !types.isEmpty() && settings.get(FormatSettings.USE_HEADER_TYPES)) {
                HeaderColumns.requireType(column, HeaderColumns.type(types.get(i)));
            }
            fields.add(column != null ? column : new Field(names.get(i), HeaderColumns.type(types.get(i))));
        }
        return fields;
    }

    private List<String> texts(int count) {
        Row texts = Row.binary();
        return IntStream.range(0, count)
                .mapToObj(i -> BinaryTable.text(in, texts))
                .toList();
    }

    @Override
    public List<Field> columns() {
        return columns;
    }

    @Override
    public boolean next(Row row) {
        if (in.atEnd()) {
            return false;
        }
        long start = in.offset();
        try {
            for (BinaryDecoder decoder : decoders) {
                if (marksDefaults && in.flag("a default")) {
                    row.endCell(Row.Kind.EMPTY);
                } else {
                    decoder.readCell(row);
                }
            }
        } catch (QueryException failure) {
            throw BinaryTable.at(
                    "row " + row.line(), source, columns.get(row.size()).name(), failure);
        }
        if (in.offset() == start) {
            throw BinaryTable.at(
                    "row " + row.line(),
                    source,
                    null,
                    in.failure(INCORRECT_DATA, "There is data, but no column that takes any"));
        }
        return true;
    }
}
