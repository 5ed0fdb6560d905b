package dev.freshet.context;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.CLUSTER_DOESNT_EXIST;
import static dev.freshet.error.ErrorCode.NO_ELEMENTS_IN_CONFIG;

import dev.freshet.error.QueryException;
import dev.freshet.type.Quoting;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The names under which this server is a cluster of one, and the macros that definitions may use. */
public record Cluster(List<String> names, Map<String, String> macros) {
    private static final Pattern MACRO = Pattern.compile("\\{(\\w+)}");

    public static Cluster of(Settings database) {
        Map<String, String> macros = new TreeMap<>();
        for (String pair : items(database.get(ObjectSettings.MACROS))) {
            int equals = pair.indexOf('=');
            if (equals < 1) {
                throw new QueryException(BAD_ARGUMENTS, "Setting macros takes name=value, not " + Quoting.string(pair));
            }
            macros.put(
                    pair.substring(0, equals).strip(),
                    pair.substring(equals + 1).strip());
        }
        return new Cluster(items(database.get(ObjectSettings.CLUSTERS)), Collections.unmodifiableMap(macros));
    }

    private static List<String> items(String list) {
        return Pattern.compile(",")
                .splitAsStream(list)
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .toList();
    }

    /** Fails unless the name, with its macros filled in, is one of the clusters. */
    public void require(String name) {
        String expanded = expand(name, Map.of());
        if (!names.contains(expanded)) {
            throw new QueryException(
                    CLUSTER_DOESNT_EXIST,
                    "There is no cluster %s. To make this server that cluster, add the name to its setting clusters"
                            .formatted(Quoting.string(expanded)));
        }
    }

    /** Fills each macro in, from the given ones or else from the server's. */
    public String expand(String text, Map<String, String> own) {
        return MACRO.matcher(text).replaceAll(match -> {
            String value = own.getOrDefault(match.group(1), macros.get(match.group(1)));
            if (value == null) {
                throw new QueryException(
                        NO_ELEMENTS_IN_CONFIG,
                        "There is no macro %s. Add it to the server's setting macros".formatted(match.group()));
            }
            return Matcher.quoteReplacement(value);
        });
    }
}
