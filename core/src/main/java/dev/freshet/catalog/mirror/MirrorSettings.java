package dev.freshet.catalog.mirror;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.context.Setting;
import dev.freshet.context.SettingGroup;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The settings of a mirror. */
public final class MirrorSettings {
    public enum Tls {
        DISABLE,
        /** The connection is encrypted if the server offers that. */
        PREFER,
        REQUIRE,
        /** The server's certificate must be trusted, and must be for the host's name. */
        VERIFY_FULL
    }

    public static final SettingGroup GROUP = new SettingGroup("mirror");

    public static final Setting<String> POSTGRES_TABLES = GROUP.add(Setting.text(
            "materialized_postgresql_tables_list",
            "",
            "The tables to start with, with commas between them; empty is all."));
    public static final Setting<String> MYSQL_TABLES =
            GROUP.add(Setting.text("materialized_mysql_tables_list", "", "The same for MySQL."));
    public static final Setting<String> POSTGRES_SCHEMA = GROUP.add(
            Setting.text("materialized_postgresql_schema", "public", "The schema whose tables are mirrored."));
    public static final Setting<String> AS_TEXT = GROUP.add(Setting.text(
            "columns_as_text",
            "",
            "Columns, as table.column with commas between them, that are Strings in the source's own notation."));
    public static final Setting<Tls> TLS =
            GROUP.add(Setting.choice("ssl_mode", Tls.PREFER, "One of disable, prefer, require and verify_full."));
    public static final Setting<String> TRUSTED = GROUP.add(Setting.text(
            "ssl_ca",
            "",
            "The text of a certificate in PEM, which verify_full then trusts in place of Java's authorities."));
    public static final Setting<Long> PART_ROWS = GROUP.add(
            Setting.count(
                    "copy_part_rows",
                    10_000_000,
                    "The first copy of a larger table commits in parts of this many rows, and goes on from them if it is interrupted; 0 is never."));
    public static final Setting<Long> MAX_RETAINED = GROUP.add(Setting.count(
            "retained_log_alert_bytes",
            1L << 30,
            "An alert starts if the source keeps more log than this for the mirror; 0 is never."));

    private MirrorSettings() {}

    /** Checks the names and the values. */
    public static Settings of(Map<String, String> given) {
        Settings settings = GROUP.of(given);
        String trusted = settings.get(TRUSTED);
        // The drivers would take other text for the name of a file.
        if (!trusted.isEmpty()
                && (!trusted.startsWith("-----BEGIN CERTIFICATE-----") || settings.get(TLS) != Tls.VERIFY_FULL)) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "Setting ssl_ca must start with -----BEGIN CERTIFICATE-----, and needs ssl_mode = 'verify_full'");
        }
        return settings;
    }

    public static List<String> list(Settings settings, Setting<String> setting) {
        return Stream.of(settings.get(setting).split(",", -1))
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .toList();
    }
}
