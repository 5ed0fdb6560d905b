package dev.freshet.stream;

import static dev.freshet.error.ErrorCode.HAVE_DEPENDENT_OBJECTS;
import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.State;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.StreamOffset;
import dev.freshet.collect.Lists;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Write;
import dev.freshet.type.Quoting;
import dev.freshet.view.managed.CompiledView;
import dev.freshet.view.managed.ViewReader;
import java.util.List;
import java.util.Objects;

/** Takes a stream over to its view's changed query, so that it gives the net change from the old rows to the new ones. */
public final class StreamTransfer {
    private final Write write;
    private final StreamDefinition stream;
    private final StreamOffset offset;
    private final CarriedChanges old;
    private final Plan pending;
    private final Plan vanishing;
    private final long lastVersion;

    /** Sets the old rows aside, so this must come before the stages are rewritten. The state is the one in which the view had its old query. */
    public StreamTransfer(Write write, StreamDefinition stream, CompiledView before, State state, CompiledView after) {
        requireSameTypes(stream, before, after);
        this.write = write;
        this.stream = stream;
        this.offset = state.offset(stream.id());
        this.old = new CarriedChanges(stream, before.staged().result().columns());
        this.lastVersion = state.version(before.id()).version();
        ManagedViewSource source = stored(before, state);
        Transaction transaction = write.transaction();
        this.pending = transaction.materialize(
                Plans.union(old.pending(offset), old.signed(source.ofStages(offset), lastVersion)));
        this.vanishing = transaction.materialize(old.signed(source.all(false), lastVersion + 1));
    }

    /** A reader could not tell the values of the old type from those of the new one. */
    private static void requireSameTypes(StreamDefinition stream, CompiledView before, CompiledView after) {
        for (Column old : before.staged().result().columns()) {
            for (Column column : after.staged().result().columns()) {
                if (column.name().equals(old.name())
                        && !column.type().plain().equals(old.type().plain())) {
                    throw new QueryException(
                            HAVE_DEPENDENT_OBJECTS,
                            "This would break the stream %s: the column %s would change from %s to %s. Cast it, or give it another name"
                                    .formatted(
                                            stream.name(), Quoting.backQuoted(old.name()), old.type(), column.type()));
                }
            }
        }
    }

    private ManagedViewSource stored(CompiledView view, State state) {
        try {
            return new ManagedViewSource(
                    stream, view, state, new ViewReader(write, write.clock().instant()), true);
        } catch (QueryException refusal) {
            throw new QueryException(
                    HAVE_DEPENDENT_OBJECTS,
                    "This would break the stream %s: %s".formatted(stream.name(), refusal.reason()));
        }
    }

    /** To be called once the stages are those of the new query, and the view has its next version. */
    public void finish(CompiledView after) {
        write.requireLocked(stream);
        ManagedViewSource source = stored(after, write.state());
        long version = write.state().version(after.id()).version();
        if (version != lastVersion + 1) {
            throw new IllegalStateException(after.view().name() + " must take one version for its new query");
        }
        CarriedChanges next = new CarriedChanges(stream, after.staged().result().columns());
        next.store(
                write,
                List.of(
                        next.adapted(old, pending),
                        next.adapted(old, vanishing),
                        next.signed(source.all(true), version)));
        List<Long> earlier = Objects.requireNonNullElse(
                offset.carried(),
                List.of(requireNonNull(offset.versions().get(after.id())).version()));
        StreamOffset moved = source.end()
                .carrying(Lists.concat(earlier, List.of(lastVersion, version)).stream()
                        .distinct()
                        .toList());
        write.change(state -> state.withOffset(stream.id(), moved));
    }
}
