package dev.freshet.system;

import dev.freshet.analyze.LookupAnalyzer;
import dev.freshet.analyze.names.Shorthands;
import dev.freshet.catalog.TableKind;
import dev.freshet.catalog.TableKinds;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.ScheduleSettings;
import dev.freshet.context.SettingGroup;
import dev.freshet.function.Aggregates;
import dev.freshet.function.Functions;
import dev.freshet.function.aggregate.WindowFunctions;
import dev.freshet.sql.lexer.TypeNames;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The names that Freshet knows to take arguments or values. Where their secrets are is known too, which it is not for any other. */
public final class Vocabulary {
    private static final Set<String> CALLED = Stream.of(
                    Functions.names().stream(),
                    TypeNames.families().stream().map(TypeNames.Family::name),
                    TableKinds.engines().stream().map(TableKind.Engine::name),
                    Stream.of(
                            "numbers",
                            "numbers_mt",
                            "file",
                            "view",
                            "input",
                            "zeros",
                            "generate_series",
                            "generateSeries",
                            "generateRandom"))
            .flatMap(names -> names)
            .map(name -> name.toLowerCase(Locale.ROOT))
            .collect(Collectors.toSet());

    private static final List<SettingGroup> SETTINGS = Stream.concat(
                    Stream.of(
                            QuerySettings.GROUP,
                            ObjectSettings.VIEW,
                            ScheduleSettings.REFRESH,
                            ScheduleSettings.WORKLOAD),
                    TableKinds.all(TableKind.class).stream().map(TableKind::settings))
            .toList();

    private Vocabulary() {}

    /** Whether a function of this name is built in. */
    public static boolean isFunction(String name) {
        return Functions.names().contains(name)
                || Aggregates.isAggregate(name)
                || LookupAnalyzer.handles(name)
                || Shorthands.find(name).isPresent()
                || WindowFunctions.exists(name)
                || name.matches("arrayJoin|exists|grouping");
    }

    public static boolean has(String name) {
        return LookupAnalyzer.handles(name)
                || CALLED.contains(name.toLowerCase(Locale.ROOT))
                || Aggregates.isAggregate(name)
                || SETTINGS.stream().anyMatch(group -> group.has(name));
    }
}
