package dev.freshet.iceberg.kind;

import static dev.freshet.error.ErrorCode.CORRUPTED_DATA;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.catalog.TableVersion;
import dev.freshet.catalog.Timing;
import dev.freshet.error.QueryException;
import dev.freshet.iceberg.client.IcebergSnapshot;
import dev.freshet.iceberg.client.IcebergTable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far a view has written to an Iceberg table. It commits with the rows, in the snapshot's summary. The components' names
 * are the stored format.
 *
 * @param writer is the view's identity among all databases; {@code view} is its name, for people
 * @param sources gives, by id, how far APPEND INCREMENTAL has read each table that is or was its source
 * @param before is the same as the run began
 * @param root is the oldest snapshot of the line that the run added to, if it was recorded
 */
record TargetCursor(
        String writer,
        String view,
        Timing.Run run,
        SortedMap<Long, TableVersion> sources,
        @Nullable SortedMap<Long, TableVersion> before,
        @Nullable Long root) {
    static final String KEY = "clickhouse.refresh-cursor";

    private static final ObjectMapper JSON =
            new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    /** The table's property that holds a copy, as snapshots expire. */
    static String property(String writer) {
        return "freshet.refresh-cursor." + writer;
    }

    /** The newest of this writer's. Other writers' snapshots have their own, or none. */
    static Optional<TargetCursor> among(List<IcebergSnapshot> ancestors, String writer) {
        return ancestors.stream()
                .flatMap(snapshot -> parse(snapshot.summary().get(KEY), writer).stream())
                .findFirst();
    }

    static Optional<TargetCursor> copy(IcebergTable iceberg, String writer) {
        return parse(iceberg.properties().get(property(writer)), writer);
    }

    /** Reads the cursor from the table's property. A rollback leaves that as it was, so the runs that one has left aside are taken off. */
    static Optional<TargetCursor> afterExpiry(IcebergTable iceberg, String writer) {
        String text = iceberg.properties().get(property(writer));
        Optional<TargetCursor> copy = parse(text, writer);
        Set<Long> ancestors =
                iceberg.ancestors().stream().map(IcebergSnapshot::id).collect(Collectors.toSet());
        Map<Long, IcebergSnapshot> all =
                iceberg.snapshots().stream().collect(Collectors.toMap(IcebergSnapshot::id, each -> each));
        IcebergSnapshot aside = all.values().stream()
                .filter(each ->
                        copy.isPresent() && Objects.equals(text, each.summary().get(KEY)))
                .findFirst()
                .orElse(null);
        Optional<TargetCursor> earliest = copy;
        for (; aside != null; aside = all.get(aside.parent())) {
            earliest = Stream.concat(among(List.of(aside), writer).stream(), earliest.stream())
                    .findFirst();
            if (ancestors.contains(aside.parent())) {
                return earliest.map(TargetCursor::undone);
            }
        }
        return copy;
    }

    private TargetCursor undone() {
        return new TargetCursor(
                writer, view, Timing.NEW.run(), Objects.requireNonNullElse(before, sources), null, root);
    }

    static Optional<TargetCursor> parse(@Nullable String text, String writer) {
        if (text == null || !text.startsWith("{\"writer\":\"" + writer + "\"")) {
            return Optional.empty();
        }
        try {
            return Optional.of(JSON.readValue(text, TargetCursor.class));
        } catch (IOException failure) {
            throw new QueryException(CORRUPTED_DATA, "The view's cursor in its Iceberg target cannot be read", failure);
        }
    }

    String text() {
        return JSON.valueToTree(this).toString();
    }
}
