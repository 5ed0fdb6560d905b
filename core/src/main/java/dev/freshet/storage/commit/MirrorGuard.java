package dev.freshet.storage.commit;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.READONLY;

import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TargetView;
import dev.freshet.catalog.mirror.Mirror;
import dev.freshet.error.QueryException;
import dev.freshet.type.Quoting;

/** Keeps every write but a mirror's own from changing its tables. It looks at what a commit does, so no statement can be overlooked. */
final class MirrorGuard {
    private MirrorGuard() {}

    static void check(State before, State after) {
        boolean sameSchema = before.schema().equals(after.schema());
        if (!sameSchema && !before.mirrors().isEmpty()) {
            requireNoNewWriter(before, after);
        }
        for (Mirror mirror : before.mirrors().values()) {
            if (!after.mirrors().containsKey(mirror.name()) || !after.schema().hasDatabase(mirror.name())) {
                throw new QueryException(
                        READONLY,
                        "The database " + Quoting.identifier(mirror.name()) + " is a mirror, and keeps its name");
            }
            mirror.tables().forEach((name, table) -> {
                long id = table.id();
                if (before.version(id).version() != after.version(id).version()
                        || (!sameSchema
                                && !before.schema()
                                        .find(id)
                                        .equals(after.schema().find(id)))) {
                    throw new QueryException(
                            READONLY,
                            "%s is mirrored, and changes only with its source. DETACH TABLE takes it out of the mirror"
                                    .formatted(new QualifiedName(mirror.name(), name)));
                }
                if (!sameSchema
                        && id != 0
                        && !after.schema()
                                .triggeredBy(new QualifiedName(mirror.name(), name))
                                .isEmpty()) {
                    throw new QueryException(
                            NOT_IMPLEMENTED,
                            "A triggered view would miss the updates and deletions of the mirrored table %s. Use a managed view, which has neither TO nor ENGINE"
                                    .formatted(new QualifiedName(mirror.name(), name)));
                }
            });
        }
    }

    /** Such a view would fail each time that it ran, and a triggered one would take the inserts into its source with it. */
    private static void requireNoNewWriter(State before, State after) {
        for (TargetView view : after.schema().all(TargetView.class)) {
            QualifiedName target = view.target();
            if (before.schema().find(view.id()).isEmpty()
                    && before.mirror(target.database())
                            .map(mirror -> mirror.tables().get(target.table()))
                            .filter(table -> table.id() != 0)
                            .isPresent()) {
                throw new QueryException(READONLY, target + " is mirrored, so no view can write to it");
            }
        }
    }
}
