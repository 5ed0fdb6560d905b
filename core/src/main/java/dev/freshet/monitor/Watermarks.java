package dev.freshet.monitor;

import static java.util.Objects.requireNonNull;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.Sources;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TargetView;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.context.Cancellation;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.function.Accumulator;
import dev.freshet.function.Environment;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Store;
import dev.freshet.view.managed.VersionedSources;
import dev.freshet.view.managed.ViewCompiler;
import dev.freshet.view.managed.ViewRead;
import dev.freshet.view.managed.ViewReader;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The greatest value of each view's watermark_column in what it has stored, read again only when that has changed. */
final class Watermarks {
    private record Known(ViewDefinition view, long version, ViewHealth.@Nullable Watermark watermark) {}

    private final Store store;
    private final ViewCompiler compiler;
    private final Map<Long, Known> known = new HashMap<>();

    Watermarks(Store store, ViewCompiler compiler) {
        this.store = store;
        this.compiler = compiler;
    }

    void retain(Set<Long> ids) {
        known.keySet().retainAll(ids);
    }

    ViewHealth.@Nullable Watermark of(ViewDefinition view, String column, State state, long now) {
        long version = view instanceof TargetView writer
                ? state.schema()
                        .find(writer.target())
                        .map(target -> state.version(target.id()).version())
                        .orElse(0L)
                : state.version(view.id()).version();
        Known last = known.get(view.id());
        if (last == null || last.version != version || !last.view.equals(view)) {
            ViewHealth.Watermark read = read(view, column, now);
            boolean stands = read != null
                    && last != null
                    && last.watermark != null
                    && last.watermark.text().equals(read.text());
            last = new Known(view, version, stands ? requireNonNull(last).watermark : read);
            known.put(view.id(), last);
        }
        return last.watermark;
    }

    /** A view that cannot be read has no watermark. Its failures show elsewhere. */
    private ViewHealth.@Nullable Watermark read(ViewDefinition view, String name, long now) {
        try (Snapshot snapshot = store.read(new Cancellation())) {
            ViewReader reader = new ViewReader(snapshot, store.clock().instant());
            Sources sources = new VersionedSources(
                    snapshot,
                    managed -> reader.plan(ViewRead.choose(
                            compiler.compile(managed, snapshot), snapshot.state(), QuerySettings.ReadMode.STORED)));
            Plan rows = new Analyzer(snapshot.schema(), Environment.INTERNAL, sources).relation(view.name());
            Column column = rows.columns().stream()
                    .filter(each -> each.name().equals(name))
                    .findFirst()
                    .orElse(null);
            Object value = column == null
                    ? null
                    : snapshot.transaction().aggregate(rows, AggregateCall.of(Accumulator::max, column));
            if (column == null || value == null) {
                return null;
            }
            // A day's data is recent until that day is over.
            Instant time = value instanceof LocalDate day
                    ? day.plusDays(1).atStartOfDay().toInstant(ZoneOffset.UTC)
                    : value instanceof Instant instant ? instant : null;
            return new ViewHealth.Watermark(
                    String.valueOf(snapshot.transaction()
                            .evaluate(Expressions.call("toString", new Expression.Literal(column.type(), value)))),
                    time,
                    now);
        } catch (QueryException unreadable) {
            return null;
        }
    }
}
