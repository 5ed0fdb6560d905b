package dev.freshet.view.dictionary;

import static dev.freshet.error.ErrorCode.UNKNOWN_TABLE;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.dictionary.DictionaryRows;
import dev.freshet.catalog.DictionaryView;
import dev.freshet.catalog.LoadStatus;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.Cancellation;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.function.Environment;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.query.Queries;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.TableWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Makes the inner table of a dictionary equal to its source on another host. Only the rows that differ are written, so the
 * managed views above it have a small change to follow, or none.
 */
public record DictionaryLoader(Queries queries, Cancellation cancellation) {
    /** Loads the rows as a part of the write, which must hold the lock of the inner table. */
    public void load(Write write, DictionaryView view) {
        // The settings of whoever asks for a load must not change how the rows are parsed.
        Environment environment = new Environment(
                QuerySettings.DEFAULTS,
                view.query().database(),
                queries.store().clock().instant());
        long now = queries.lend(environment, cancellation, analyzerOf -> {
            Analyzer analyzer = analyzerOf.apply(write);
            TableDefinition table = write.schema().writable(view.innerTable().orElseThrow());
            Plan fresh = write.transaction().materialize(analyzer.fetched(view));
            Plan added = write.transaction().materialize(except(fresh, DictionaryRows.stored(table)));
            TableWriter writer = new TableWriter(write, table, analyzer);
            writer.removeEqual(except(DictionaryRows.stored(table), fresh));
            writer.append(writer.stamp(added));
            return queries.store().clock().millis();
        });
        write.change(state -> LoadStatus.succeeded(now).storedIn(state, view));
    }

    /** Loads the rows in a commit of its own. A failure leaves the old rows, and is stored before it is thrown. */
    public void reload(DictionaryView view) {
        try (Write write = queries.store()
                .write(
                        schema -> schema.find(view.id()).stream()
                                .flatMap(own -> schema.under(own).stream())
                                .toList(),
                        cancellation)) {
            if (!(write.schema().find(view.id()).orElse(null) instanceof DictionaryView current)) {
                throw new QueryException(UNKNOWN_TABLE, "The dictionary " + view.name() + " was dropped");
            }
            load(write, current);
            write.commit();
        } catch (QueryException failure) {
            if (!cancellation.isDue()) {
                noteFailure(view, failure);
            }
            throw failure;
        }
    }

    private void noteFailure(DictionaryView view, QueryException failure) {
        try (Write write = queries.store().write(schema -> List.of(), cancellation)) {
            noteFailure(write, view, failure);
            write.commit();
        }
    }

    public static void noteFailure(Write write, DictionaryView view, QueryException failure) {
        write.change(state -> state.schema().find(view.id()).isEmpty()
                ? state
                : LoadStatus.of(state, view)
                        .failed(write.now(), String.valueOf(failure.getMessage()))
                        .storedIn(state, view));
    }

    /** No row stands twice in either input, so this is their exact difference. */
    private static Plan except(Plan rows, Plan others) {
        Map<Column, Expression> exact = new LinkedHashMap<>();
        Expressions.exactly(others.columns()).forEach(value -> exact.put(new Column("value", value.type()), value));
        Plan known = Plans.project(others, exact);
        return Plans.matching(Plan.Join.Kind.ANTI, rows, Expressions.exactly(rows.columns()), known, known.columns());
    }
}
