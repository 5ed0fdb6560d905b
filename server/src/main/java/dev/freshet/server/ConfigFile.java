package dev.freshet.server;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.error.QueryException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The file of {@code --config}: a line {@code name = value} stands for the flag {@code --name value}. */
final class ConfigFile {
    private static final String OPTION = "--config";

    /** Only for the help. {@link #expand} has taken the option out before it is parsed. */
    @Option(
            names = OPTION,
            paramLabel = "FILE",
            description = "Options and settings, as lines of NAME = VALUE. Flags override them.")
    @Nullable
    Path path;

    /** The arguments with the file's options in its place, less those that are also given as flags. */
    static String[] expand(String... arguments) {
        List<String> rest = new ArrayList<>();
        Map<String, String> options = new LinkedHashMap<>();
        for (Iterator<String> words = List.of(arguments).iterator(); words.hasNext(); ) {
            String word = words.next();
            if (word.startsWith(OPTION + "=")) {
                options.putAll(read(word.substring(OPTION.length() + 1)));
            } else if (word.equals(OPTION) && words.hasNext()) {
                options.putAll(read(words.next()));
            } else {
                rest.add(word);
            }
        }
        rest.forEach(word -> options.remove(word.startsWith("-q") ? "--query" : word.split("=", 2)[0]));
        options.forEach((name, value) -> rest.add(name + "=" + value));
        return rest.toArray(String[]::new);
    }

    private static Map<String, String> read(String file) {
        Map<String, String> options = new LinkedHashMap<>();
        List<String> lines = TextFiles.read("configuration file", Path.of(file))
                .replaceFirst("^\uFEFF", "")
                .lines()
                .map(String::strip)
                .toList();
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i);
            if (line.isEmpty() || line.startsWith("#")) {
                continue;
            }
            String[] parts = line.split("\\s*=\\s*", 2);
            if (parts.length < 2 || !parts[0].matches("\\w[\\w-]*") || parts[0].equals("config")) {
                throw new QueryException(
                        BAD_ARGUMENTS, "Line %d of %s is neither NAME = VALUE nor a # comment".formatted(i + 1, file));
            }
            // Taken as it stands, such a path would open a new database somewhere else.
            if (!parts[1].matches("(['\"]).*\\1") && parts[1].matches("|~.*|.*\\s#.*")) {
                throw new QueryException(
                        BAD_ARGUMENTS,
                        "Line %d of %s has a value that is empty, starts with ~ or holds a comment. If that is meant, put it in quotes"
                                .formatted(i + 1, file));
            }
            if (options.put("--" + parts[0], parts[1].replaceFirst("^(['\"])(.*)\\1$", "$2")) != null) {
                throw new QueryException(
                        BAD_ARGUMENTS, "Line %d of %s sets %s a second time".formatted(i + 1, file, parts[0]));
            }
        }
        return options;
    }
}
