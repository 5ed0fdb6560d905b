package dev.freshet.catalog;

import static dev.freshet.error.ErrorCode.UNKNOWN_STORAGE;
import static java.util.stream.Collectors.joining;

import dev.freshet.collect.Lists;
import dev.freshet.connector.loader.Connectors;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.SettingGroup;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Expr;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The kinds of table that are installed, and their engines. */
public final class TableKinds {
    /** A kind that no connector provides. */
    private record Plain(String name, Rows rows) implements TableKind {
        @Override
        public List<Engine> engines() {
            return TableEngine.Family.enginesOf(this);
        }

        @Override
        public SettingGroup settings() {
            return ObjectSettings.TABLE;
        }
    }

    private static final List<TableKind> ALL =
            Lists.concat(List.of(new Plain("local", TableKind.Rows.LOCAL)), Connectors.all(TableKind.class));
    private static final Map<String, TableKind.Engine> ENGINES = new HashMap<>();

    static {
        engines().forEach(engine -> engine.names().forEach(name -> ENGINES.put(name, engine)));
    }

    private TableKinds() {}

    public static <K extends TableKind> List<K> all(Class<K> type) {
        return ALL.stream().filter(type::isInstance).map(type::cast).toList();
    }

    public static List<TableKind.Engine> engines() {
        return ALL.stream().flatMap(kind -> kind.engines().stream()).toList();
    }

    static Optional<TableKind.Engine> find(String name) {
        return Optional.ofNullable(ENGINES.get(name));
    }

    /** The engine that a new table or a table function names. */
    public static TableKind.Engine engine(Expr.Call clause) {
        return find(clause.name())
                .orElseThrow(
                        () -> new QueryException(
                                UNKNOWN_STORAGE,
                                clause.position(),
                                "Unknown table engine %s. There are %s"
                                                .formatted(
                                                        clause.name(),
                                                        engines().stream()
                                                                .map(TableKind.Engine::name)
                                                                .collect(joining(", ")))
                                        + (ALL.size() > 1
                                                ? ""
                                                : ". No connector is installed, such as dev.freshet:freshet-iceberg or freshet-kafka")));
    }

    /** A stored table whose connector is not installed counts as remote. It stays in the catalog, and fails when it is used. */
    public static TableKind ofEngine(String name) {
        return find(name).map(TableKind.Engine::kind).orElseGet(() -> new Plain(name, TableKind.Rows.REMOTE));
    }

    /** The engine that a table function of this name, in any case, stands for. */
    public static Optional<TableKind.Engine> function(String name) {
        return engines().stream()
                .filter(engine -> engine.isFunction() && engine.names().stream().anyMatch(name::equalsIgnoreCase))
                .findFirst();
    }
}
