package dev.freshet.stream;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.State;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.StreamOffset;
import dev.freshet.catalog.TableVersion;
import dev.freshet.context.Setting;
import dev.freshet.error.QueryException;
import dev.freshet.incremental.Change;
import dev.freshet.incremental.ChangeRules;
import dev.freshet.incremental.Pending;
import dev.freshet.incremental.RowIdentities;
import dev.freshet.plan.LiftSorts;
import dev.freshet.plan.Plan;
import dev.freshet.plan.PruneColumns;
import dev.freshet.view.managed.CompiledView;
import dev.freshet.view.managed.Lag;
import dev.freshet.view.managed.StageStores;
import dev.freshet.view.managed.ViewReader;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * A managed view's changes since an offset, which is a version of its storage. A read adds the pending change, and a
 * consumer refreshes the view first, so the stream follows the view's query however far the storage lags.
 *
 * @param storedOnly leaves out the pending change, as only a stored version can be acknowledged later
 */
record ManagedViewSource(StreamDefinition stream, CompiledView view, State state, ViewReader reader, boolean storedOnly)
        implements StreamSource {
    ManagedViewSource {
        if (!StageStores.of(view.view()).keepsRemovedRows()) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    "A stream cannot follow %s: a view with executor = '%s' keeps no removed rows"
                            .formatted(
                                    view.view().name(),
                                    Setting.shown(view.view().executor())));
        }
        if (view.usesClock()) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "A stream cannot follow %s, whose rows also change with the clock"
                            .formatted(view.view().name()));
        }
        if (stream.appendOnly() && view.knowsRowsByPlace(state.schema())) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "An append-only stream cannot follow %s, whose rows would come again whenever the files of a remote table are rewritten. Use APPEND_ONLY = false"
                            .formatted(view.view().name()));
        }
        if (stream.appendOnly() && view.knowsRowsThatFold(state.schema())) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "An append-only stream cannot follow %s, as it would miss the rows that a merge of its table folds into older ones. Follow the table, or use APPEND_ONLY = false"
                            .formatted(view.view().name()));
        }
    }

    @Override
    public StreamOffset end() {
        if (!storedOnly && Lag.of(view, state).needsRefresh()) {
            throw new IllegalStateException(view.view().name() + " must be refreshed before an offset is taken");
        }
        return new StreamOffset(new TreeMap<>(Map.of(view.id(), state.version(view.id()))));
    }

    @Override
    public Optional<String> staleness(StreamOffset offset) {
        QualifiedName name = view.view().name();
        TableVersion from = offset.versions().get(view.id());
        if (from == null) {
            return Optional.of("another view has taken the name " + name);
        }
        return Lag.of(view, state).checkpoint() == null
                        || from.version() < state.version(view.id()).historyFrom()
                ? Optional.of("the history of %s was cut, as by a swapped table, a retyped column or change_retention"
                        .formatted(name))
                : Optional.empty();
    }

    @Override
    public ChangedRows since(StreamOffset offset) {
        ChangedRows rows = offset.carried() == null
                ? ofStages(offset)
                : new CarriedChanges(stream, view.staged().result().columns()).followedBy(offset, ofStages(offset));
        return stream.appendOnly() ? rows.onlyNew() : rows;
    }

    /** The changes since the offset's version, without those that were carried over to it. */
    ChangedRows ofStages(StreamOffset offset) {
        TableVersion from = requireNonNull(offset.versions().get(view.id()));
        return rows(scan -> (storedOnly
                        ? Pending.none(view.staged().find(scan.table()).orElseThrow())
                        : reader.pending(view, scan).orElseThrow())
                .since(scan, from, state.version(view.id())));
    }

    /** All the stored rows, as added or else as removed. */
    ChangedRows all(boolean asAdded) {
        return ViewRows.all(view.view(), result(), new RowIdentities(view.staged()::find), asAdded);
    }

    private ChangedRows rows(Function<Plan.Scan, Change> stages) {
        return ViewRows.of(
                view.view(),
                result(),
                new RowIdentities(view.staged()::find),
                new ChangeRules(stages, reader.evaluator()));
    }

    private Plan result() {
        return LiftSorts.dropped(PruneColumns.copy(view.staged().result()));
    }
}
