package dev.freshet.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Result;
import dev.freshet.collect.Maps;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Applies what a standard stream gives to a copy of its view, as a consumer would, and checks that each change fits that copy. */
public final class StreamReplica {
    private final Function<String, Result> database;
    private final String stream;
    private final List<Map<String, String>> rows = new ArrayList<>();

    /** The stream must be empty. */
    public StreamReplica(Function<String, Result> database, String stream, String view) {
        this.database = database;
        this.stream = stream;
        rows.addAll(named(database.apply("SELECT * FROM " + view)));
    }

    private static List<Map<String, String>> named(Result result) {
        List<Map<String, String>> named = new ArrayList<>();
        for (List<@Nullable Object> row : result.rows()) {
            named.add(Maps.zip(
                    result.columnNames(), row.stream().map(String::valueOf).toList()));
        }
        return named;
    }

    /** Consumes the stream, and checks that the copy then has the view's rows, in the columns that the view has always had. */
    public void assertFollows(String view, Collection<String> lasting, Supplier<String> story) {
        List<Map<String, String>> changes = named(database.apply(
                "SELECT change$action, * FROM %s WITH CONSUME ORDER BY change$action".formatted(stream)));
        Consumer<Map<String, String>> narrow = row -> row.keySet().retainAll(lasting);
        rows.forEach(narrow);
        for (Map<String, String> change : changes) {
            boolean isInsert = "INSERT".equals(change.get("change$action"));
            narrow.accept(change);
            assertThat(isInsert ? rows.add(change) : rows.remove(change))
                    .as(() -> "the deletion of " + change + " after " + story.get())
                    .isTrue();
        }
        List<Map<String, String>> expected = named(database.apply("SELECT * FROM " + view));
        expected.forEach(narrow);
        assertThat(rows).as(story).containsExactlyInAnyOrderElementsOf(expected);
    }
}
