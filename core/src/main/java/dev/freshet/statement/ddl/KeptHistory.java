package dev.freshet.statement.ddl;

import static dev.freshet.error.ErrorCode.ABORTED;
import static dev.freshet.error.ErrorCode.HAVE_DEPENDENT_OBJECTS;
import static java.util.Objects.requireNonNull;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.expired.FoldChange;
import dev.freshet.analyze.expired.KeptQuery;
import dev.freshet.analyze.expired.KeptTable;
import dev.freshet.analyze.expired.KeptViewAnalyzer;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.DictionaryView;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.error.QueryException;
import dev.freshet.function.Environment;
import dev.freshet.plan.Plan;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.ExpiredRows;
import dev.freshet.storage.table.TableWriter;
import dev.freshet.type.Quoting;
import dev.freshet.view.managed.VersionedSources;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Keeps the table of a view's expired rows in line with the definitions, and refuses what would lose those rows or change their meaning. */
public record KeptHistory(Write write) {
    /** The mark of a view that tells what its expired rows were folded for. */
    private static final String MEANING = "foldedFor";

    /** What DDL on the name must lock beside its own object. */
    public static List<Definition> locks(Schema schema, QualifiedName name) {
        return DropHandler.withInnerTables(schema, keepersAbove(schema, name));
    }

    static List<ManagedView> keepersAbove(Schema schema, QualifiedName name) {
        return schema.managedViewsOn(name).stream()
                .filter(ManagedView::keepsExpiredRows)
                .toList();
    }

    /** The tables whose TTL takes rows away from what the definition reads. A view that keeps its expired rows loses none. */
    static List<TableDefinition> expiringUnder(Schema schema, Definition reader) {
        List<Definition> found = new ArrayList<>(List.of(reader));
        for (int i = 0; i < found.size(); i++) {
            if (i == 0 || !(found.get(i) instanceof ManagedView view && view.keepsExpiredRows())) {
                schema.readBy(found.get(i)).stream()
                        .flatMap(name -> schema.find(name).stream())
                        .filter(each -> !found.contains(each))
                        .forEach(found::add);
            }
        }
        return found.stream()
                .flatMap(each -> each instanceof TableDefinition table && table.expiresRows()
                        ? Stream.of(table)
                        : Stream.empty())
                .toList();
    }

    /** Fails if the view has the only trace of some rows. The action is what would lose them. */
    public void requireNone(Definition definition, String action) {
        if (definition instanceof ManagedView view && hasHistory(view)) {
            throw refusal(view, action + " would lose them");
        }
    }

    public boolean hasHistory(ManagedView view) {
        return tableOf(view)
                .filter(kept -> write.state().version(kept.id()).rows() > 0)
                .isPresent();
    }

    private Optional<TableDefinition> tableOf(ManagedView view) {
        return view.innerTable().flatMap(name -> write.schema().find(name, TableDefinition.class));
    }

    private static QueryException refusal(ManagedView view, String reason) {
        return new QueryException(
                HAVE_DEPENDENT_OBJECTS,
                "View %1$s keeps expired rows, and %2$s. To give them up, run ALTER MATERIALIZED VIEW %1$s DELETE EXPIRED WHERE true"
                        .formatted(view.name(), reason));
    }

    /** Gives a view that the write has just defined or changed the table that it needs, and returns the view as it is then stored. */
    public ManagedView arrange(Schema before, ManagedView view) {
        // A view that has come back has its history already, and a new one has none.
        boolean isKnown = before.find(view.id()).isPresent();
        ManagedView old = isKnown ? (ManagedView) before.find(view.id()).orElseThrow() : view;
        if (!view.keepsExpiredRows()) {
            requireNone(old, "switching keep_expired_rows off");
            tableOf(old).ifPresent(kept -> DropHandler.remove(write, kept));
            return stored(view, List.of());
        }
        Analyzer analyzer = VersionedSources.analyzer(write);
        KeptViewAnalyzer analysis = analyzer.kept(view);
        List<TableDefinition> tables = checkedTables(view, analysis);
        boolean hasHistory = hasHistory(view);
        List<Long> folded = tables.stream()
                .filter(table ->
                        table.expiresRows() || (hasHistory && old.foldedTables().contains(table.id())))
                .map(TableDefinition::id)
                .toList();
        if (folded.isEmpty()) {
            folded = likelyToExpire(analysis, tables);
        }
        KeptTable layout = analysis.folding(folded).layout();
        TableDefinition kept = tableOf(view).orElse(null);
        ExpiredRows rows = new ExpiredRows(write, analyzer);
        if (kept == null) {
            TableDefinition created =
                    layout.definition(write.newId(), view.innerTable().orElseThrow(), write::newId);
            TableWriter.create(write, created);
            write.change(state -> state.with(created));
        } else if (hasHistory) {
            KeptTable earlier = new Analyzer(
                            isKnown ? before : write.schema(), Environment.INTERNAL, new VersionedSources(write))
                    .kept(old)
                    .query()
                    .layout();
            if (!earlier.meaning().equals(layout.meaning())) {
                try {
                    rows.rearrange(
                            kept,
                            layout,
                            FoldChange.between(
                                    earlier, kept, layout, old.query().equals(view.query())));
                } catch (FoldChange.Impossible impossible) {
                    throw refusal(view, String.valueOf(impossible.getMessage()));
                }
            }
        } else if (!layout.isThatOf(kept)) {
            rows.rearrange(kept, layout, Map.of());
        }
        write.change(state -> state.withMark(view.id(), MEANING, layout.digest()));
        return stored(view, folded);
    }

    /** Whether a view that has just come back folds rows in another way than it did when it was dropped. */
    boolean foldsOtherwise(State.Dropped dropped) {
        long id = dropped.object().id();
        String earlier = requireNonNull(dropped.progress().get(id)).marks().get(MEANING);
        return earlier != null
                && dropped.object() instanceof ManagedView view
                && hasHistory(view)
                && !earlier.equals(write.state().marks(id).get(MEANING));
    }

    /**
     * Readies a view that has come back from a backup or a DROP. Its tables may be others of the same names, so they are told by the
     * layout of its history.
     */
    ManagedView adopt(ManagedView view) {
        TableDefinition kept = tableOf(view).orElse(null);
        if (kept == null) {
            return view;
        }
        KeptViewAnalyzer analysis = VersionedSources.analyzer(write).kept(view);
        List<TableDefinition> tables = checkedTables(view, analysis);
        List<Long> expiring = tables.stream()
                .filter(TableDefinition::expiresRows)
                .map(TableDefinition::id)
                .toList();
        List<Long> folded = Stream.concat(
                        Stream.of(view.foldedTables(), expiring),
                        tables.stream().map(table -> List.of(table.id())))
                .filter(candidate -> hasLayout(analysis, candidate, kept))
                .findFirst()
                .orElseGet(List::of);
        if (hasHistory(view) && !hasLayout(analysis, folded, kept)) {
            throw new QueryException(
                    HAVE_DEPENDENT_OBJECTS,
                    "Its expired rows were kept for other tables, or other types, than it would read now");
        }
        ManagedView adopted = stored(view, folded);
        return arrange(write.schema(), adopted);
    }

    private static boolean hasLayout(KeptViewAnalyzer analysis, List<Long> folded, TableDefinition kept) {
        try {
            return analysis.folding(folded).layout().isThatOf(kept);
        } catch (QueryException refusal) {
            return false;
        }
    }

    private ManagedView stored(ManagedView view, List<Long> folded) {
        ManagedView result = view.folding(folded);
        if (!result.equals(view)) {
            write.change(state -> state.with(result));
        }
        return result;
    }

    /** While no table has a TTL, the first that can be folded is. So a query that could never be kept is refused at once, and history can be imported. */
    private List<Long> likelyToExpire(KeptViewAnalyzer analysis, List<TableDefinition> tables) {
        List<QueryException> refusals = new ArrayList<>();
        // A mirrored table takes no TTL, and its columns change without DDL here.
        for (TableDefinition table : tables.stream()
                .filter(each -> write.state().mirror(each.name().database()).isEmpty())
                .toList()) {
            try {
                analysis.folding(List.of(table.id()));
                return List.of(table.id());
            } catch (QueryException refusal) {
                refusals.add(refusal);
            }
        }
        if (!refusals.isEmpty()) {
            throw refusals.get(0);
        }
        return List.of();
    }

    /** The local tables that the view reads itself. It fails if rows or values could expire without being folded. */
    private List<TableDefinition> checkedTables(ManagedView view, KeptViewAnalyzer analysis) {
        Schema schema = write.schema();

        for (Definition below : schema.under(view)) {
            if (below.engine().equals(TableEngine.MERGE)) {
                throw KeptQuery.refusal(
                        view.name(),
                        "the tables behind %s can change at any time. Name them in a UNION ALL"
                                .formatted(below.name()));
            }
            if (below instanceof ManagedView inner && !inner.keepsExpiredRows()) {
                expiringUnder(schema, inner).stream().findFirst().ifPresent(table -> {
                    throw KeptQuery.refusal(
                            view.name(),
                            "it reads %1$s through %2$s, which forgets them. Give %2$s keep_expired_rows, or make it a plain view"
                                    .formatted(table.name(), inner.name()));
                });
            }
        }
        Set<TableDefinition> tables = new LinkedHashSet<>();
        for (Plan.Scan scan : analysis.scans()) {
            if (schema.find(scan.tableId()).orElse(null) instanceof TableDefinition table
                    && !table.isExternal()
                    && !DictionaryView.isInnerTable(table.name())) {
                requireOnlyDeletes(view, table, scan);
                tables.add(table);
            }
        }
        // The tables are not locked, and one of them may be getting a TTL.
        write.require(state -> {
            if (!tables.stream().allMatch(state.schema()::holds)) {
                throw new QueryException(
                        ABORTED,
                        "A table of %s was changed by another statement meanwhile. Try again".formatted(view.name()));
            }
        });
        return List.copyOf(tables);
    }

    private static void requireOnlyDeletes(ManagedView view, TableDefinition table, Plan.Scan scan) {
        if (table.layout().ttl().stream().anyMatch(ttl -> !ttl.groupBy().isEmpty())) {
            throw KeptQuery.refusal(
                    view.name(),
                    "the TTL of %s has a GROUP BY, which changes rows. Use a TTL that deletes them"
                            .formatted(table.name()));
        }
        for (ColumnDefinition column : table.storedColumns()) {
            if (column.declaration().ttl() != null && scan.stored().containsValue(column.storedName())) {
                throw KeptQuery.refusal(
                        view.name(),
                        "it uses the column %s of %s, whose own TTL changes its values. Use a TTL that deletes rows"
                                .formatted(Quoting.backQuoted(column.name()), table.name()));
            }
        }
    }
}
