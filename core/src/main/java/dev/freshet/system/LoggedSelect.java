package dev.freshet.system;

import dev.freshet.access.Authority;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.TableVersion;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import dev.freshet.sql.printer.LoggedText;
import dev.freshet.sql.tree.Place;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A SELECT that has succeeded, as the advice on views needs it. No system table shows this.
 *
 * @param versions are those of the tables that it scanned, by their ids
 */
public record LoggedSelect(
        Request request,
        String database,
        Authority authority,
        Instant start,
        Duration elapsed,
        Map<Long, TableVersion> versions) {
    /** The whole text, the values of its parameters, and the settings that can change its result. */
    public record Request(String text, Map<String, String> parameters, Map<String, String> settings) {
        private static final int MAX_LENGTH = 100_000;

        /** There is none for a query that is very long, or that asks not to be answered from views. */
        static Optional<Request> of(String text, Settings settings) {
            Map<String, String> parameters = new TreeMap<>();
            Map<String, String> semantic = new TreeMap<>();
            settings.changed().forEach((name, value) -> {
                if (name.startsWith(QuerySettings.PARAMETER)) {
                    String own = name.substring(QuerySettings.PARAMETER.length());
                    if (text.contains("{") && text.contains(own)) {
                        parameters.put(own, value);
                    }
                } else if (QuerySettings.SEMANTIC.contains(name)) {
                    semantic.put(name, value);
                }
            });
            return Optional.of(new Request(text, parameters, semantic))
                    .filter(request -> request.sizeBeyondLog() <= MAX_LENGTH
                            && settings.get(QuerySettings.VIEW_REWRITE)
                            && settings.get(QuerySettings.VIEW_READ_MODE) != QuerySettings.ReadMode.LIVE);
        }

        /** The characters that this holds and the log's own entry does not. */
        int sizeBeyondLog() {
            return (text.length() > LoggedText.MAX_LENGTH ? text.length() : 0)
                    + Stream.concat(parameters.values().stream(), settings.values().stream())
                            .mapToInt(String::length)
                            .sum();
        }

        /** Whether system.query_log shows all of it. */
        public boolean isWhollyLogged() {
            return parameters.isEmpty() && text.length() < LoggedText.MAX_LENGTH && settings.isEmpty();
        }

        /** The text as system.query_log shows it. */
        public LoggedText logged() {
            return new LoggedText(text, true, Vocabulary::has);
        }
    }

    /** A temporary table hides any other of its name, so a query on one could not be planned again. */
    static Optional<LoggedSelect> of(Activity activity) {
        Request request = activity.select;
        List<QualifiedName> tables = activity.reads().tables();
        return request == null
                        || tables.isEmpty()
                        || tables.stream().anyMatch(name -> Place.isTemporary(name.database()))
                ? Optional.empty()
                : Optional.of(new LoggedSelect(
                        request,
                        activity.database,
                        activity.authority,
                        activity.start,
                        activity.elapsed(),
                        activity.reads().versions()));
    }
}
