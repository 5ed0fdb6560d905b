package dev.freshet.catalog;

import static dev.freshet.error.ErrorCode.ABORTED;
import static dev.freshet.error.ErrorCode.MEMORY_LIMIT_EXCEEDED;
import static dev.freshet.error.ErrorCode.NOT_ENOUGH_SPACE;

import dev.freshet.access.Authority;
import dev.freshet.error.QueryException;
import java.util.Set;
import java.util.stream.Stream;

/** An error can quote the value that caused it, and under a view that may be one which the view's reader is not to see. */
public final class ViewErrors {
    /** Finds a message's text, between its number and its code's name, which is the first group. */
    public static final String TEXT = "(?s)DB::Exception: .*\\. \\((\\w+)\\)";

    public static final String HIDDEN =
            "The text of this error is shown only to users who may read all that the view reads";

    private ViewErrors() {}

    /** Whether the user may read all that a run of the view does, the queries of the triggered views that it fires included. */
    public static boolean areShownTo(Authority user, Schema schema, ViewDefinition view) {
        if (user.hasAll()) {
            return true;
        }
        Stream<TriggeredView> fired = view instanceof TargetView writer
                        && schema.find(writer.target()).orElse(null) instanceof TableDefinition target
                ? schema.cascade(target).stream().flatMap(table -> schema.triggeredBy(table.name()).stream())
                : Stream.empty();
        return Stream.concat(Stream.of(view), fired).allMatch(each -> readsAll(user, schema, each, Set.of()));
    }

    /** Whether the user may read all that the view's query does, but for tables whose rows the user has given. */
    public static boolean readsAll(Authority user, Schema schema, ViewDefinition view, Set<QualifiedName> given) {
        return user.hasAll()
                || schema.underQuery(view).stream()
                        .skip(1)
                        .allMatch(each -> each.hasKnownSources()
                                && (given.contains(each.name())
                                        || each.name().table().startsWith(ViewDefinition.INNER_PREFIX)
                                        || user.seesAllOf(each.name().place())));
    }

    /** A failure that has no cause comes from analysis or from a limit, and has seen no row. Nor has a lack of resources. */
    public static QueryException withoutValues(QueryException failure, QualifiedName view) {
        return Set.of(MEMORY_LIMIT_EXCEEDED, NOT_ENOUGH_SPACE, ABORTED).contains(failure.code())
                        || failure.getCause() == null
                ? failure
                : new QueryException(
                        failure.code(), "The statement failed, perhaps in the view %s. %s".formatted(view, HIDDEN));
    }
}
