package dev.freshet.view.triggered;

import static dev.freshet.error.ErrorCode.ABORTED;
import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.table.Expiry;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.catalog.TargetView;
import dev.freshet.catalog.TriggeredView;
import dev.freshet.catalog.ViewRights;
import dev.freshet.context.Cancellation;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Expressions;
import dev.freshet.sql.tree.Statement;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.ExpiredRows;
import dev.freshet.storage.table.Merges;
import dev.freshet.storage.table.Origins;
import dev.freshet.storage.table.TableWriter;
import dev.freshet.view.check.TargetCheck;
import dev.freshet.view.managed.RefreshChoice;
import dev.freshet.view.managed.RefreshLog;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * REFRESH of a triggered view. FULL empties its target, and every table that the target feeds, and sends the whole source
 * through as one insert. The sources stay locked until the commit, so each row is counted by this or by its own insert.
 */
public final class TargetRepair {
    private static final String DISCARD = ". To give those up, add DISCARD after FULL";

    private final Write write;
    private final TriggeredView view;
    private final List<TableDefinition> targets;
    private final boolean discards;

    private TargetRepair(Write write, TriggeredView view, boolean discards) {
        this.discards = discards;
        this.write = write;
        this.view = view;
        this.targets = write.schema().cascade(write.schema().writable(view.name()));
    }

    public static void refresh(
            Store store,
            QualifiedName name,
            Statement.Extent extent,
            Function<Write, Analyzer> analyzer,
            Settings settings,
            Cancellation cancellation) {
        boolean full = extent != Statement.Extent.USUAL;
        RefreshLog.Attempt attempt = new RefreshLog.Attempt(name, store.clock().instant());
        attempt.chose(
                full ? RefreshChoice.Strategy.FULL : RefreshChoice.Strategy.NO_CHANGE,
                full ? "FULL was asked for" : "a triggered view is written by each insert");
        try (Write write = store.write(schema -> full ? locks(schema, name) : List.of(), cancellation)) {
            if (full) {
                new TargetRepair(write, triggered(write.schema(), name), extent == Statement.Extent.FULL_DISCARD)
                        .repair(analyzer.apply(write), settings, attempt);
            } else {
                attempt.record(write, 0, 0, "");
            }
            write.commit();
        } catch (QueryException failure) {
            attempt.recordFailure(store, failure);
            throw failure;
        }
    }

    private static TriggeredView triggered(Schema schema, QualifiedName name) {
        if (schema.get(name) instanceof TriggeredView view) {
            return view;
        }
        throw new QueryException(ABORTED, name + " was replaced while it was being refreshed. Try again");
    }

    private static List<Definition> locks(Schema schema, QualifiedName name) {
        TriggeredView view = triggered(schema, name);
        List<Definition> locks = new ArrayList<>(schema.cascade(schema.writable(name)));
        schema.cascade(schema.writable(name)).forEach(target -> locks.addAll(ExpiredRows.locks(schema, target)));
        locks.add(view);
        view.firedBy().forEach(source -> locks.add(schema.get(source)));
        return locks;
    }

    private void repair(Analyzer analyzer, Settings settings, RefreshLog.Attempt attempt) {
        List<TableDefinition> sources =
                view.firedBy().stream().map(this::source).toList();
        targets.forEach(this::requireRebuildable);
        targets.stream()
                .flatMap(this::writers)
                .forEach(writer -> ViewRights.requireReplacing(analyzer.authority(), writer));
        if (!discards) {
            targets.forEach(target -> requireDerived(target, analyzer, sources));
        }
        State before = write.state();
        attempt.read(sources, before);
        // TRUNCATE would clear the deduplication window, and a retry of an earlier insert would then count twice.
        targets.forEach(target -> new TableWriter(write, target, analyzer).delete(target.scan(), Expressions.TRUE));
        long read = 0;
        for (TableDefinition source : sources) {
            long rows = before.version(source.id()).rows();
            if (rows > 0) {
                new InsertCascade(write, analyzer, settings)
                        .push(view, source.name(), TargetCheck.asOneBlock(source, targets), Optional.empty());
            }
            read += rows;
        }
        targets.forEach(target -> new Merges(target, analyzer).expireAll(write, Expressions.TRUE));
        attempt.record(
                write,
                read,
                targets.stream()
                        .mapToLong(target -> write.state().version(target.id()).rows())
                        .sum(),
                "");
    }

    /** A source must still hold the rows as they were inserted, but for users' own corrections. */
    private TableDefinition source(QualifiedName name) {
        if (!(write.schema().get(name) instanceof TableDefinition table)) {
            throw refusal("its source %s is not a table".formatted(name));
        }
        table.refuseIfQueue("keeps no rows to rebuild a view from");
        if (table.tableEngine().keepsNoRows()) {
            throw refusal("its source %s has the engine %s, which keeps no rows".formatted(name, table.engine()));
        }
        if (table.tableEngine().merges()) {
            throw refusal("its source %s is a %s, which does not keep rows as they were inserted"
                            .formatted(name, table.engine())
                    + writers(table)
                            .findFirst()
                            .map(first -> ". Refresh %s, which rebuilds this view too".formatted(first.name()))
                            .orElse(""));
        }
        if (Expiry.appliesTo(table) && !discards) {
            throw refusal(
                    "its source %s has a TTL, so the target may hold the only trace of expired rows".formatted(name)
                            + DISCARD);
        }
        return table;
    }

    private void requireDerived(TableDefinition target, Analyzer analyzer, List<TableDefinition> sources) {
        State state = write.state();
        Set<QualifiedName> firing =
                writers(target).flatMap(writer -> firedBy(writer).stream()).collect(Collectors.toSet());
        if (Origins.areAmong(state, target, firing)) {
            return;
        }
        boolean isOwn = target.equals(targets.get(0));
        // Where the origins are not known, rows count as another's only if no change to the sources could explain them.
        if (!Origins.areKnown(state, target)
                && (!isOwn
                        || sources.stream()
                                .anyMatch(source -> state.version(source.id()).removed() > 0))) {
            return;
        }
        // A backfill by hand is made again.
        if (!isOwn || TargetCheck.ofTriggered(write, analyzer, view).extra() > 0) {
            throw refusal("%s has rows that were inserted straight into it, or that came from another source"
                            .formatted(target.name())
                    + DISCARD);
        }
    }

    /** All that the table holds must come back, and nothing may take it twice. */
    private void requireRebuildable(TableDefinition target) {
        if (target.forwardsTo().isPresent()) {
            throw refusal("its rows go through the Distributed table %s".formatted(target.name()));
        }
        Schema schema = write.schema();
        Set<QualifiedName> rebuilt = targets.stream().map(TableDefinition::name).collect(Collectors.toSet());
        for (TargetView writer : writers(target).toList()) {
            List<QualifiedName> firedBy = firedBy(writer);
            if (writer.id() != view.id()
                    && (!rebuilt.containsAll(firedBy) || schema.detached().contains(writer))) {
                throw refusal("%s is shared with the view %s, whose rows would be lost"
                        .formatted(target.name(), writer.name()));
            }
            if (writer.sources().stream().anyMatch(name -> !firedBy.contains(name) && leadsTo(name, rebuilt))) {
                throw refusal(
                        "the query of %s reads a table that would be rebuilt, so its result depends on earlier inserts"
                                .formatted(writer.name()));
            }
        }
        if (target.tableEngine().family() == TableEngine.Family.NULL
                && !schema.triggeredBy(target.name()).isEmpty()) {
            throw refusal("%s has the engine Null, so other rows that went through it would be lost"
                    .formatted(target.name()));
        }
        for (ManagedView keeper : ExpiredRows.keepers(schema, target)) {
            if (write.state()
                            .version(schema.get(keeper.innerTable().orElseThrow())
                                    .id())
                            .rows()
                    > 0) {
                throw refusal("the view %s keeps the expired rows of %s, and would count them again. Erase those first"
                        .formatted(keeper.name(), target.name()));
            }
        }
        for (RefreshableView reader : schema.all(RefreshableView.class)) {
            if (reader.appendsIncrementally()
                    && Optional.ofNullable(write.state().runs(reader.id()).result())
                            .filter(result -> result.cursors().containsKey(target.id()))
                            .isPresent()) {
                throw refusal("the view %s would append all rows of %s again. Drop it first"
                        .formatted(reader.name(), target.name()));
            }
        }
        for (StreamDefinition stream : schema.streams()) {
            if (stream.appendOnly() && leadsTo(stream.source(), Set.of(target.name()))) {
                throw refusal("the append-only stream %s would give all rows of %s again. Drop it first"
                        .formatted(stream.name(), target.name()));
            }
        }
    }

    private boolean leadsTo(QualifiedName name, Set<QualifiedName> tables) {
        return tables.contains(name)
                || write.schema().find(name).stream()
                        .flatMap(each -> write.schema().under(each).stream())
                        .anyMatch(each -> tables.contains(each.name()));
    }

    /** Detached views are among them, as their rows are still there. */
    private Stream<TargetView> writers(TableDefinition table) {
        return write.schema().withDetached().stream()
                .filter(TargetView.class::isInstance)
                .map(TargetView.class::cast)
                .filter(each -> write.schema().writesTo(each, table));
    }

    private static List<QualifiedName> firedBy(TargetView writer) {
        return writer instanceof TriggeredView triggered ? triggered.firedBy() : List.of();
    }

    private QueryException refusal(String reason) {
        return new QueryException(BAD_ARGUMENTS, "View %s cannot be rebuilt: %s".formatted(view.name(), reason));
    }
}
