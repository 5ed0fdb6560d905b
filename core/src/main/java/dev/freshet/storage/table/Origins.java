package dev.freshet.storage.table;

import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.storage.commit.StoredForms;
import dev.freshet.storage.commit.Write;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Knows of a table whether all its rows came through triggered views, and from which sources. Only then can they be made again. */
public final class Origins {
    /** Absent for the rows of a database from before origins were kept. */
    private static final String MARK = "filled_from";

    private static final String DIRECT = "direct";

    private record Sources(SortedSet<QualifiedName> names) {}

    private Origins() {}

    public static void noteDirect(Write write, TableDefinition table) {
        write.change(state -> state.withMark(table.id(), MARK, DIRECT));
    }

    /** Notes that a view on the source has added rows to the table. */
    public static void noteTriggered(Write write, TableDefinition table, QualifiedName source, boolean wasEmpty) {
        Optional<SortedSet<QualifiedName>> known =
                wasEmpty ? Optional.of(new TreeSet<>()) : sources(write.state(), table);
        if (known.isPresent() && known.get().add(source)) {
            String text = StoredForms.write(new Sources(known.get()));
            write.change(state -> state.withMark(table.id(), MARK, text));
        }
    }

    private static Optional<SortedSet<QualifiedName>> sources(State state, TableDefinition table) {
        return Optional.ofNullable(state.marks(table.id()).get(MARK))
                .filter(text -> !text.equals(DIRECT))
                .map(text -> StoredForms.read(text, Sources.class).names());
    }

    /** Gives the sources that are on record for the table their new names. */
    public static State renamed(State state, long tableId, UnaryOperator<QualifiedName> names) {
        String text = state.marks(tableId).getOrDefault(MARK, DIRECT);
        if (text.equals(DIRECT)) {
            return state;
        }
        SortedSet<QualifiedName> renamed = StoredForms.read(text, Sources.class).names().stream()
                .map(names)
                .collect(Collectors.toCollection(TreeSet::new));
        return state.withMark(tableId, MARK, StoredForms.write(new Sources(renamed)));
    }

    public static boolean areKnown(State state, TableDefinition table) {
        return state.marks(table.id()).containsKey(MARK);
    }

    public static boolean areAmong(State state, TableDefinition table, Set<QualifiedName> sources) {
        return state.version(table.id()).rows() == 0
                || sources(state, table).filter(sources::containsAll).isPresent();
    }
}
