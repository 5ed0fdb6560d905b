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
 */
public record Attachments(Map<Long, Map<Long, Arrivals>> detached, Map<Long, List<Long>> known) {
    private static final String MARK = "attachments";
    private static final Attachments NONE = new Attachments(Map.of(), Map.of());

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

    /** What DETACH PARTITION must lock, so that no reader is about to commit that it has had the rows. */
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
            return new Attachments(detached, old.known).storedIn(state, table.id());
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

    /** The readers that had a block's rows before they were detached at the version. */
    public static BiFunction<Long, Long, Set<Long>> formerReaders(State state, TableDefinition table) {
        Attachments attachments = of(state, table.id());
        return (version, block) -> attachments.detached.getOrDefault(version, Map.of()).entrySet().stream()
                .filter(reader -> reader.getValue().has(block))
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    /**
     * Notes an attachment, and forgets what no reader needs any more.
     *
     * @param blocks gives for each new block the readers that have had its rows
     * @param stillDetached are the versions of the rows that stay aside
     */
    public static void attached(
            Write write, TableDefinition table, Map<Long, Set<Long>> blocks, Set<Long> stillDetached) {
        write.change(state -> {
            Map<Long, Map<Long, Arrivals>> detached = new TreeMap<>(of(state, table.id()).detached);
            detached.keySet().retainAll(stillDetached);
            Map<Long, List<Long>> known = new TreeMap<>();
            progress(state, table.id()).forEach((id, reader) -> known.put(id, new ArrayList<>(reader.known())));
            blocks.forEach((block, readers) -> readers.stream()
                    .flatMap(id -> Stream.ofNullable(known.get(id)))
                    .forEach(own -> own.add(block)));
            known.values().removeIf(List::isEmpty);
            return new Attachments(detached, known).storedIn(state, table.id());
        });
    }

    /** For a reader that goes on from where another is in these tables. */
    public static State inherit(State state, Set<Long> tableIds, long from, long to) {
        State next = state;
        for (long tableId : tableIds) {
            Attachments old = of(state, tableId);
            Map<Long, Map<Long, Arrivals>> detached = new TreeMap<>(old.detached);
            detached.replaceAll((version, readers) -> copied(readers, from, to));
            next = new Attachments(detached, copied(old.known, from, to)).storedIn(next, tableId);
        }
        return next;
    }

    private static <V> Map<Long, V> copied(Map<Long, V> values, long from, long to) {
        Map<Long, V> copy = new TreeMap<>(values);
        Optional.ofNullable(values.get(from)).ifPresent(value -> copy.put(to, value));
        return copy;
    }
}
