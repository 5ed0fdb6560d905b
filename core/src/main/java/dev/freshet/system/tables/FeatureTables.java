package dev.freshet.system.tables;

import static dev.freshet.system.Rows.flag;
import static dev.freshet.system.Rows.row;
import static dev.freshet.system.Rows.table;

import dev.freshet.catalog.TableKinds;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.Setting;
import dev.freshet.context.Settings;
import dev.freshet.format.Formats;
import dev.freshet.function.Aggregates;
import dev.freshet.function.Functions;
import dev.freshet.plan.Plan;
import dev.freshet.sql.lexer.TypeNames;
import dev.freshet.sql.printer.LoggedText;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.UserFunction;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The system tables from which drivers and editors learn what the database offers. */
final class FeatureTables {
    private FeatureTables() {}

    /** Editors select the columns of documentation, which are empty. */
    static Plan functions(Collection<UserFunction> own) {
        return table(
                """
                name String, is_aggregate UInt8, case_insensitive UInt8, alias_to String, origin String, description String,
                syntax String, arguments String, returned_value String, examples String, categories String, create_query String""",
                Stream.concat(
                        Functions.names().stream().map(FeatureTables::function),
                        own.stream()
                                .map(function -> row(
                                        function.name(),
                                        0L,
                                        0L,
                                        "",
                                        "SQLUserDefined",
                                        "",
                                        "",
                                        "",
                                        "",
                                        "",
                                        "",
                                        SqlText.of(new Statement.CreateFunction(function, Statement.OnExists.FAIL))))));
    }

    private static List<@Nullable Object> function(String name) {
        String declared = Functions.declaredName(name);
        List<@Nullable Object> row = new ArrayList<>(row(
                name,
                flag(Aggregates.isAggregate(name)),
                flag(Functions.isAnyCase(name)),
                declared.equals(name) ? "" : declared,
                "System"));
        row.addAll(Collections.nCopies(5, ""));
        row.addAll(List.of(Functions.family(name), ""));
        return row;
    }

    static Plan typeFamilies() {
        return table(
                "name String, case_insensitive UInt8, alias_to String",
                TypeNames.families().stream().map(each -> row(each.name(), flag(each.anyCase()), each.aliasTo())));
    }

    static Plan formats() {
        return table(
                "name String, is_input UInt8, is_output UInt8",
                Formats.all().stream().map(each -> row(each.name(), flag(each.isInput()), flag(each.isOutput()))));
    }

    static Plan tableEngines() {
        return table("name String", TableKinds.engines().stream().map(engine -> row(engine.name())));
    }

    static Plan timeZones() {
        return table(
                "time_zone String",
                ZoneId.getAvailableZoneIds().stream().sorted().map(zone -> row(zone)));
    }

    static Plan settings(Settings current) {
        return table(
                "name String, value String, changed UInt8, description String, readonly UInt8, type String, `default` String",
                QuerySettings.GROUP.all().stream()
                        .map(setting -> row(
                                setting.name(),
                                LoggedText.ofSetting(setting.name(), Setting.shown(current.get(setting))),
                                flag(current.changed().containsKey(setting.name())),
                                setting.description(),
                                flag(setting.equals(QuerySettings.READONLY) && current.get(QuerySettings.READONLY) > 0),
                                typeName(setting.defaultValue()),
                                Setting.shown(setting.defaultValue()))));
    }

    private static String typeName(Object value) {
        if (value instanceof Boolean) {
            return "Bool";
        }
        if (value instanceof Duration) {
            return "Seconds";
        }
        return value instanceof Long ? "UInt64" : "String";
    }
}
