package dev.freshet.stream;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.State;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.StreamOffset;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.error.QueryException;
import dev.freshet.incremental.Change;
import dev.freshet.incremental.ChangeRules;
import dev.freshet.incremental.Evaluator;
import dev.freshet.incremental.RowIdentities;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Fingerprint;
import dev.freshet.plan.LiftSorts;
import dev.freshet.plan.Normalizer;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.table.Arrivals;
import dev.freshet.view.managed.VersionedSources;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** The changes of a plain view, or of a triggered view's target, worked out from those of its tables. Nothing is stored. */
record PlainViewSource(StreamDefinition stream, ViewDefinition view, Plan rows, Snapshot snapshot, Evaluator evaluator)
        implements StreamSource {
    static PlainViewSource of(StreamDefinition stream, ViewDefinition view, Snapshot snapshot, Evaluator evaluator) {
        snapshot.schema().under(view).stream()
                .filter(TableDefinition.class::isInstance)
                .forEach(table -> ((TableDefinition) table).requireOwnRows());
        Plan plan = VersionedSources.analyzer(snapshot).relation(view.name());
        Plan rows = LiftSorts.dropped(Normalizer.of(plan));
        if (!ChangeRules.cover(rows)) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "A stream can follow the plain view %s only if it just filters, joins and combines rows. Make it a materialized view without TO or ENGINE"
                            .formatted(view.name()));
        }
        return new PlainViewSource(stream, view, rows, snapshot, evaluator);
    }

    @Override
    public StreamOffset end() {
        State state = snapshot.state();
        SortedMap<Long, TableVersion> versions = new TreeMap<>();
        state.schema()
                .under(view)
                .forEach(source -> versions.put(
                        source.id(),
                        source instanceof TableDefinition ? state.version(source.id()) : TableVersion.NEW));
        return new StreamOffset(versions, null, Fingerprint.of(rows));
    }

    @Override
    public Optional<String> staleness(StreamOffset offset) {
        StreamOffset end = end();
        SortedMap<Long, TableVersion> now = end.versions();
        if (!now.keySet().equals(offset.versions().keySet())
                || !Objects.equals(end.fingerprint(), offset.fingerprint())) {
            return Optional.of("%s, or something that it reads, was replaced".formatted(view.name()));
        }
        return offset.versions().entrySet().stream()
                        .anyMatch(from -> from.getValue().version()
                                < requireNonNull(now.get(from.getKey())).historyFrom())
                ? Optional.of(
                        "rows removed from the tables of %s since its offset were not kept, as after change_retention"
                                .formatted(view.name()))
                : Optional.ofNullable(offset.cut());
    }

    @Override
    public ChangedRows since(StreamOffset offset) {
        ChangeRules rules = new ChangeRules(
                scan -> change(scan, requireNonNull(offset.versions().get(scan.tableId()))), evaluator);
        ChangedRows changed = ViewRows.of(view, rows, new RowIdentities(table -> Optional.empty()), rules);
        return stream.appendOnly() ? changed.onlyNew() : changed;
    }

    /** To an append-only stream, a merge and the return of a detached partition are no changes. */
    private Change change(Plan.Scan scan, TableVersion from) {
        State state = snapshot.state();
        TableDefinition table =
                (TableDefinition) state.schema().find(scan.tableId()).orElseThrow();
        TableVersion now = state.version(table.id());
        Arrivals arrivals = Arrivals.of(state, table.id(), stream.id(), from.version());
        if (!stream.appendOnly()
                || now.added() == from.added()
                || (!table.tableEngine().merges() && arrivals.known().isEmpty())) {
            return Change.ofTable(scan, from, now);
        }
        Column block = HiddenColumn.BLOCK_NUMBER.column();
        return Change.ofAppends(
                Plans.select(
                        Plans.filter(scan.with(block, block.name()), Expressions.isNotTrue(arrivals.isNew(block))),
                        scan.columns()),
                arrivals.newRows(snapshot.transaction(), table, scan));
    }
}
