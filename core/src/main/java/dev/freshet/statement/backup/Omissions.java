package dev.freshet.statement.backup;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TargetView;
import dev.freshet.error.QueryException;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.view.refreshable.IncrementalSource;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds the objects that must not be restored, since they would lose or repeat rows without a word.
 *
 * @param saved is the backup's schema, and {@code present} the server's
 * @param fresh are the names, in the backup, of the objects that the server lacks and of the tables that they own
 */
record Omissions(Schema saved, Schema present, Renaming names, Set<QualifiedName> fresh) {
    /** Why the object cannot be restored, if it cannot. */
    Optional<String> reason(Definition object) {
        if (object instanceof StreamDefinition stream) {
            return stream.onView()
                    ? Optional.of("a stream on a view cannot keep its offset")
                    : unless(
                            fresh.contains(stream.source()),
                            "its offset holds only for a table that is created with it");
        }
        if (object instanceof TableDefinition table && table.isQueue()) {
            return ofQueue(table);
        }
        return object instanceof TargetView view ? ofWriter(view) : Optional.empty();
    }

    private static Optional<String> unless(boolean isSafe, String reason) {
        return isSafe ? Optional.empty() : Optional.of(reason);
    }

    private Optional<String> ofQueue(TableDefinition queue) {
        String layout = SqlText.of(queue.layout());
        if (present.withDetached().stream()
                .anyMatch(each -> each instanceof TableDefinition table
                        && SqlText.of(table.layout()).equals(layout))) {
            return Optional.of("it would take messages from a table that reads the same ones");
        }
        return unless(
                present.triggeredBy(names.of(queue.name())).isEmpty()
                        && saved.cascade(queue).stream().allMatch(table -> fresh.contains(table.name()))
                        && saved.triggeredBy(queue.name()).stream()
                                .allMatch(view -> fresh.contains(view.name()) && fresh.contains(view.target())),
                "its offsets hold only for views and targets that are created with it");
    }

    private Optional<String> ofWriter(TargetView view) {
        QualifiedName target = names.of(view.target());
        if (saved.writesRemote(view)
                || present.find(target, TableDefinition.class)
                        .filter(TableDefinition::isRemote)
                        .isPresent()) {
            return Optional.of("it would be a second writer of a table in another system");
        }
        if (view instanceof RefreshableView scheduled && scheduled.appendsIncrementally()) {
            return unless(
                    fresh.contains(view.target())
                            && incrementalSource(scheduled, saved)
                                    .filter(fresh::contains)
                                    .isPresent(),
                    "its cursor holds only for a source and a target that are created with it");
        }
        if (fresh.contains(view.target()) && !passesRowsOut(view.target())) {
            return Optional.empty();
        }
        Set<QualifiedName> sources = view.sources().stream().map(names::of).collect(Collectors.toSet());
        boolean isCopy = names.changes(view.name()) && !names.changes(view.target());
        boolean hasRival = present.withDetached().stream()
                .anyMatch(each -> each instanceof TargetView other
                        && other.target().equals(target)
                        && (other.name().table().equals(view.name().table())
                                || !Collections.disjoint(other.sources(), sources)
                                || replaces(view)
                                || replaces(other)));
        return unless(
                !isCopy && !hasRival && !(names.changes(view.name()) && passesRowsOut(view.target())),
                "it would write to " + target + " beside the view that it is a copy of, or another like it");
    }

    /** Whether the name is that of a Distributed table whose local one keeps its name, and is not restored. */
    private boolean passesRowsOut(QualifiedName target) {
        return saved.find(target, TableDefinition.class)
                .flatMap(TableDefinition::forwardsTo)
                .filter(local -> !fresh.contains(local) && !names.changes(local))
                .isPresent();
    }

    static boolean replaces(Definition view) {
        return view instanceof RefreshableView scheduled && scheduled.replaces();
    }

    static Optional<QualifiedName> incrementalSource(RefreshableView view, Schema schema) {
        try {
            return Optional.of(IncrementalSource.of(view, schema).name());
        } catch (QueryException missing) {
            return Optional.empty();
        }
    }
}
