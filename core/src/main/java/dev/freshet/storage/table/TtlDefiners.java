package dev.freshet.storage.table;

import dev.freshet.access.Authority;
import dev.freshet.access.Definer;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.storage.commit.StoredForms;
import dev.freshet.storage.commit.Write;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Whose rights the subqueries of a table's TTL have in the background: those of whoever last defined the table. */
public final class TtlDefiners {
    private static final String MARK = "ttl_definer";

    private TtlDefiners() {}

    /** Stores the definer of the table's TTL. It is null if the TTL reads no other table. */
    public static void set(Write write, TableDefinition table, @Nullable Definer definer) {
        String text = definer == null ? null : StoredForms.write(definer);
        write.change(state -> state.withMark(table.id(), MARK, text));
    }

    /** Those of a table's marks that belong to its definition and not to its rows. */
    public static Map<String, String> among(Map<String, String> marks) {
        return marks.containsKey(MARK) ? Map.of(MARK, marks.get(MARK)) : Map.of();
    }

    public static Optional<Definer> find(State state, long tableId) {
        return Optional.ofNullable(state.marks(tableId).get(MARK)).map(text -> StoredForms.read(text, Definer.class));
    }

    public static Authority authority(State state, TableDefinition table) {
        Authority background = Authority.background(state.accounts());
        return find(state, table.id()).map(background::inside).orElse(background);
    }
}
