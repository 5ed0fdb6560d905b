package dev.freshet.context;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.freshet.error.QueryException;
import dev.freshet.type.Quoting;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.io.IOUtils;

/** The settings that ClickHouse has and Freshet does not declare. A file beside this class says how each is treated. */
final class ClickHouseSettings {
    private ClickHouseSettings() {}

    static Map<String, Setting<?>> read(List<String> files) {
        Map<String, Setting<?>> settings = new LinkedHashMap<>();
        files.stream().flatMap(file -> lines(file).stream()).forEach(fields -> {
            String name = fields.get(0);
            if (fields.get(1).equals("ignored")) {
                settings.put(name, Setting.hint(name));
            } else if (fields.get(1).equals("fixed")) {
                settings.put(name, fixed(name, fields.subList(2, fields.size())));
            }
        });
        return settings;
    }

    static List<List<String>> lines(String file) {
        try {
            return IOUtils.resourceToString("dev/freshet/context/" + file, UTF_8, Setting.class.getClassLoader())
                    .lines()
                    .filter(line -> !line.startsWith("#"))
                    .map(line -> List.of(line.split("\t")))
                    .toList();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static Setting<String> fixed(String name, List<String> listed) {
        List<String> values =
                listed.stream().map(value -> value.equals("''") ? "" : value).toList();
        Function<String, String> parser = text -> values.stream()
                .filter(value -> normal(value).equals(normal(text)))
                .findFirst()
                .orElseThrow(() -> new QueryException(
                        NOT_IMPLEMENTED,
                        "Setting %s is supported only with the value %s"
                                .formatted(
                                        name,
                                        values.stream().map(Quoting::string).collect(joining(" or ")))));
        return new Setting<>(name, String.class, values.get(0), parser, Setting.FIXED);
    }

    private static String normal(String value) {
        String lower = value.toLowerCase(Locale.ROOT);
        return lower.equals("true") ? "1" : lower.equals("false") ? "0" : lower;
    }
}
