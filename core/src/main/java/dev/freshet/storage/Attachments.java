package dev.freshet.storage;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Which readers of a table have had the rows of its detached partitions. Attached rows get new blocks, as a reader that went on while
 * they were away must still get them. The other readers are told to pass over those blocks. The components' names are the stored format.
 *
 * @param detached gives, by the version at which rows were detached and by reader, how far each reader had come
 * @param known gives, by reader, the attached blocks that it has had before
 * @param stays gives, by attached block, when its rows were in the table before. It may be absent from the stored form.
 */
public record Attachments(
        Map<Long, Map<Long, Arrivals>> detached, Map<Long, List<Long>> known, Map<Long, List<Stay>> stays) {
    private static final String MARK = "attachments";
    private static final Attachments NONE = new Attachments(Map.of(), Map.of(), Map.of());

    public Attachments {
        stays = Objects.requireNonNullElse(stays, Map.of());
    }

    /** The versions of a table at which a read saw some rows: from the first, and before the second. */
    public record Stay(long from, long until) {
        boolean includes(long version) {
            return from <= version && version < until;
        }
    }

    /**
     * What is known of some detached rows.
     *
     * @param readers have had them
     * @param stays tell which receipts cover them. There are none if no stream could have such a receipt.
     */
    public record Past(Set<Long> readers, List<Stay> stays) {
        /** The past of both sets of rows together, which the same readers have had. */
        public Past sharedWith(Past other) {
            return new Past(
                    readers,
                    stays.stream()
                            .flatMap(own -> other.stays.stream()
                                    .map(each ->
                                            new Stay(Math.max(own.from, each.from), Math.min(own.until, each.until))))
                            .filter(stay -> stay.from < stay.until)
                            .toList());
        }
    }

    static Attachments of(State state, long tableId) {
        String text = state.marks(tableId).get(MARK);
        return text == null ? NONE : StoredForms.read(text, Attachments.class);
    }

    private State storedIn(State state, long tableId) {
        return state.withMark(tableId, MARK, equals(NONE) ? null : StoredForms.write(this));
    }

    List<Long> knownTo(long readerId) {
        return known.getOrDefault(readerId, List.of());
    }

    /** What DETACH and ATTACH PARTITION must lock, so that no reader is about to commit that it has had the rows. */
    public static List<Definition> readers(Schema schema, TableDefinition table) {
        return Plans.<Definition>concat(schema.streams(), schema.views(ViewDefinition.Kind.REFRESHABLE)).stream()
                .filter(each -> each instanceof ViewDefinition view
                        ? view.appendsIncrementally() && view.sources().contains(table.name())
                        : schema.find(((StreamDefinition) each).source()).stream()
                                .anyMatch(source -> schema.under(source).contains(table)))
                .toList();
    }

    private static Map<Long, Arrivals> progress(State state, long tableId) {
        Map<Long, Map<Long, TableVersion>> cursors = new HashMap<>();
        state.offsets().forEach((id, offset) -> cursors.put(id, offset.versions()));
        state.runs()
                .forEach((id, runs) -> cursors.put(
                        id, runs.result() == null ? Map.of() : runs.result().cursors()));
        Map<Long, Arrivals> progress = new TreeMap<>();
        cursors.forEach((id, versions) -> Optional.ofNullable(versions.get(tableId))
                .ifPresent(cursor -> progress.put(id, Arrivals.of(state, tableId, id, cursor.version()))));
        return progress;
    }

    /** Notes how far the readers have come, and gives the rows the version under which they are put aside. */
    public static Plan detach(Write write, TableDefinition table, Plan.Scan scan, Plan rows) {
        long version = write.state().version(table.id()).version() + 1;
        Map<Long, Arrivals> readers = progress(write.state(), table.id());
        Optional<Plan> folded = MergedRows.find(write.transaction(), scan);
        Map<Long, Arrivals> everyone = new TreeMap<>(readers);
        everyone.replaceAll((id, reader) -> new Arrivals(version, List.of()));
        write.change(state -> {
            Attachments old = of(state, table.id());
            Map<Long, Map<Long, Arrivals>> detached = new TreeMap<>(old.detached);
            if (!readers.isEmpty()) {
                detached.put(version, readers);
                folded.ifPresent(each -> detached.put(-version, everyone));
            }
            return new Attachments(detached, old.known, old.stays).storedIn(state, table.id());
        });
        if (folded.isEmpty()) {
            return tagged(rows, version);
        }
        // Every reader gets the parts of a merged row from the log, so all count as having had it. Its version is
        // negated.
        List<Column> identity = TableWriter.identity(scan);
        return Plans.union(
                rows.columns(),
                List.of(
                        tagged(MergedRows.matching(Plan.Join.Kind.ANTI, rows, folded.get(), identity), version),
                        tagged(MergedRows.matching(Plan.Join.Kind.SEMI, rows, folded.get(), identity), -version)));
    }

    private static Plan tagged(Plan rows, long version) {
        Map<Column, Expression> outputs = Plans.identity(rows.columns());
        outputs.put(HiddenColumn.WRITTEN.in(rows), Expressions.literal(version));
        return Plans.project(rows, outputs);
    }

    /** Gives the past of rows, by the version at which they were detached and by their block. */
    public static BiFunction<Long, Long, Past> pasts(State state, TableDefinition table) {
        Attachments attachments = of(state, table.id());
        return (version, block) -> {
            Map<Long, Arrivals> progress = attachments.detached.getOrDefault(version, Map.of());
            Set<Long> readers = progress.entrySet().stream()
                    .filter(reader -> reader.getValue().has(block))
                    .map(Map.Entry::getKey)
                    .collect(Collectors.toSet());
            boolean isPending =
                    progress.keySet().stream().anyMatch(id -> state.offsets().containsKey(id) && !readers.contains(id));
            return new Past(
                    readers,
                    isPending
                            ? Plans.concat(
                                    attachments.stays.getOrDefault(block, List.of()), List.of(new Stay(block, version)))
                            : List.of());
        };
    }

    /** Notes that a stream has had all that the table held at a version, including the rows that were detached since. */
    public static State acknowledged(State state, long tableId, long streamId, long version) {
        Attachments old = of(state, tableId);
        if (old.equals(NONE)) {
            return state;
        }
        List<Long> covered = old.stays.entrySet().stream()
                .filter(block -> block.getValue().stream().anyMatch(stay -> stay.includes(version)))
                .map(Map.Entry::getKey)
                .toList();
        Map<Long, Map<Long, Arrivals>> detached = new TreeMap<>(old.detached);
        detached.replaceAll((detachedAt, readers) -> {
            Map<Long, Arrivals> next = new TreeMap<>(readers);
            if (version < detachedAt) {
                next.computeIfPresent(
                        streamId,
                        (id, own) -> new Arrivals(Math.max(own.upTo(), version), united(own.known(), covered)));
            }
            return next;
        });
        Map<Long, List<Long>> known = new TreeMap<>(old.known);
        known.put(streamId, united(old.knownTo(streamId), covered));
        known.values().removeIf(List::isEmpty);
        return new Attachments(detached, known, old.stays).storedIn(state, tableId);
    }

    private static List<Long> united(List<Long> blocks, List<Long> others) {
        return Stream.concat(blocks.stream(), others.stream())
                .distinct()
                .sorted()
                .toList();
    }

    /**
     * Notes an attachment, and forgets what no reader needs any more.
     *
     * @param blocks gives for each new block the past of its rows
     * @param stillDetached are the versions of the rows that stay aside
     */
    public static void attached(Write write, TableDefinition table, Map<Long, Past> blocks, Set<Long> stillDetached) {
        write.change(state -> {
            Attachments old = of(state, table.id());
            Map<Long, Map<Long, Arrivals>> detached = new TreeMap<>(old.detached);
            detached.keySet().retainAll(stillDetached);
            Map<Long, List<Long>> known = new TreeMap<>();
            Map<Long, Arrivals> progress = progress(state, table.id());
            progress.forEach((id, reader) -> known.put(id, new ArrayList<>(reader.known())));
            blocks.forEach((block, past) -> past.readers.stream()
                    .flatMap(id -> Stream.ofNullable(known.get(id)))
                    .forEach(own -> own.add(block)));
            known.values().removeIf(List::isEmpty);
            Map<Long, List<Stay>> stays = new TreeMap<>(old.stays);
            if (detached.isEmpty()) {
                stays.keySet().removeIf(block -> progress.values().stream().allMatch(reader -> reader.has(block)));
            }
            blocks.forEach((block, past) -> stays.put(block, past.stays));
            stays.values().removeIf(List::isEmpty);
            return new Attachments(detached, known, stays).storedIn(state, table.id());
        });
    }

    /** For a reader that goes on from where another is in these tables. */
    public static State inherit(State state, Set<Long> tableIds, long from, long to) {
        State next = state;
        for (long tableId : tableIds) {
            Attachments old = of(state, tableId);
            Map<Long, Map<Long, Arrivals>> detached = new TreeMap<>(old.detached);
            detached.replaceAll((version, readers) -> copied(readers, from, to));
            next = new Attachments(detached, copied(old.known, from, to), old.stays).storedIn(next, tableId);
        }
        return next;
    }

    private static <V> Map<Long, V> copied(Map<Long, V> values, long from, long to) {
        Map<Long, V> copy = new TreeMap<>(values);
        Optional.ofNullable(values.get(from)).ifPresent(value -> copy.put(to, value));
        return copy;
    }
}
