package dev.freshet.storage.table;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.StoredForms;
import dev.freshet.storage.commit.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Which readers of a table have had the rows of its detached partitions. Attached rows get new blocks, as a reader that went on while
 * they were away must still get them. The other readers are told to pass over those blocks. The components' names are the stored format.
 *
 * @param detached gives, by the version at which rows were detached and by reader, how far each reader had come
 * @param known gives, by reader, the attached blocks that it has had before
 * @param stays gives, by attached block, when its rows were in the table before.
 * @param origins gives, by reader whose cursor can go back and by attached block, the block as which it had the rows.
 */
public record Attachments(
        Map<Long, Map<Long, Arrivals>> detached,
        Map<Long, List<Long>> known,
        Map<Long, List<Stay>> stays,
        Map<Long, Map<Long, Long>> origins) {
    private static final String MARK = "attachments";
    private static final Attachments NONE = new Attachments(Map.of(), Map.of(), Map.of(), Map.of());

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
     * @param origins gives, for those of the readers whose cursor can go back, the block as which they had the rows
     */
    public record Past(Set<Long> readers, List<Stay> stays, Map<Long, Long> origins) {
        /** The past of both sets of rows together, which the same readers have had. */
        public Past sharedWith(Past other) {
            // The later block counts, so that a rollback to between the two repeats rows rather than loses them.
            Map<Long, Long> later = new TreeMap<>(origins);
            other.origins.forEach((id, block) -> later.merge(id, block, Math::max));
            return new Past(
                    readers,
                    stays.stream()
                            .flatMap(own -> other.stays.stream()
                                    .map(each ->
                                            new Stay(Math.max(own.from, each.from), Math.min(own.until, each.until))))
                            .filter(stay -> stay.from < stay.until)
                            .toList(),
                    later);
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
        return united(
                known.getOrDefault(readerId, List.of()),
                List.copyOf(originsOf(readerId).keySet()));
    }

    private Map<Long, Long> originsOf(long readerId) {
        return origins.getOrDefault(readerId, Map.of());
    }

    /** Forgets that a reader has had rows that its cursor no longer covers, as after a rollback of its remote target. */
    public static void rewind(Write write, long tableId, long readerId, long cursor) {
        Attachments now = of(write.state(), tableId);
        if (!now.rewound(readerId, cursor).equals(now)) {
            write.change(state -> of(state, tableId).rewound(readerId, cursor).storedIn(state, tableId));
        }
    }

    private Attachments rewound(long readerId, long cursor) {
        Map<Long, Long> own = originsOf(readerId);
        UnaryOperator<List<Long>> covered = blocks -> blocks.stream()
                .filter(block -> own.getOrDefault(block, 0L) <= cursor)
                .toList();
        Map<Long, Map<Long, Arrivals>> nextDetached = new TreeMap<>(detached);
        nextDetached.replaceAll((version, readers) -> {
            Map<Long, Arrivals> next = new TreeMap<>(readers);
            // Merged rows have a negated version, and count as had wherever the cursor is.
            if (version > 0) {
                next.computeIfPresent(
                        readerId, (id, had) -> new Arrivals(Math.min(had.upTo(), cursor), covered.apply(had.known())));
            }
            return next;
        });
        Map<Long, List<Long>> nextKnown = new TreeMap<>(known);
        nextKnown.computeIfPresent(readerId, (id, blocks) -> covered.apply(blocks));
        nextKnown.values().removeIf(List::isEmpty);
        Map<Long, Long> kept = new TreeMap<>(own);
        kept.values().removeIf(origin -> origin > cursor);
        Map<Long, Map<Long, Long>> nextOrigins = new TreeMap<>(origins);
        nextOrigins.put(readerId, kept);
        nextOrigins.values().removeIf(Map::isEmpty);
        return new Attachments(nextDetached, nextKnown, stays, nextOrigins);
    }

    /** What DETACH and ATTACH PARTITION must lock, so that no reader is about to commit that it has had the rows. */
    public static List<Definition> readers(Schema schema, TableDefinition table) {
        return Lists.<Definition>concat(schema.streams(), schema.all(RefreshableView.class)).stream()
                .filter(each -> each instanceof RefreshableView view
                        ? view.appendsIncrementally() && view.sources().contains(table.name())
                        : schema.find(((StreamDefinition) each).source()).stream()
                                .anyMatch(source -> schema.under(source).contains(table)))
                .toList();
    }

    private static Map<Long, Arrivals> progress(State state, TableDefinition table) {
        Map<Long, Arrivals> progress = new TreeMap<>();
        new Consumers(state, table)
                .with(Consumers.Need.INSERTS)
                .forEach(reader -> progress.put(
                        reader.id(),
                        Arrivals.of(
                                state,
                                table.id(),
                                reader.id(),
                                reader.position().version())));
        return progress;
    }

    /**
     * Notes how far the readers have come, and gives the rows the version under which they are put aside.
     *
     * @param outside gives, by reader, the cursors that are kept in remote targets, which count over the database's copies
     */
    public static Plan detach(Write write, TableDefinition table, Plan.Scan scan, Plan rows, Map<Long, Long> outside) {
        outside.forEach((id, cursor) -> rewind(write, table.id(), id, cursor));
        long version = write.state().version(table.id()).version() + 1;
        Map<Long, Arrivals> readers = progress(write.state(), table);
        outside.forEach((id, cursor) -> readers.put(id, Arrivals.of(write.state(), table.id(), id, cursor)));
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
            return new Attachments(detached, old.known, old.stays, old.origins).storedIn(state, table.id());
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

    /** Gives the past of rows, by the version at which they were detached and by their block. The cursors of the given readers can go back. */
    public static BiFunction<Long, Long, Past> pasts(State state, TableDefinition table, Set<Long> rewindable) {
        Attachments attachments = of(state, table.id());
        return (version, block) -> {
            Map<Long, Arrivals> progress = attachments.detached.getOrDefault(version, Map.of());
            Set<Long> readers = progress.entrySet().stream()
                    .filter(reader -> reader.getValue().has(block)
                            || attachments.originsOf(reader.getKey()).containsKey(block))
                    .map(Map.Entry::getKey)
                    .collect(Collectors.toSet());
            boolean isPending =
                    progress.keySet().stream().anyMatch(id -> state.offsets().containsKey(id) && !readers.contains(id));
            Map<Long, Long> origins = new TreeMap<>();
            readers.stream()
                    .filter(rewindable::contains)
                    .forEach(id -> origins.put(
                            id,
                            version < 0
                                    ? Long.valueOf(0)
                                    : attachments.originsOf(id).getOrDefault(block, block)));
            return new Past(
                    readers,
                    isPending
                            ? Lists.concat(
                                    attachments.stays.getOrDefault(block, List.of()), List.of(new Stay(block, version)))
                            : List.of(),
                    origins);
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
        return new Attachments(detached, known, old.stays, old.origins).storedIn(state, tableId);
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
            Map<Long, Arrivals> progress = progress(state, table);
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
            // Origins stay once a cursor has passed their blocks, as it may go back.
            Map<Long, Map<Long, Long>> origins = new TreeMap<>(old.origins);
            origins.keySet()
                    .retainAll(state.schema().all(RefreshableView.class).stream()
                            .map(ViewDefinition::id)
                            .toList());
            origins.replaceAll((id, own) -> new TreeMap<>(own));
            blocks.forEach((block, past) -> past.origins.forEach((id, origin) ->
                    origins.computeIfAbsent(id, key -> new TreeMap<>()).put(block, origin)));
            return new Attachments(detached, known, stays, origins).storedIn(state, table.id());
        });
    }

    /** Gives a reader all that another has had of these tables, as it goes on from that one's position. */
    public static State inherit(State state, Set<Long> tableIds, long from, long to) {
        State next = state;
        for (long tableId : tableIds) {
            Attachments old = of(state, tableId);
            Map<Long, Map<Long, Arrivals>> detached = new TreeMap<>(old.detached);
            detached.replaceAll((version, readers) -> copied(readers, from, to));
            next = new Attachments(detached, copied(old.known, from, to), old.stays, copied(old.origins, from, to))
                    .storedIn(next, tableId);
        }
        return next;
    }

    /** Gives the table's readers their new ids, and forgets those that have none. */
    public static State renumbered(State state, long tableId, Map<Long, Long> ids) {
        Attachments old = of(state, tableId);
        Map<Long, Map<Long, Arrivals>> detached = new TreeMap<>(old.detached);
        detached.replaceAll((version, readers) -> renumbered(readers, ids));
        return new Attachments(detached, renumbered(old.known, ids), old.stays, renumbered(old.origins, ids))
                .storedIn(state, tableId);
    }

    private static <V> Map<Long, V> renumbered(Map<Long, V> byReader, Map<Long, Long> ids) {
        Map<Long, V> moved = new TreeMap<>();
        byReader.forEach((id, value) -> Optional.ofNullable(ids.get(id)).ifPresent(next -> moved.put(next, value)));
        return moved;
    }

    private static <V> Map<Long, V> copied(Map<Long, V> values, long from, long to) {
        Map<Long, V> copy = new TreeMap<>(values);
        Optional.ofNullable(values.get(from)).ifPresent(value -> copy.put(to, value));
        return copy;
    }
}
