package dev.freshet.catalog;

import dev.freshet.context.SettingGroup;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.type.Field;
import java.util.List;

/**
 * A family of table engines whose rows live in the same place. The local kind is built in. Any other comes from a connector,
 * implements one of the interfaces in {@code connector}, and is registered in {@code META-INF/services/dev.freshet.catalog.TableKind}.
 */
public interface TableKind {
    enum Rows {
        /** DuckDB stores them, and they change through Freshet alone. */
        LOCAL,
        /** Another system stores them, and others may change them there. */
        REMOTE,
        /** They pass from another system to the table's triggered views, and the table keeps none. */
        QUEUE
    }

    /**
     * One engine of a kind.
     *
     * @param names are its own name and then its aliases
     * @param privileges are needed to point a table or a table function at the other system
     * @param isFunction says that its names are also table functions
     */
    record Engine(
            TableKind kind,
            List<String> names,
            int minArguments,
            int maxArguments,
            List<Privilege> privileges,
            boolean isFunction) {
        public String name() {
            return names.get(0);
        }
    }

    /** What messages call it, as in "the Kafka table". */
    String name();

    Rows rows();

    List<Engine> engines();

    /** The settings that its tables take. */
    SettingGroup settings();

    /** The columns that a queue adds to each row, in place of those that track a stored row's history. */
    default List<Field> virtualColumns(TableDefinition table) {
        return List.of();
    }
}
