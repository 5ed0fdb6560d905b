package dev.freshet.storage.table;

import dev.freshet.access.RowPolicy;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.storage.commit.Write;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Keeps dropped objects for UNDROP. Their DuckDB tables stay as they are, and their ids are their locks as before. */
public final class DroppedTables {
    private static final Pattern OWNED = Pattern.compile("[tv](\\d+)(_.*)?");

    private DroppedTables() {}

    /** The id of the object that a DuckDB table belongs to, or 0 for a table of the database's own. */
    public static long ownerOf(String table) {
        Matcher name = OWNED.matcher(table);
        return name.matches() ? Long.parseLong(name.group(1)) : 0;
    }

    public static List<Definition> parts(Collection<State.Dropped> dropped) {
        return dropped.stream().flatMap(each -> each.parts().stream()).toList();
    }

    /** Takes an object and the table that it owns out of the schema. */
    public static void keep(Write write, List<Definition> parts, Duration time, long userId) {
        parts.forEach(write::requireLocked);
        long now = write.now();
        write.change(state -> {
            State.Dropped dropped = new State.Dropped(
                    parts,
                    parts.stream().collect(Collectors.toMap(Definition::id, each -> state.progress(each.id()))),
                    now,
                    time.toMillis(),
                    userId,
                    policies(state, parts));
            State next = state.withDropped(dropped.object().id(), dropped);
            for (Definition part : parts) {
                next = next.without(part);
            }
            return next;
        });
    }

    /** The titles of the row policies on any of the objects. */
    public static List<String> policies(State state, List<Definition> objects) {
        return state.accounts().policies().values().stream()
                .filter(policy -> policy.condition() != null
                        && objects.stream()
                                .anyMatch(each ->
                                        policy.place().contains(each.name().place())))
                .map(RowPolicy::title)
                .sorted()
                .toList();
    }

    /** Deletes for good those of the objects that are still dropped. The write must have locked their parts. */
    public static void purge(Write write, Collection<State.Dropped> candidates) {
        List<State.Dropped> due = candidates.stream()
                .filter(write.state().dropped()::containsValue)
                .toList();
        Set<Long> ids = parts(due).stream().map(Definition::id).collect(Collectors.toSet());
        Transaction transaction = write.transaction();
        transaction.tables(null).stream()
                .filter(table -> ids.contains(ownerOf(table)))
                .forEach(transaction::dropTable);
        for (Definition part : parts(due)) {
            if (part instanceof TableDefinition table) {
                new DeduplicationLog(write, table).clear();
            }
        }
        due.forEach(
                each -> write.change(state -> state.withDropped(each.object().id(), null)));
    }
}
