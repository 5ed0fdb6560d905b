package dev.freshet.catalog;

import dev.freshet.context.ObjectSettings;
import dev.freshet.context.SettingGroup;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/** The kinds of table that are installed, and their engines. */
public final class TableKinds {
    private static final TableKind LOCAL = new TableKind() {
        @Override
        public String name() {
            return "local";
        }

        @Override
        public Rows rows() {
            return Rows.LOCAL;
        }

        @Override
        public List<Engine> engines() {
            return TableEngine.Family.enginesOf(this);
        }

        @Override
        public SettingGroup settings() {
            return ObjectSettings.TABLE;
        }
    };

    private static final List<TableKind> ALL = Stream.concat(
                    Stream.of(LOCAL),
                    ServiceLoader.load(TableKind.class, TableKind.class.getClassLoader()).stream()
                            .map(ServiceLoader.Provider::get))
            .toList();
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

    public static Optional<TableKind.Engine> engine(String name) {
        return Optional.ofNullable(ENGINES.get(name));
    }

    /** An unknown engine counts as local, and is refused when its clause is read. */
    public static TableKind ofEngine(String name) {
        return engine(name).map(TableKind.Engine::kind).orElse(LOCAL);
    }

    /** The engine that a table function of this name, in any case, stands for. */
    public static Optional<TableKind.Engine> function(String name) {
        return engines().stream()
                .filter(engine -> engine.isFunction() && engine.names().stream().anyMatch(name::equalsIgnoreCase))
                .findFirst();
    }
}
