package dev.freshet.catalog.mirror;

import static java.util.Objects.requireNonNull;

import dev.freshet.collect.Maps;
import dev.freshet.error.Position;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Statement;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A database that follows one on another server. Its place in the source's log changes with each commit, and so is kept among the
 * marks of its id. The components' names are the stored format.
 *
 * @param label is part of the name of all that the mirror creates on its source
 */
public record Mirror(
        long id,
        String name,
        String engine,
        SourceAddress address,
        Map<String, String> settings,
        String label,
        Map<String, MirroredTable> tables) {
    public Mirror {
        settings = Collections.unmodifiableMap(new TreeMap<>(settings));
        tables = Collections.unmodifiableMap(new TreeMap<>(tables));
    }

    public MirroredTable table(String table) {
        return requireNonNull(tables.get(table), table);
    }

    /** The names of the tables that take the source's changes. */
    public List<String> followed() {
        return tables.keySet().stream()
                .filter(table -> table(table).takesChanges())
                .toList();
    }

    /** Null takes the table out. */
    public Mirror with(String table, @Nullable MirroredTable status) {
        return new Mirror(id, name, engine, address, settings, label, Maps.with(tables, table, status));
    }

    public Mirror with(SourceAddress otherAddress, Map<String, String> otherSettings) {
        return new Mirror(id, name, engine, otherAddress, otherSettings, label, tables);
    }

    public Statement.CreateMirror syntax() {
        List<Expr> arguments = Stream.of(address.server(), address.database(), address.user(), address.password())
                .<Expr>map(text -> new Expr.Literal(text, text, Position.NONE))
                .toList();
        return new Statement.CreateMirror(name, false, new Expr.Call(engine, arguments, Position.NONE), settings);
    }
}
