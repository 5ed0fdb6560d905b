package dev.freshet.analyze.data;

import static dev.freshet.error.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;
import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.mirror.MirrorSettings;
import dev.freshet.catalog.mirror.SourceAddress;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Privilege;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/**
 * A call of {@code postgresql('host:port', database, table, user, password[, schema])} or of {@code mysql(..)}. Further arguments
 * such as {@code ssl_mode = 'require'} are the settings of a mirror.
 *
 * @param engine is the database engine that mirrors such a server
 */
public record SourceCall(String engine, SourceAddress address, String table, Map<String, String> settings) {
    private static final String POSTGRES = "MaterializedPostgreSQL";
    private static final Map<String, String> ENGINES = Map.of("postgresql", POSTGRES, "mysql", "MaterializedMySQL");

    public static boolean isOne(Expr.Call call) {
        return ENGINES.containsKey(call.name().toLowerCase(Locale.ROOT));
    }

    /** The privilege that lets a user point a database or a table function at such a server. */
    public static Privilege privilege(String engine) {
        return engine.equals(POSTGRES) ? Privilege.POSTGRES : Privilege.MYSQL;
    }

    /** The function gives the string that an argument stands for. */
    public static SourceCall of(Expr.Call call, Function<Expr, String> text) {
        String engine = requireNonNull(ENGINES.get(call.name().toLowerCase(Locale.ROOT)));
        List<String> words = new ArrayList<>();
        Map<String, String> settings = new HashMap<>();
        for (Expr argument : call.arguments()) {
            if (argument instanceof Expr.Call named && named.name().equals("equals") && words.size() >= 5) {
                settings.put(
                        text.apply(named.arguments().get(0)),
                        text.apply(named.arguments().get(1)));
            } else {
                words.add(text.apply(argument));
            }
        }
        if (words.size() == 6 && engine.equals(POSTGRES)) {
            settings.put(MirrorSettings.POSTGRES_SCHEMA.name(), words.remove(5));
        }
        if (words.size() != 5) {
            throw new QueryException(
                    NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    call.position(),
                    call.name() + "() takes 'host:port', a database, a table, a user and a password");
        }
        return new SourceCall(
                engine,
                new SourceAddress(words.get(0), words.get(1), words.get(3), words.get(4)),
                words.get(2),
                settings);
    }
}
