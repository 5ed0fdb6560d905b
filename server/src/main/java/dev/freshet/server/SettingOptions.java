package dev.freshet.server;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/** Takes every option that a command does not know as a setting. The database checks the names. */
final class SettingOptions {
    static final String HELP = "%nAny other --NAME VALUE or --NAME=VALUE is a setting, such as%n"
            + "--max_server_memory_usage 2000000000 or --view_read_mode=live.";

    private SettingOptions() {}

    static Map<String, String> parse(CommandSpec command) {
        List<String> words = command.commandLine().getUnmatchedArguments();
        Map<String, String> settings = new LinkedHashMap<>();
        for (Iterator<String> rest = words.iterator(); rest.hasNext(); ) {
            String option = rest.next();
            int equals = option.indexOf('=');
            if (!option.startsWith("--")) {
                throw new ParameterException(command.commandLine(), "Unexpected argument '" + option + "'");
            } else if (equals >= 0) {
                settings.put(option.substring(2, equals), option.substring(equals + 1));
            } else if (rest.hasNext()) {
                settings.put(option.substring(2), rest.next());
            } else {
                throw new ParameterException(
                        command.commandLine(), "'" + option + "' is not an option, and as a setting it needs a value");
            }
        }
        return settings;
    }
}
